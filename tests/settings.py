"""The product's settings, on a data folder of this test process's own.

The suite runs on PostgreSQL and Redis, or with TEST_SIZE=embedded on SQLite.
"""

import atexit
import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.support.services import Services, free_port

gc.set_threshold(50_000)
sys.dont_write_bytecode = False  # or each process would compile the product and the tests anew
TEST_ROOT = Path(tempfile.mkdtemp(prefix="countersign-test-")).resolve()
atexit.register(shutil.rmtree, TEST_ROOT, ignore_errors=True)
for name in [name for name in os.environ if name.startswith("COUNTERSIGN_")]:
    del os.environ[name]
os.environ["COUNTERSIGN_DATA_DIR"] = str(TEST_ROOT / "data")
os.environ["COUNTERSIGN_LOCAL_REPO_ROOTS"] = str(TEST_ROOT / "repos")
os.environ["COUNTERSIGN_PRIVATE_HOSTS"] = "127.0.0.1"
os.environ["COUNTERSIGN_REQUEST_RATE"] = "10000"  # one token may stand for a crowd
os.environ["COUNTERSIGN_CHECKPOINT_SECONDS"] = "86400"  # a test runs the schedule itself, or it might sign a spoilt log
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in the test's own thread
TEST_SERVICES = None if os.environ.get("TEST_SIZE") == "embedded" else Services(port=free_port())
if TEST_SERVICES:
    os.environ.update({f"COUNTERSIGN_{name}": value for name, value in TEST_SERVICES.settings.items()})

from countersign.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ATTEMPTS_PER_ADDRESS = 100_000  # every test logs in from one address
