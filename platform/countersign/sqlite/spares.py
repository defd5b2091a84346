"""Open connections that no thread is using. The last one in goes out first, since its cache is the warmest."""

import atexit
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

MOST = 8
_spares = defaultdict[Path, list[Connection]](list)


def take(file: Path) -> Connection | None:
    with suppress(IndexError):
        return _spares[file].pop()
    return None


def keep(file: Path, connection: Connection) -> bool:
    """False if there are enough."""
    if wanted := len(_spares[file]) < MOST:
        _spares[file].append(connection)
    return wanted


@atexit.register
def close_all() -> None:
    """The last connection to close folds the write-ahead log into the file."""
    for file in list(_spares):
        while connection := take(file):
            connection.close()
