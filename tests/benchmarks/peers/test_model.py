import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.benchmarks.peers.model import Model, Refused
from tests.benchmarks.peers.work import text_of

A, B = text_of("a"), text_of("b")


def play(*requests):
    """Each request is a list of tool results."""
    with Model() as model, closing(HTTPConnection(*model.server_address)) as connection:
        script = model.script(["a", "b"], lambda path: ("read", {"path": path}))
        for results in requests:
            messages = [{"role": "user", "content": script.prompt}, *({"role": "tool", "content": r} for r in results)]
            connection.request("POST", "/v1/chat/completions", json.dumps({"messages": messages}))
            assert connection.getresponse().read().endswith(b"data: [DONE]\n\n")
    return script


def test_requests_that_hold_the_files_are_timed():
    numbered = "".join(f"{number}\t{line}" for number, line in enumerate(B.splitlines(keepends=True)))
    script = play([], [A], [A, [{"type": "text", "text": numbered}]])
    script.check()
    assert len(script.gaps()) == 2


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        ([[B]], "Request 3 holds 1 tool results"),
        ([[A, "No such file."]], "Request 3 lacks all or part of b"),
        ([[A[:-64], B]], "Request 3 lacks all or part of a"),
        ([], "It made 2 requests"),
    ],
)
def test_a_request_that_lacks_a_file_is_refused(last, reason):
    with pytest.raises(Refused, match=reason):
        play([], [A], *last).check()
