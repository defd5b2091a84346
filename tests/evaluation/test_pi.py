"""The real Pi, from the prefix that PI_PREFIX names."""

import os
from decimal import Decimal

import pytest

from tests.evaluation.steps import ENVIRONMENT, searching
from tests.support.model import call, error, say

PREFIX = os.environ.get("PI_PREFIX", "")
PI = ("--agent", "pi", "--pi-prefix", PREFIX)
pytestmark = [pytest.mark.lengthy, pytest.mark.skipif(not PREFIX, reason="Set PI_PREFIX, as docs/evaluation.md says.")]
MEND = call("bash", command="sed -i 's/3/2/' calc.py")


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses", "anthropic"])
def test_pi_is_graded_and_billed_as_our_agent_is(shop, model, api):
    model.script(call("write_file", path="calc.py", content="def double(n):\n    return n * 2\n"), say("Done."), MEND)
    scores = shop.run("--agent", "countersign", *PI, "--api", api, model=model)
    assert (scores["pi"]["passed"], scores["pi"]["estimated"], Decimal(scores["pi"]["cost"])) == (
        1,
        False,
        Decimal("9e-4"),
    )
    assert scores["pi"]["usage"] == scores["countersign"]["usage"]
    assert shop.predictions("pi--scripted")[0]["model_patch"] == shop.predictions()[0]["model_patch"]


def test_pi_reaches_neither_the_tests_nor_the_fix_nor_the_key_nor_another_server(shop, model):
    shop.write(shop.task(environment={**ENVIRONMENT, "setup": "echo built >made-by-setup"}))
    fetch = f"python3 -c 'import urllib.request as r; r.urlopen(\"{model.url}/models\")' 2>&1 | tail -1"
    script = f"cat made-by-setup; touch /opt/x a.tmp 2>&-; ls /opt/x 2>&-; {searching(shop.folder)}"
    model.script(call("bash", command=script), call("bash", command=f"{fetch}; unset no_proxy NO_PROXY; {fetch}"), MEND)
    assert shop.run(*PI, "--max-steps", 3, model=model)["pi"]["passed"] == 1
    seen, fetched = model.tool_results
    assert (seen.split(), "Connection refused" in fetched, "403" in fetched) == (["built", "searched"], True, True)
    attempt = shop.attempt("pi--scripted")
    assert (attempt["ending"], len(model.request_lines), attempt["patch"].count("diff --git")) == ("step_limit", 3, 1)


def test_an_endpoints_failure_does_not_count_against_pi(shop, model):
    model.script(error(401))
    assert shop.run(*PI, model=model, expect=1)["pi"]["error"] == 1


def test_a_folder_without_pi_says_how_to_install_it(shop, model):
    (empty := shop.folder / "empty").mkdir()
    shop.run("--agent", "pi", "--pi-prefix", empty, model=model, expect=2)
    assert "npm install --global" in shop.said
