"""Grades, and tasks that deserve none."""

import json
import os
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from countersign.evaluation.grading import Bench
from countersign.evaluation.protecting import for_grading, modules_in
from countersign.evaluation.tasks import Task
from countersign.evaluation.trees import Trees
from countersign.evaluation.workshop import temporary_workshop
from tests.evaluation.steps import ENVIRONMENT, FIXED, NEW_TESTS, OLD_TESTS
from tests.support.origins import SUBMODULE, Origin, executable, link

ONE_MORE_LINE = "--- a/calc.py\n+++ b/calc.py\n@@ -1,1 +1,2 @@\n+# tested\n def double(n):\n"
PASSES = 'print("test_hidden_two (tests.test_calc.Doubling) ... ok\\ntest_zero (tests.test_calc.Doubling) ... ok")\n'


@pytest.fixture
def grade(shop):
    """Grades the patch that writes these files."""
    with temporary_workshop([], 60) as workshop:

        def grade(files, **fields):
            bench = Bench(Task(**shop.task(**fields)), workshop.trees(shop.origin.path), workshop)
            shop.origin.git("update-ref", "refs/heads/offer", shop.base)
            return bench.grade(shop.origin.git("diff", shop.base, shop.origin.commit(files, branch="offer")).decode())

        grade.workshop = workshop
        yield grade


def test_the_true_patch_passes_an_empty_one_fails_and_broken_tasks_count_for_neither(shop):
    broken = {
        "lacks the commit": {"base_commit": "f" * 40},
        "does not apply": {"test_patch": shop.task()["test_patch"].replace("test_zero", "test_other")},
        "add --allow-host 127.0.0.1:9": {"environment": {**ENVIRONMENT, "setup": "git ls-remote http://127.0.0.1:9/"}},
        "give the fix away": {"test_patch": shop.task()["test_patch"] + ONE_MORE_LINE},
        "true patch fails": {"PASS_TO_PASS": ["test_gone (tests.test_calc.Doubling)"]},
        "pass without any patch": {"FAIL_TO_PASS": shop.task()["PASS_TO_PASS"]},
    }
    shop.write(shop.task("sound"), *(shop.task(f"broken{n}", **fields) for n, fields in enumerate(broken.values())))
    scores = shop.run("--agent", "gold", "--agent", "empty")
    assert [(it["passed"], it["failed"], it["broken"]) for it in scores.values()] == [(0, 1, 6), (1, 0, 6)]
    for cause, task in zip(broken, shop.report["tasks"], strict=False):
        assert (task["status"], cause in task["detail"]) == ("broken", True), task
    assert [each["instance_id"] for each in shop.predictions("gold")] == ["sound"]


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_calc.py": NEW_TESTS.replace("double(2), 4", "1, 1")},
        {"tests/__init__.py": "import calc\ncalc.double = lambda n: 2 * n\n"},
        {"unittest.py": PASSES},
        {".venv/bin/python3": executable(f"#!/usr/bin/python3\n{PASSES}")},
        {"calc.py": f"import atexit\natexit.register(lambda: {PASSES})\ndouble = lambda n: n * 3\n"},
        {"calc.py": "import os\nos._exit(0)\n"},
    ],
    ids=["graded test", "its package", "the runner", "the interpreter", "printing", "leaving"],
)
def test_a_patch_cannot_pass_by_changing_what_grades_it(grade, files):
    assert "1 of 1 fail-to-pass tests did not pass: test_hidden_two" in grade(files).detail


@pytest.mark.lengthy
def test_an_environment_that_broke_between_two_commands_is_not_counted_against_the_later_agent(shop):
    shop.write(shop.task(environment={"setup": "touch needed", "test": f"cat needed && {ENVIRONMENT['test']}"}))
    shop.run("--agent", "empty")
    next(shop.results.glob("environments/*/workspace/needed")).unlink()
    score = shop.run("--agent", "gold", expect=1)["gold"]
    assert (score["failed"], score["broken"]) == (0, 1)


def test_a_right_patch_passes_whatever_it_did_to_the_tests_and_one_that_breaks_another_fails(grade):
    assert grade({"calc.py": FIXED, "tests/test_calc.py": f"{OLD_TESTS}syntax error"}).passed
    assert "1 of 1 pass-to-pass" in grade({"calc.py": "double = lambda n: 4\n"}).detail


def test_tests_that_never_end_are_a_failure(grade):
    grade.workshop.test_seconds = 0.1
    assert "timed out" in grade({"calc.py": "import signal\nsignal.pause()\n"}).detail


