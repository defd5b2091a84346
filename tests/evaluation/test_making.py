"""`countersign eval make`."""

import json

import pytest

from tests.evaluation.steps import ENVIRONMENT, FIXED, NEW_TESTS


def make(shop, *options, expect=0):
    path = shop.folder / "tasks.jsonl"
    done = shop.command(
        "make", shop.origin.path, "--output", path, "--test", ENVIRONMENT["test"], *options, expect=expect
    )
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else [], done.stderr


def test_only_a_commit_whose_tests_fail_before_it_and_pass_after_makes_a_task(shop):
    shop.origin.commit({"calc.py": f"{FIXED}\n", "tests/test_calc.py": f"{NEW_TESTS}\n"}, "Tidy \x1b[2J")
    shop.origin.commit({"README.md": "", "tests/test_calc.py": NEW_TESTS}, "Only prose and tests")
    objects = set(shop.origin.path.rglob("*"))

    [task], said = make(shop)

    assert ("Tidy \\x1b[2J\n        No test fails before it" in said, "prose" in said) == (True, False)
    assert (task["repo"], task["base_commit"], task["problem_statement"]) == (
        "acme/calc",
        shop.base,
        "Make double double",
    )
    assert json.loads(task["FAIL_TO_PASS"]) == ["test_hidden_two (tests.test_calc.Doubling.test_hidden_two)"]
    assert json.loads(task["PASS_TO_PASS"]) == ["test_zero (tests.test_calc.Doubling.test_zero)"]
    assert (task["patch"], task["test_patch"]) == (shop.task()["patch"], shop.task()["test_patch"])
    assert set(shop.origin.path.rglob("*")) == objects
    assert make(shop, "--count", 1)[0] == [task]
    assert shop.run("--agent", "gold")["gold"]["rate"] == 1


@pytest.mark.lengthy
def test_a_task_file_in_utf_16_stays_readable(shop):
    (shop.folder / "tasks.jsonl").write_text(json.dumps(shop.task()), "utf-16")
    assert len(make(shop)[0]) == 2


@pytest.mark.lengthy
def test_a_test_whose_name_changes_from_run_to_run_is_left_out(shop):
    restless = "import os\nsetattr(Doubling, f'test_{os.urandom(8).hex()}', lambda self: None)\n"
    shop.origin.commit({"calc.py": f"{FIXED}\n", "tests/test_calc.py": NEW_TESTS + restless})
    assert make(shop, "--max-commits", 1, expect=1)[0] == []


@pytest.mark.parametrize(
    ("options", "code", "named"),
    [
        (["--setup", "echo it-said; false"], 1, "it-said"),
        (["--from", "nowhere"], 2, "has the commit nowhere"),
        (["--repo", "a b"], 2, "repo"),
        (["--allow-host", "http://a"], 2, "not a host"),
    ],
)
def test_it_says_why_it_made_none(shop, options, code, named):
    assert named in make(shop, *options, expect=code)[1]
