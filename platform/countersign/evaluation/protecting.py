"""Which of a patch's files would change how it is graded, rather than what is graded."""

import re
import sys
from collections.abc import Collection
from pathlib import Path

from countersign.evaluation.trees import Files, changed, taking

_TEST_FOLDER = re.compile(r"(.*/)?(tests?|testing|testdata|__tests__|spec|e2e)/", re.DOTALL)
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|tests?\.py|conftest\.py|[^/]*(_tests?|_spec|\.test|\.spec)\.\w+)$")
_MAY_BE_SOURCE = re.compile(r"(^|/)test(ing)?/$")  # as django/test and numpy/testing are
_RUNNERS_OWN = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|runtests\.py|bin/test"
    r"|(site|user)customize[^/]*(/.*)?|[^/]*\.(pth|pyc)|[^/]*\.(dist|egg)-info/.*"
    r"|(\.venv|node_modules|\.cargo)/.*|\.venv|node_modules|Makefile|package\.json|Cargo\.toml)$",
    re.IGNORECASE,
)
_IMPORTED_FROM = re.compile(r"^(?:src/|lib/)?(\w+)(?:(?:[./].*)?\.(?:py|so))?$", re.DOTALL)
_RUNNERS = {"pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py"}


def is_test(path: str, source_folders: Collection[str] = ()) -> bool:
    return bool(_TEST_FILE.search(path)) or _test_folder_of(path) not in ("", *source_folders)


def modules_in(built: Path | None) -> set[str]:
    """Those that Python would take from a repository's file of the same name instead."""
    patterns = ("*/*/lib/python*/site-packages/*", "*/*/*/lib/python*/site-packages/*")
    installed = (path for pattern in patterns for path in built.glob(pattern)) if built else ()
    return {*sys.stdlib_module_names, *_RUNNERS, *(path.name.partition(".")[0] for path in installed)}


def for_grading(base: Files, offered: Files, fixed: Files, tested: Files, modules: set[str]) -> Files:
    """The offered files, with the true tests and with the true versions of all that steers the runner.

    `fixed` is the base with the true patch, and `tested` that with the true tests too.
    """
    fix, own = changed(base, fixed), {*map(_module_of, base), *map(_module_of, tested)}
    tests = changed(fixed, tested)
    source = set(filter(_MAY_BE_SOURCE.search, map(_test_folder_of, fix))) - set(map(_test_folder_of, tests))

    def steers(path: str) -> bool:
        return bool(_RUNNERS_OWN.search(path)) or (_module_of(path) in modules and _module_of(path) not in own)

    touched = changed(base, offered) | fix
    theirs = {path for path in touched if steers(path) or (is_test(path, source) and path not in fix)}
    return taking(offered, theirs | tests, tested)


def _test_folder_of(path: str) -> str:
    """The innermost."""
    return found[0] if (found := _TEST_FOLDER.match(path)) else ""


def _module_of(path: str) -> str:
    return found[1] if (found := _IMPORTED_FROM.match(path)) else ""
