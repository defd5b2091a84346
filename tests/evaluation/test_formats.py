"""Task files and test runners' output, in the shapes that they really have."""

import json
import subprocess
import sys

import pytest

from countersign.evaluation.logs import Ended, read_log, with_other_names
from countersign.evaluation.tasks import read_environments, read_tasks
from tenants.problems import Invalid

ROW = {
    "repo": "a/b.js",
    "instance_id": "a__b.js-1",
    "base_commit": "0" * 40,
    "problem_statement": "x\u2028y",
    "patch": "",
    "test_patch": None,
    "hints_text": None,
    "version": 4.2,
    "created_at": 1,
    "image_assets": "{}",
    "FAIL_TO_PASS": '["t[a b]"]',
    "PASS_TO_PASS": ["u"],
}
OTHER = {**ROW, "instance_id": "other"}
LINES = "".join(f"{json.dumps(row, ensure_ascii=False)}\r\n\r\n" for row in (ROW, OTHER))


@pytest.mark.parametrize(
    "data",
    [
        *(LINES.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        json.dumps([ROW, OTHER], indent=2).encode(),
        json.dumps({"a": ROW, "b": OTHER}).encode(),
    ],
    ids=["lines", "mark", "utf-16", "array", "by id"],
)
def test_tasks_are_read_whatever_their_file_is_called(tmp_path, data):
    (path := tmp_path / "tasks.json").write_bytes(data)
    task, _ = read_tasks(path, {})
    assert (task.FAIL_TO_PASS, task.PASS_TO_PASS, task.version) == (("t[a b]",), ("u",), "4.2")
    assert task.problem_statement == ROW["problem_statement"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (LINES + '{"repo": ', "line 5"),
        (LINES + json.dumps(ROW), "a__b.js-1 twice"),
        (json.dumps([OTHER, {**ROW, "instance_id": "../x"}]), "Task 2 .* instance_id"),
        (json.dumps({**ROW, "repo": "../.."}), "repo"),
        (json.dumps({**ROW, "base_commit": "--output=x"}), "base_commit"),
        (json.dumps({**ROW, "FAIL_TO_PASS": "['t']"}), "FAIL_TO_PASS"),
        (json.dumps({**ROW, "environment": {"test": "x", "hosts": ["a"]}}), "hosts"),
        ("PAR1", "Parquet"),
    ],
    ids=range(8),
)
def test_a_bad_task_is_named(tmp_path, text, named):
    (path := tmp_path / "tasks.json").write_text(text)
    with pytest.raises(Invalid, match=named):
        read_tasks(path, {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_environments_are_read_in_the_encodings_that_tasks_are(tmp_path, encoding):
    (path := tmp_path / "environments.json").write_text('{"a/b": {"test": "pytest"}}\r\n', encoding)
    assert read_environments(path)["a/b"].test == "pytest"


def endings_of(folder, source, *command):
    (folder / "test_a.py").write_text(source)
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([sys.executable, "-m", *command], cwd=folder, env=environment, capture_output=True, text=True)
    return with_other_names(read_log(done.stdout + done.stderr))


def test_pytests_own_output(tmp_path):
    source = """
import pytest
@pytest.mark.parametrize("text", ["a b - c", "/tmp/some/file", "bad one"])
def test_it(text): assert "bad" not in text, "so - it is"
@pytest.mark.xfail(reason="known")
def test_known(): assert False
def test_loud(): print("PASSED test_a.py::test_absent")
@pytest.fixture
def messy(): yield; raise OSError
def test_teardown(messy): pass
"""
    endings = endings_of(tmp_path, source, "pytest", "-rA", "--color=yes")
    named = {ended: {name.partition("::")[2] for name in endings if endings[name] == ended} for ended in Ended}
    good = {"test_it[a b - c]", "test_it[a", "test_it[/tmp/some/file]", "test_it[/file]", "test_known", "test_loud"}
    assert named[Ended.PASSED] == good
    assert named[Ended.FAILED] == {"test_it[bad one]", "test_it[bad", "test_teardown"}


@pytest.mark.lengthy
def test_a_test_that_pytest_calls_passed_has_failed_if_a_part_of_it_has(tmp_path):
    source = """
import unittest
class A(unittest.TestCase):
    def test_parts(self):
        with self.subTest("a b", n="x y"): self.fail("so - it is")
"""
    assert endings_of(tmp_path, source, "pytest", "-rA") == {"test_a.py::A::test_parts": Ended.FAILED}


def test_unittests_own_output(tmp_path):
    source = '''
import sys, unittest
class A(unittest.TestCase):
    def test_told(self): """It has a docstring."""
    def test_loud(self): print("noise", file=sys.stderr)
    def test_left(self): self.skipTest("why")
    def test_parts(self):
        with self.subTest(n=1): self.fail()
'''
    endings = endings_of(tmp_path, source, "unittest", "-v")
    names = ["It has a docstring.", *(f"test_{name} (test_a.A)" for name in ("loud", "left", "parts"))]
    assert [endings[name] for name in names] == [Ended.PASSED, Ended.PASSED, Ended.SKIPPED, Ended.FAILED]


@pytest.mark.parametrize(
    ("log", "good", "bad"),
    [
        ("test_a (m.C) ... ok\ntest_b (m.C) ... FAIL\n", "test_a (m.C)", "test_b (m.C)"),
        ("test_a ok\ntest_b F                    [FAIL]\n", "test_a", "test_b"),
        ("--- FAIL: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\n", "TestA/b", "TestA"),
        ("test m::a ... ok\ntest m::b ... FAILED\n", "m::a", "m::b"),
    ],
)
def test_older_django_sympy_go_and_cargo(log, good, bad):
    assert read_log(log) == {good: Ended.PASSED, bad: Ended.FAILED}
