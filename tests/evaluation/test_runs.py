"""`countersign eval run`, with Countersign's own agent."""

import json
import signal
import subprocess
import sys
from decimal import Decimal

import pytest

from audit.reading import records_of
from tenants.models import Tenant
from tenants.scoping import across_tenants
from tests.evaluation.steps import BUGGY, ENVIRONMENT, FIXED, ID, NEW_TESTS, searching
from tests.support.model import Gate, Reply, call, calls, chunk, error, say
from tests.support.waiting import wait_for

MEND = call("edit_file", path="calc.py", old_text="n * 3", new_text="n * 2")
CALL_COST = Decimal("0.00045")  # 100 tokens at $3 a million, and 10 at $15


def test_an_agent_that_cannot_see_the_tests_or_the_fix_is_graded_billed_and_recorded(shop, model):
    tool = "mkdir -p .venv/bin && printf '#!/bin/sh\\necho from-the-setup' >.venv/bin/tool && chmod +x .venv/bin/tool"
    shop.write(shop.task(environment={**ENVIRONMENT, "setup": f"cat * >~/given; {tool}", "lock_files": ["**"]}))
    looks = [("shell", {"command": f"tool; {searching(shop.folder)}"}), ("search_code", {"query": "def "})]
    looks += [("read_file", {"path": path}) for path in ("tests/test_calc.py", "../tasks.jsonl", ".git/HEAD")]
    model.script(calls(*looks), MEND, call("run_command", name="test"))

    score = shop.run("--shell", model=model)["countersign"]

    assert model.tool_results[0] == "Exit code 0.\nfrom-the-setup\nsearched"
    assert "Ran 1 test" in model.tool_results[-1]
    for hidden in ("the-true-fix", "test_hidden_two", "the-hint", "Make double double", shop.fix[:7], ID):
        assert hidden not in model.everything_sent
    assert (score["passed"], score["rate"], Decimal(score["cost"])) == (1, 1, 4 * CALL_COST)
    assert score["usage"] == {"input_tokens": 400, "cache_read_tokens": 0, "cache_write_tokens": 0, "output_tokens": 40}
    [prediction] = shop.predictions()
    patch = prediction.pop("model_patch")
    assert prediction == {"instance_id": ID, "model_name_or_path": "countersign--scripted"}
    (shop.folder / "calc.py").write_text(BUGGY)
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=shop.folder, check=True)
    assert "n * 2" in (shop.folder / "calc.py").read_text()
    with across_tenants():
        tenant = Tenant.objects.filter(slug__startswith="eval-").latest("created_at")
    assert records_of(tenant.id).filter(type="model:call").count() == 4

    assert shop.run("--shell", model=model)["countersign"] == score
    assert (len(model.bodies), "0 attempts to make" in shop.said) == (4, True)
    shop.run("--max-steps", 7, model=model, expect=2)
    assert "began here with steps 100, shell true" in shop.said


def test_the_budget_holds_across_resuming_and_what_it_cut_short_is_not_counted(shop, model):
    dear = say("Done.", usage={"prompt_tokens": 100, "completion_tokens": 8000})  # $0.1203, of a worst case near 0.16
    shop.write(shop.task("a"), shop.task("b"))
    model.script(dear, dear)
    for budget in (["--budget", "0.25"], []):
        score = shop.run(*budget, "--jobs", 2, model=model, expect=7)["countersign"]
        assert (len(model.bodies), score["failed"], score["unfinished"], len(shop.predictions())) == (1, 1, 1, 1)
    assert shop.run("--budget", "0.30", model=model)["countersign"]["failed"] == 2
    assert (shop.report["spent"], shop.report["budget"]) == ("0.2406", "0.3")


@pytest.mark.lengthy
def test_a_refusal_of_what_the_conversation_came_to_is_graded_and_earns_no_second_try(shop, model):
    model.script(call("list_files"), error(400, "Failed to call a function. Please adjust your prompt."))
    score = shop.run(model=model)["countersign"]
    assert (score["failed"], shop.attempt()["ending"]) == (1, "model_refused")


def test_an_endpoints_failure_is_not_counted_and_is_tried_again(shop, model):
    model.script(MEND, error(401, "Bad key model-key-0123456789."))
    score = shop.run("--max-steps", 2, model=model, expect=1)["countersign"]
    assert (score["error"], score["rate"], shop.predictions()) == (1, None, [])
    assert ("refused the API key" in shop.said, "model-key" in shop.said) == (True, False)

    model.script(MEND, call("list_files"))
    assert shop.run("--max-steps", 2, model=model)["countersign"]["passed"] == 1
    assert (shop.attempt()["ending"], len(model.bodies)) == ("step_limit", 4)
    assert ("try 2" in shop.said, "This was try 2." in (shop.results / "report.html").read_text()) == (True, True)


@pytest.mark.lengthy
def test_a_key_that_is_quoted_inside_a_stream_is_kept_nowhere(shop, model):
    model.script(Reply([{"error": {"message": "Bad key model-key-0123456789.", "type": "authentication_error"}}]))
    shop.run(model=model, expect=1)
    kept = [path.name for path in shop.results.rglob("*") if path.is_file() and b"model-key" in path.read_bytes()]
    assert (kept, "model-key" in shop.said) == ([], False)


@pytest.mark.lengthy
def test_three_errors_in_a_row_end_the_evaluation(shop, model):
    model.otherwise = error(404)
    shop.write(*map(shop.task, "abcde"))
    score = shop.run("--jobs", 1, model=model, expect=1)["countersign"]
    assert (score["error"], score["unfinished"]) == (3, 2)


