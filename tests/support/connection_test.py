"""The replies of a model that passes the connection test."""

from agents.endpoints.probing import WORD
from tests.support.model import call, say


def pass_the_test(request):
    last = request["messages"][-1]
    return say(f"It is {WORD}.") if last["role"] == "tool" and WORD in last["content"] else call("ping")
