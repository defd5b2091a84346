"""A descriptor for a process, which no later one with the same id can be taken for.

Python has these two calls only if it was built against a recent kernel's headers, which conda's is not.
"""

import ctypes
import os
import signal

_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434  # on x86, Arm, RISC-V, POWER and s390 alike
_libc = ctypes.CDLL(None, use_errno=True)


def _call(*numbers: int) -> int:
    if (result := int(_libc.syscall(*map(ctypes.c_long, numbers)))) < 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
    return result


def open_process(pid: int) -> int:
    """It becomes readable when the process has ended."""
    return _call(_PIDFD_OPEN, pid, 0)


def kill(descriptor: int) -> None:
    _call(_PIDFD_SEND_SIGNAL, descriptor, signal.SIGKILL, 0, 0)
