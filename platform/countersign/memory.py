"""Keeps a process with a thread for each run from holding memory that it does not use. Only glibc needs telling."""

import ctypes
import gc

_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None)


def share_one_heap() -> None:
    """Threads take turns at the interpreter anyway, and each heap of their own would keep its own gaps."""
    if set_option := getattr(_libc, "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Python seldom collects old garbage, and glibc keeps what threads have freed: both would look like a leak."""
    gc.collect()
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)
