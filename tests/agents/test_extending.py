"""The manual's examples, as they are printed there."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from agents.tools.added import tools_in
from agents.tools.catalog import TOOLS
from tests.support.model import KEY, call, calls, say

MANUAL = Path(__file__).parents[2] / "docs/extending.md"


@pytest.fixture
def example(tmp_path):
    def save(name):
        (path := tmp_path / name).write_text(re.search(rf"```python\n# {name}\n(.*?)```", MANUAL.read_text(), re.S)[1])
        return str(path)

    return save


@pytest.mark.lengthy
def test_a_tool_in_one_file_takes_the_road_of_any_other(example, install, model, make_origin):
    owner = install(TOOL_FILES=example("count_lines.py")).up().create_tenant()
    owner.add_model(model)
    repo = owner.connect(make_origin({"a.txt": "one\ntwo\n", ".env": "A=1\n"}))
    model.script(calls(("count_lines", {"path": "a.txt"}), ("count_lines", {"path": ".env"})))
    owner.open_session(repo).run()
    assert [result[:6] for result in model.tool_results] == ["2", "Denied"]
    assert [each["type"] for each in owner.audit(tool="count_lines")] == ["tool:call", "tool:deny"]


def test_a_file_that_cannot_be_used_is_named(example):
    path = example("count_lines.py")
    assert tools_in([path], taken=TOOLS)["count_lines"].spec().parameters["required"] == ["path"]
    for paths, cause in (([path, path], "count_lines is taken"), ([f"{path}x"], "No such file")):
        with pytest.raises(ImproperlyConfigured, match=f"count_lines.py.*{cause}"):
            tools_in(paths, taken=TOOLS)


def test_the_loop_runs_from_plain_python(example, model):
    model.script(call("stock_of", part="screw"), call("stock_of", part="bolt", warehouse="2"), say("Eighty."))
    environment = {"PATH": os.environ["PATH"], "MODEL_URL": model.url, "MODEL_NAME": "scripted", "MODEL_KEY": KEY}
    done = subprocess.run([sys.executable, example("ask.py")], env=environment, capture_output=True, text=True)
    assert (done.stdout, model.tool_results) == ("succeeded Eighty.\n", ["Error: 'screw'", "80"]), done.stderr