@pytest.mark.lengthy
def test_an_error_inside_a_stream_is_the_endpoints_too(shop, model):
    model.script(Reply([chunk(content="I"), {"error": {"message": "No.", "type": "invalid_request_error"}}]))
    assert shop.run(model=model, expect=1)["countersign"]["error"] == 1


@pytest.mark.lengthy
def test_at_the_timeout_the_call_is_cut_off_and_the_patch_so_far_is_graded(shop, model):
    model.script(MEND, say("Done.").held_by(gate := Gate(), after=1))
    score = shop.run("--timeout", "10s", model=model)["countersign"]
    assert (score["passed"], score["estimated"], shop.attempt()["ending"]) == (1, True, "time_limit")
    assert gate.hung_up.wait(10)


@pytest.mark.lengthy
def test_a_model_that_never_answers_is_not_a_failure_of_the_agents(shop, model):
    model.script(say("Done.").held_by(Gate()))
    assert shop.run("--timeout", "1s", model=model, expect=1)["countersign"]["error"] == 1


@pytest.mark.lengthy
def test_ctrl_c_cuts_the_call_off_and_keeps_no_half_attempt(shop, model, install):
    model.script(MEND, say("Never.").held_by(gate := Gate()))
    machine = install(program=("env", "--default-signal=INT", sys.executable, "-m", "countersign"))
    machine.launch("eval", *shop.words(model=model))
    gate.wait_until_reached()
    machine.process.send_signal(signal.SIGINT)
    assert (machine.process.wait(60), gate.hung_up.wait(10), shop.predictions()) == (130, True, [])
    assert machine.output.split("\n")[1:] == ["Interrupted. Run the same command to go on.", "", ""]


@pytest.mark.lengthy
@pytest.mark.parametrize("api", ["openai-responses", "anthropic"])
def test_the_other_apis_are_metered_alike(shop, model, api):
    model.script(MEND)
    score = shop.run("--api", api, model=model)["countersign"]
    assert (score["passed"], score["estimated"], Decimal(score["cost"])) == (1, False, 2 * CALL_COST)


@pytest.mark.lengthy
def test_nothing_that_one_attempt_remembers_or_starts_from_reaches_another(shop, model):
    shop.origin.commit({"calc.py": f"{FIXED}LIMIT = 1\n", "tests/test_calc.py": NEW_TESTS})
    shop.write(shop.task("later", base_commit=shop.fix, environment=None), shop.task("earlier"))
    model.script(
        calls(("search_code", {"query": "double"}), ("remember", {"text": "double: the-true-fix"})), say("So.")
    )
    model.script(calls(("recall", {"query": "double"}), ("search_code", {"query": "true"})))
    shop.run("--jobs", 1, model=model)
    assert ["the-true-fix" in body.decode() for body in model.bodies] == [False, True, False, False]


@pytest.mark.lengthy
def test_a_task_with_no_environment_gets_a_prediction_which_is_graded_once_it_has_one(shop, model):
    shop.write(shop.task(environment=None))
    model.script(MEND)
    score = shop.run(model=model)["countersign"]
    assert (score["ungraded"], score["rate"], len(shop.predictions())) == (1, None, 1)

    (given := shop.folder / "environments.json").write_text(json.dumps({"acme/calc@1.0": ENVIRONMENT}))
    assert shop.run("--environments", given, model=model)["countersign"]["passed"] == 1
    assert len(model.bodies) == 2


@pytest.mark.lengthy
def test_after_a_kill_only_what_was_under_way_is_done_again_and_its_call_is_charged(shop, model, install):
    shop.write(shop.task("a"), shop.task("b"))
    model.script(MEND, say("Done."), say("Never.").held_by(gate := Gate()), MEND)
    machine, words = install(), ["eval", *shop.words("--jobs", 1, "--json", model=model)]
    machine.launch(*words)
    gate.wait_until_reached()
    assert "is running in" in machine.run(*words).stderr
    machine.kill()
    wait_for(gate.hung_up.is_set, "the call to end")

    done = machine.run(*words)
    assert (done.returncode, "1 were made before" in done.stderr) == (0, True), done.stderr
    assert (json.loads(done.stdout)["scores"][0]["passed"], len(model.bodies)) == (2, 5)
    assert sum(map(Decimal, (shop.results / "spent").read_text().split())) > Decimal("0.12") + 4 * CALL_COST
    assert not (machine.folder / "data").exists()
    assert not (shop.results / "work").exists()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--model", "m"], "--preset or --base-url"),
        (["--model", "m", "--base-url", "ftp://127.0.0.1"], "must begin with http"),
        (["--model", "m", "--preset", "nobody"], "preset"),
        (["--model", "m", "--base-url", "URL", "--budget", "1"], "Give --prices"),
        (["--model", "m", "--base-url", "URL", "--agent", "pi", "--pi-prefix", "HERE"], "which an agent can read"),
        (["--agent", "gold", "--budget", "nan"], "US dollars"),
        (["--agent", "gold", "--only", "other*"], "no task whose id matches"),
        (["--agent", "gold", "--results", "HERE"], "holds other files"),
        (["--agent", "gold", "--clones", "HERE"], "git clone"),
    ],
)
def test_a_wrong_option_is_named(shop, model, options, named):
    shop.run(*({"HERE": shop.folder, "URL": model.url}.get(word, word) for word in options), expect=2)
    assert named in shop.said
