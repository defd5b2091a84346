"""The private installation in which an evaluation's runs are made. It shares nothing with a server's."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_A_SERVERS_OWN = ("DATABASE_URL", "REDIS_URL", "PUBLIC_URL", "EMAIL_URL", "SECRET_KEY", "FALLBACK_SECRET_KEY")


def configure(folder: Path, steps: int) -> None:
    """Before the settings load. Others, such as the limits on commands, hold as they would for a server."""
    for name in (*_A_SERVERS_OWN, "LOCAL_REPO_ROOTS"):
        os.environ.pop(f"COUNTERSIGN_{name}", None)
    # The meter ends an attempt, so the run's own limit must lie beyond.
    own = {"DATA_DIR": folder, "PRIVATE_HOSTS": "127.0.0.1", "RUN_STEPS": steps + 1, "LOG_LEVEL": "error"}
    os.environ.update({f"COUNTERSIGN_{name}": str(value) for name, value in own.items()})


@contextmanager
def worker() -> Iterator[None]:
    """Its threads last as long as the process. Afterwards they are not heard, since their database is then removed."""
    from countersign import storage  # noqa: PLC0415 - these need the settings
    from countersign.roles import Process  # noqa: PLC0415
    from tenants import sealing  # noqa: PLC0415

    storage.migrate()
    sealing.admit()
    Process(works=True).start()
    try:
        yield
    finally:
        logging.disable()
        threading.excepthook = lambda _: None
