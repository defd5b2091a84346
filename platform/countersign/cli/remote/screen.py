"""A terminal's last rows: the reply being written, what the run is doing, and a line to type in."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import create_input, create_pipe_input
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import (
    BufferControl,
    ConditionalContainer,
    Dimension,
    FormattedTextControl,
    HSplit,
    Layout,
    Window,
)
from prompt_toolkit.layout.processors import AfterInput, BeforeInput, ConditionalProcessor
from prompt_toolkit.output import create_output

from countersign.cli.remote.escaping import visible
from countersign.cli.remote.printing import Line, render

DRAFT_ROWS = 4
_SPINNER = ".oOo"


class Screen:
    """It runs in a thread of its own, from which it calls `typed` and `interrupted`."""

    def __init__(self, hint: str, typed: Callable[[str], None] | None, interrupted: Callable[[], None]) -> None:
        self._activity, self._draft, self._since = "Starting", "", time.monotonic()
        self._held, ready = ExitStack(), threading.Event()

        def accept(buffer: Buffer) -> bool:
            if typed and (text := buffer.text.strip()):
                typed(text)
            return False

        self._buffer, keys = Buffer(multiline=False, accept_handler=accept), KeyBindings()
        keys.add("c-c")(lambda _: interrupted())
        keys.add("c-z")(lambda event: event.app.suspend_to_background())
        draft = Window(
            FormattedTextControl(lambda: [("", self._draft), ("[SetCursorPosition]", "")]),  # so it scrolls to its end
            height=Dimension(max=DRAFT_ROWS),
            wrap_lines=True,
            get_line_prefix=lambda *_: "| ",
            dont_extend_height=True,
        )
        status = Window(FormattedTextControl(self._status), height=1)
        rows = HSplit([ConditionalContainer(draft, Condition(lambda: bool(self._draft))), status], style="dim")
        hinted = ConditionalProcessor(AfterInput(hint, "dim"), Condition(lambda: not self._buffer.text))
        line = Window(
            BufferControl(self._buffer, [BeforeInput("> " if typed else "", "bold"), hinted]),
            wrap_lines=True,
            dont_extend_height=True,
            always_hide_cursor=not typed,
        )
        self._app = Application[None](
            Layout(HSplit([rows, line]), line),
            key_bindings=keys,
            erase_when_done=True,
            refresh_interval=0.25,
            min_redraw_interval=0.03,
            input=create_input() if typed else self._held.enter_context(create_pipe_input()),
            output=create_output(sys.stderr),
        )
        # Only a full screen needs the cursor's row, and a late answer would land in the shell.
        self._app.output.enable_cpr = False  # type: ignore[attr-defined]
        self._app.renderer.cpr_support = type(self._app.renderer.cpr_support).NOT_SUPPORTED
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread = threading.Thread(target=self._run, args=(ready,), daemon=True)
        self._thread.start()
        ready.wait()

    def _run(self, ready: threading.Event) -> None:
        def started() -> None:
            self._loop = asyncio.get_running_loop()
            ready.set()

        try:
            with suppress(EOFError):  # the terminal has gone
                self._app.run(pre_run=started, handle_sigint=False, set_exception_handler=False)
        finally:
            self._loop = None
            ready.set()

    def _status(self) -> str:
        seconds = time.monotonic() - self._since
        return f"{_SPINNER[int(seconds * 4) % 4]} {int(seconds) // 60}:{int(seconds) % 60:02}  {self._activity}"

    def show(self, lines: Sequence[Line], activity: str, draft: str) -> None:
        """`lines` go above, and stay."""
        text = "".join(render(line, sys.stderr) for line in lines)

        def draw() -> None:
            self._activity = visible(activity)
            self._draft = visible(draft[-2000:].strip().replace("\r\n", "\n")).expandtabs(4)
            if text:
                self._app.renderer.erase()
                self._app.output.write_raw(text)
                self._app.output.flush()
            self._app.invalidate()

        if not self._call(draw):
            print(text, end="", file=sys.stderr, flush=True)

    def close(self) -> str:
        """Gives the terminal back as it was. Returns what was typed and not sent."""
        self._call(lambda: None if self._app.is_done else self._app.exit())
        self._thread.join(5)
        self._held.close()
        return self._buffer.text.strip()

    def _call(self, action: Callable[[], None]) -> bool:
        with suppress(RuntimeError):  # the loop has just closed
            return bool(self._loop and self._loop.call_soon_threadsafe(action))
        return False
