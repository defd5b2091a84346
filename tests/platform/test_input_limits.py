"""Deep JSON and endless bodies are refused, with the limit in the answer."""

import httpx2
import pytest

from tenants.strict_json import DEEPEST, MOST_VALUES, read_json
from tests.support.model import calls


def nested(depth):
    return "[" * depth + "]" * depth


def test_json_at_the_limits_is_read():
    assert str(read_json(nested(DEEPEST))) == nested(DEEPEST)
    assert len(read_json(str([0] * (MOST_VALUES - 1)))) == MOST_VALUES - 1


@pytest.mark.parametrize(
    ("value", "named"),
    [(nested(DEEPEST), "32 deep"), (str([0] * MOST_VALUES), "200,000 values"), ("NaN", "finite"), ("1e999", "finite")],
    ids=["deep", "many", "NaN", "infinite"],
)
def test_json_past_them_is_refused_from_a_client_and_from_a_model(make_session, owner, model, value, named):
    text = f'{{"path": {value}}}'
    response = owner.send("POST", "/api/tokens", content=text, headers={"Content-Type": "application/json"})
    assert (response.status_code, named in response.json()["detail"]) == (400, True)
    model.script(calls(("read_file", text)))
    make_session({"a": ""}).run()
    assert named in model.tool_results[0]


def test_a_body_that_goes_on_and_on_is_cut_off(owner):
    megabytes = iter([b"x" * 2**20] * 300)
    with pytest.raises(httpx2.TransportError):
        owner.send("POST", "/api/tokens", content=(chunk for chunk in megabytes))
    assert next(megabytes, None)
    owner.get("/api/me")
