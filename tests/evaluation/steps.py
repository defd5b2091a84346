"""A small repository with one fixed bug in its history, and the task that is made of it."""

import json

from tests.support.model import KEY
from tests.support.origins import Origin

BUGGY = "def double(n):\n    return n * 3\n"
FIXED = "def double(n):\n    return n + n  # the-true-fix\n"
OLD_TESTS = """\
import unittest
from calc import double

class Doubling(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(double(0), 0)
"""
NEW_TESTS = f"{OLD_TESTS}\n    def test_hidden_two(self):\n        self.assertEqual(double(2), 4)\n"
ENVIRONMENT = {"test": "python3 -S -m unittest -v"}
ID = "acme__calc-1"


class Shop:
    def __init__(self, folder, operator, monkeypatch):
        self.folder, self._operator, self.results = folder, operator, folder / "results"
        files = {"calc.py": BUGGY, "tests/__init__.py": "", "tests/test_calc.py": OLD_TESTS, ".gitignore": "*.tmp\n"}
        self.origin = Origin(folder / "clones/acme__calc", files)
        self.base = self.origin.tip()
        self.fix = self.origin.commit({"calc.py": FIXED, "tests/test_calc.py": NEW_TESTS}, "Make double double")
        monkeypatch.setenv("MODEL_KEY", KEY)

    def task(self, id=ID, **fields):
        def diff(path):
            return self.origin.git("diff", self.base, self.fix, "--", path).decode()

        return {
            "instance_id": id,
            "repo": "acme/calc",
            "base_commit": self.base,
            "version": "1.0",
            "problem_statement": "double(2) gives 6.",
            "hints_text": "the-hint",
            "environment": ENVIRONMENT,
            "patch": diff("calc.py"),
            "test_patch": diff("tests"),
            "FAIL_TO_PASS": json.dumps(["test_hidden_two (tests.test_calc.Doubling)"]),
            "PASS_TO_PASS": json.dumps(["test_zero (tests.test_calc.Doubling)"]),
            **fields,
        }

    def write(self, *tasks):
        (self.folder / "tasks.jsonl").write_text("".join(f"{json.dumps(task)}\n" for task in tasks or [self.task()]))

    def words(self, *options, model=None):
        if not (self.folder / "tasks.jsonl").exists():
            self.write()
        places = [self.folder / "tasks.jsonl", "--clones", self.folder / "clones", "--results", self.results]
        named = ["--model", "scripted", "--base-url", model.url, "--prices", "3,15"] if model else []
        return ["run", *places, *named, *options]

    def command(self, *words, expect=0):
        done = self._operator("eval", *map(str, words))
        if done.exception and not isinstance(done.exception, SystemExit):
            raise done.exception
        assert done.exit_code == expect, done.output
        return done

    def run(self, *options, model=None, expect=0):
        """Returns the scores by agent. `said` then has the progress."""
        done = self.command(*self.words(*options, model=model), "--json", expect=expect)
        self.said, self.report = done.stderr, json.loads(done.stdout or '{"scores": []}')
        return {score["agent"]: score for score in self.report["scores"]}

    def attempt(self, entrant="countersign--scripted", id=ID):
        return json.loads((self.results / f"agents/{entrant}/tasks/{id}/attempt.json").read_text())

    def predictions(self, entrant="countersign--scripted"):
        lines = (self.results / f"agents/{entrant}/predictions.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]


def searching(folder):
    """A script that prints every trace of the fix and of the new test that a command can reach."""
    marks = "-e 'the-true-[f]ix' -e 'test_hidden_[t]wo' -e 'the-[h]int' -e 'model-[k]ey'"
    places = f"/workspace /home /tmp /etc /proc/[0-9]*/environ {folder}"
    return f"grep -rsa {marks} {places}; git log --all --oneline 2>&-; ls -d {folder} .git 2>&-; echo searched"