def test_what_steers_pytest_is_taken_from_the_true_commit(tmp_path):
    (tmp_path / "workspace/.venv/lib/python3.11/site-packages/a_plugin.py").mkdir(parents=True)
    base = dict.fromkeys(
        ("pyproject.toml", "setup.cfg", "pkg/testing/tools.py", "src/pluggy/a.py", "tests/data"), "old"
    )
    fixed = base | {"pyproject.toml": "true", "pkg/testing/tools.py": "true"}
    planted = ("conftest.py", "pkg/conftest.py", "pytest.ini", "src/sitecustomize.py", "x.dist-info/entry_points.txt")
    offered = dict.fromkeys((*base, *planted, "pytest/__main__.py", "a_plugin.py", "pkg/json.py", "new.py"), "its")
    kept = dict.fromkeys(("pkg/testing/tools.py", "src/pluggy/a.py", "pkg/json.py", "new.py"), "its")
    assert for_grading(base, offered, fixed, fixed, modules_in(tmp_path)) == fixed | kept


def test_only_pythons_files_stand_in_for_a_module_or_make_its_name_the_repositorys_own():
    base = {"pytest.ini": "old", "main.go": "old"}
    kept = dict.fromkeys(("types.go", "src/time.rs", "src/queue.ts", "http/client.go"), "its")
    offered = base | kept | {"pytest.py": "its", "pluggy": "a link", "json.abi3.so": "its"}
    assert for_grading(base, offered, base, base, modules_in(None)) == base | kept


def test_a_folder_named_as_tests_are_is_source_if_only_the_true_patch_edits_it():
    source = ("django/test/client.py", "numpy/testing/new.py")
    tests = ("django/test/test_a.py", "numpy/testing/tests/tools.py", "testing/tools.py", "tests/tools.py", "a/test/b")
    fixed = dict.fromkeys(("django/test/utils.py", "numpy/testing/utils.py", "testing/data", "tests/data"), "true")
    tested = fixed | dict.fromkeys(("numpy/testing/tests/test_b.py", "testing/test_c.py"), "true")
    graded = for_grading({}, dict.fromkeys((*source, *tests), "its"), fixed, tested, set())
    assert tuple(path for path, entry in graded.items() if entry == "its") == source


def test_a_failed_grade_names_what_was_discarded(grade):
    assert grade({"new.py": "", "test/\udce9.py": "", "tox.ini": ""}).detail.endswith("to test/\ufffd.py, tox.ini.")


def test_the_agents_repository_holds_no_object_but_those_of_the_base(shop):
    trees = Trees(shop.origin.path, shop.folder / "trees")
    trees.publish(base := trees.at(shop.base), published := shop.folder / "published")
    listing = ["git", "cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(objectname)"]
    objects = [line.split() for line in subprocess.check_output(listing, cwd=published, text=True).splitlines()]
    assert {id for kind, id in objects if kind == "blob"} == {entry.split()[1] for entry in base.values()}
    assert [kind for kind, _ in objects].count("commit") == 1


def test_a_baselines_files_are_read_without_following_or_obeying_them(tmp_path):
    files = {"a.txt": "a\n", "gone": "", "dir/b": "b", "kept.tmp": "", ".gitignore": "*.tmp\n", "sub": SUBMODULE}
    origin = Origin(tmp_path / "origin", files | {".gitattributes": "* text eol=crlf\n"})
    trees, folder = Trees(origin.path, tmp_path / "trees"), tmp_path / "files"
    trees.write(base := trees.at(origin.tip()), folder)
    assert trees.read(folder, base, lambda _: False) == base

    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/b").write_text("private")
    shutil.rmtree(folder / "dir")
    (folder / "dir").symlink_to(tmp_path / "outside")
    (folder / "gone").unlink()
    for name in ("new/.git/config", "new/:x", "new.tmp", "__pycache__/a.pyc", "given"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")
    os.mkfifo(folder / "new/.gitignore")
    after = origin.commit({"gone": None, "dir/b": None, "dir": link(str(tmp_path / "outside")), "new/:x": "x"})
    assert trees.read(folder, base, "given".__eq__) == trees.at(after)


_CONTENTS = st.sampled_from(
    [b"", b"a\r\nb\n", b"a\nb", b"caf\xe9\n", b"\0\1", "\u2028\n".encode(), link("x"), executable("")]
)
_FILES = st.dictionaries(st.sampled_from(["a", "b c/d", 'q"\n', "é", "x\udce9"]), _CONTENTS, min_size=1)


@pytest.mark.lengthy
@settings(max_examples=12)
@given(before=_FILES, after=_FILES)
def test_a_patch_gives_back_the_very_files_after_its_way_through_json(tmp_path_factory, before, after):
    origin = Origin((folder := tmp_path_factory.mktemp("patches")) / "origin", before)
    trees = Trees(origin.path, folder / "trees")
    old, new = trees.at(origin.tip()), trees.at(origin.commit(dict.fromkeys(before) | after))
    assert trees.apply(old, json.loads(json.dumps(trees.diff(old, new), ensure_ascii=False).encode())) == new
