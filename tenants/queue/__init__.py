"""Background work. The database is the queue, and the broker only says "look again"."""

from contextvars import ContextVar

at_work = ContextVar("at_work", default=False)  # true in a thread that takes jobs
