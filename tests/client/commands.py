"""`countersign` in a process of its own: on pipes, or on a real pseudo-terminal."""

import fcntl
import os
import re
import struct
import subprocess
import sys
import termios
import threading
from contextlib import suppress

from tests.support.waiting import wait_for

PROGRAM = (sys.executable, "-m", "countersign")


def environment_for(home, url="", token="", **more):
    return {"PATH": os.environ["PATH"], "HOME": str(home), "COUNTERSIGN_URL": url, "COUNTERSIGN_TOKEN": token, **more}


class Command:
    """`raw` is all that it wrote to its terminal, or to standard error."""

    def __init__(self, arguments, environment, *, terminal=False, columns=120, **options):
        self.raw, self._read_to = b"", 0
        self._ours, theirs = os.openpty() if terminal else os.pipe()
        command, streams = [*PROGRAM, *arguments], {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        if terminal:
            fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 30, columns, 0, 0))
            self.modes_before, environment = self.modes, {"TERM": "xterm", "LANG": "C.UTF-8", **environment}
            streams = {"stdin": theirs, "stdout": theirs}
            command = command if "stdin" in options else ["setsid", "--ctty", *command]
        self.process = subprocess.Popen(command, env=environment, stderr=theirs, **(streams | options))
        os.close(theirs)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with suppress(OSError):
            while data := os.read(self._ours, 65536):
                self.raw += data

    @property
    def modes(self):
        return termios.tcgetattr(self._ours)

    @property
    def text(self):
        """With a space for each move of the cursor to the right, which is how a row's blanks are drawn."""
        spaced = re.sub(rb"\x1b\[\d*C", b" ", self.raw)
        return re.sub(rb"\x1b\[[0-?]*[ -/]*[@-~]|\r", b"", spaced).decode(errors="replace")

    def expect(self, text):
        """Each must come after the last."""
        wait_for(lambda: text in self.text[self._read_to :] or not self._reader.is_alive(), repr(text))
        assert text in self.text[self._read_to :], self.text
        self._read_to = self.text.index(text, self._read_to) + len(text)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def finish(self):
        self.stdout = self.process.communicate(timeout=90)[0]
        self._reader.join(30)
        assert "Traceback" not in self.text, self.text
        return self.process.returncode

    def close(self):
        self.process.kill()
        self.process.communicate() if not hasattr(self, "stdout") else None
        self._reader.join(30)
        os.close(self._ours)
