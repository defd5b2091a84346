"""What each release promised and stored, in a folder named for its version."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RELEASES = sorted(HERE.glob("[0-9]*"))


def load(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def keep(path, value):
    path.write_bytes(gzip.compress(json.dumps(value).encode(), mtime=0))


def edit(installation, *statement):
    with closing(sqlite3.connect(installation.folder / "data/countersign.sqlite3", isolation_level=None)) as database:
        database.execute(*statement)
