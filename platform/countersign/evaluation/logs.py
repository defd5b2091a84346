"""Reads from a test runner's output how each test ended, under the names that SWE-bench gives tests."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum


class Ended(IntEnum):
    """If a name is reported twice, the lower counts. So a line that the tested code prints outweighs no failure."""

    FAILED = 0
    SKIPPED = 1
    PASSED = 2


_WORDS = {
    **dict.fromkeys(("PASSED", "XFAIL", "PASS", "ok", "expected failure", "f"), Ended.PASSED),
    **dict.fromkeys(("SKIP", "skipped", "ignored", "s"), Ended.SKIPPED),
}
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PYTEST_SUMMARY = re.compile(r"^=+ short test summary info =+$", re.MULTILINE)
_PYTEST = re.compile(r"^(PASSED|XFAIL|FAILED|ERROR) (\S+?(?:\[.{0,2000}?\])?)(?: - .*)?$", re.MULTILINE)
_PYTEST_SUBTEST = re.compile(r"^(?:[\[(].{0,500}? )?SUBFAIL.{0,2000}? ([^\s:]+::\S+)", re.MULTILINE)
_UNITTEST_NAME = r"\w+ \([\w.]+\)"
_UNITTEST_BEGUN = re.compile(rf"^({_UNITTEST_NAME})(?:$| \.\.\. )")
_UNITTEST_ENDED = re.compile(r"(?:^|\.\.\. )(ok|FAIL|ERROR|expected failure|unexpected success|skipped)(?: ['\"].*)?$")
_UNITTEST_FAILED = re.compile(rf"^(?:FAIL|ERROR): ({_UNITTEST_NAME})")
_ONE_LINE = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?P<name>test_\w+) (?:.* )??(?P<word>ok|F|E|f|s)(?: +\[(?:OK|FAIL)\])?$(?<!\.\.\. ok)",  # SymPy
        r"^ *--- (?P<word>PASS|FAIL|SKIP): (?P<name>\S+) \(",  # go test -v
        r"^test (?P<name>\S.*?) \.\.\. (?P<word>ok|FAILED|ignored)\b",  # cargo test
    )
]


def read_log(log: str) -> dict[str, Ended]:
    log, endings = _COLOUR.sub("", log).replace("\r\n", "\n"), dict[str, Ended]()
    for name, word in _reports(log):
        endings[name] = min(_WORDS.get(word, Ended.FAILED), endings.get(name, Ended.PASSED))
    return endings


def _reports(log: str) -> Iterator[tuple[str, str]]:
    if summary := _PYTEST_SUMMARY.search(log):
        yield from ((name, word) for word, name in _PYTEST.findall(log, summary.end()))
        yield from ((name, "FAILED") for name in _PYTEST_SUBTEST.findall(log, summary.end()))  # beside its own PASSED
        return
    yield from _of_unittest(log)
    for pattern in _ONE_LINE:
        yield from ((found["name"], found["word"]) for found in pattern.finditer(log))


def _of_unittest(log: str) -> Iterator[tuple[str, str]]:
    """A test with a docstring is also known by that, which stands on the next line. Its word may come lines later."""
    names, bare = list[str](), False
    for line in log.split("\n"):
        if failed := _UNITTEST_FAILED.match(line):  # all that a failed subtest leaves, before Python 3.11
            yield failed[1], "FAIL"
        if begun := _UNITTEST_BEGUN.match(line):
            names = [begun[1]]
        elif bare and " ... " in line:
            names.append(line.partition(" ... ")[0])
        bare = bool(begun) and " ... " not in line
        if names and (ended := _UNITTEST_ENDED.search(line)):
            yield from ((name, ended[1]) for name in names)
            names = []


def with_other_names(endings: Mapping[str, Ended]) -> dict[str, Ended]:
    """Adds the spellings that the published sets use."""
    known = dict(endings)
    for name, ended in endings.items():
        for other in _spellings(name):
            known[other] = min(ended, known.get(other, ended))
    return known


def _spellings(name: str) -> Iterator[str]:
    if "::" in name:
        yield (cut := name.split()[0])  # their parser stops at a space in a parameter
        yield re.sub(r"\[/[^/*][^*]*/([^/*]*)\]$", r"[/\1]", cut)  # and keeps the end of an absolute path
    elif found := re.fullmatch(r"(\w+) \((.+)\)", name):  # Python 3.11 added the method to the brackets
        owner = found[2].removesuffix(f".{found[1]}")
        yield from (f"{found[1]} ({owner})", f"{found[1]} ({owner}.{found[1]})")
