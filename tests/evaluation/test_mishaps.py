"""What is wrong with the files or the machine is said, and is put down to no task and no agent."""

import json
import shutil
import subprocess

import pytest

from countersign.evaluation.trees import find_clone
from tests.evaluation.steps import ENVIRONMENT
from tests.support.model import say


def test_a_task_that_left_the_file_is_named_until_it_is_dropped(shop):
    shop.write(*(shop.task(id, environment=None) for id in ("a", "b", "c")))
    shop.run("--agent", "gold")
    shop.write(*(shop.task(id, environment=None) for id in ("a", "b")))
    shop.run("--agent", "gold", "--only", "a")
    assert "does not: c. To drop one, delete tasks/ID" in shop.said
    shutil.rmtree(shop.results / "tasks/c")
    assert (shop.run("--agent", "gold")["gold"]["ungraded"], "To drop" in shop.said) == (2, False)


def test_a_run_in_which_every_task_is_broken_fails(shop):
    shop.write(shop.task(base_commit="f" * 40))
    shop.run("--agent", "gold", expect=1)
    assert "Every task is broken" in shop.said


def test_environments_that_match_no_task_are_refused(shop):
    (given := shop.folder / "environments.json").write_text(json.dumps({"acme__calc": ENVIRONMENT}))
    shop.run("--agent", "gold", "--environments", given, expect=2)
    assert "such as acme/calc" in shop.said


def test_a_partial_clone_is_refused(shop):
    shop.origin.git("config", "uploadpack.allowFilter", "true")
    clone = shop.folder / "partial/calc"
    subprocess.run(["git", "clone", "-qn", "--filter=blob:none", shop.origin.path.as_uri(), clone], check=True)
    shop.run("--agent", "gold", "--clones", clone.parent, expect=2)
    made = shop.command("make", clone, "--output", shop.folder / "new.jsonl", "--test", "true", expect=2)
    assert ("without --filter" in shop.said, "without --filter" in made.stderr) == (True, True)


def test_a_clone_that_lacks_nothing_is_taken_though_a_pack_is_marked_as_partial(shop):
    shop.origin.git("config", "uploadpack.allowFilter", "true")
    clone = shop.folder / "whole/calc"
    subprocess.run(["git", "clone", "-qn", "--filter=blob:limit=1g", shop.origin.path.as_uri(), clone], check=True)
    assert list(clone.glob(".git/objects/pack/*.promisor"))
    assert find_clone(clone.parent, "acme/calc") == clone.resolve()


@pytest.fixture
def fill_disk(monkeypatch):
    """From the moment that the given function is true."""
    measure = shutil.disk_usage

    def fill(is_full):
        monkeypatch.setattr(
            shutil, "disk_usage", lambda path: measure(path)._replace(free=2**27) if is_full() else measure(path)
        )

    return fill


def test_tests_that_run_as_the_disk_fills_give_no_verdict(shop, fill_disk):
    fill_disk(lambda: any(shop.results.glob("work/*/workspace/calc.py")))
    shop.run("--agent", "gold", expect=1)
    assert "less than 512 MiB free" in shop.said
    assert json.loads(shop.command("report", shop.results, "--json").stdout)["scores"][0]["unfinished"] == 1


@pytest.mark.lengthy
def test_an_attempt_during_which_the_disk_filled_is_made_again(shop, model, fill_disk):
    model.script(say("There is no room."))
    fill_disk(lambda: len(model.bodies) == 1)
    shop.run(model=model, expect=1)
    assert shop.predictions() == []
