"""A scripted model that counts tokens in its own way, and refuses what a real one would."""

import json
import re

from tests.support.model import Reply, error, say

_TOKEN = re.compile(r" ?[A-Za-z]{1,6}|\d{1,3}|\s+|.")


def count(request):
    texts = [json.dumps(request.get("tools", ""))]
    for message in request["messages"]:
        texts += [message["content"] or "", *(each["function"]["arguments"] for each in message.get("tool_calls", ()))]
    return sum(len(_TOKEN.findall(text)) + 4 for text in texts)


def is_paired(messages):
    """Each call has its result right after it, and each result its call."""
    open_ids = []
    for message in messages:
        if message["role"] != "tool" and not open_ids:
            open_ids = [each["id"] for each in message.get("tool_calls", ())]
        elif not open_ids or open_ids.pop(0) != message.get("tool_call_id"):
            return False
    return not open_ids


class Windowed:
    """Set as a ScriptedModel's `otherwise`. It gives `steps` in turn, and answers a request for a summary itself."""

    def __init__(self, window, steps=()):
        self.window, self.steps = window, iter(steps)
        self.summary, self.reported = say("Plan: go on as before."), None
        self.summary_requests, self.step_requests, self.counts, self.refused = [], [], [], 0

    def __call__(self, request):
        tokens = count(request)
        if not is_paired(request["messages"]):
            return error(400, "A tool call must be followed by its result.")
        if tokens + request.get("max_tokens", 0) > self.window:
            self.refused += 1
            return error(400, f"This model's maximum context length is {self.window} tokens.")
        if request.get("tools"):
            self.step_requests.append(request["messages"])
            self.counts.append(tokens)
            reply = next(self.steps, say("Done."))
        else:
            self.summary_requests.append(request["messages"])
            reply = self.summary
        usage = {"prompt_tokens": self.reported or tokens, "completion_tokens": 20}
        parts = [
            {**part, "usage": usage} if isinstance(part, dict) and "usage" in part else part for part in reply.parts
        ]
        return Reply(parts, reply.status, reply.headers)

    @property
    def last_sent(self):
        return "\n".join(message["content"] or "" for message in self.step_requests[-1])
