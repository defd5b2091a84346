"""Refusals that name their own cure. A gateway's name for a model can hide its quirks, so a run learns them."""

import re

from agents.providers import efforts
from agents.providers.base import Call
from agents.providers.quirks import Quirks, merged

# It was signed for another account, or a gateway has changed what came before it.
BAD_REASONING = re.compile(
    r"invalid\W+signature|encrypted.content|(corrupted|invalid) thought.signature|thought.signature is not valid"
    r"|blocks in the latest assistant message cannot be modified",
    re.IGNORECASE,
)
_UNKNOWN = re.compile(
    r"unsupported|not support|unknown|unrecognized|not permitted|not allowed|must be verified", re.IGNORECASE
)
_EFFORT = re.compile(r"reasoning[._]effort|output_config|thinking|'medium'", re.IGNORECASE)
_OTHER_CAP_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


def corrected(quirks: Quirks, refusal: str, call: Call) -> Quirks:
    """The same quirks, if the refusal teaches nothing."""
    if not _UNKNOWN.search(refusal):
        return quirks
    lesson: dict[str, object] = {}
    if call.most_output and quirks.output_cap_field in refusal:
        lesson = {"output_cap_field": _OTHER_CAP_FIELD[quirks.output_cap_field]}
    elif "tools with reasoning_effort" in refusal:
        lesson = {"tools_stop_reasoning": True, "efforts": None}
    elif "cache_control" in refusal:
        lesson = {"cache_markers": False}
    elif field := next((name for name in ("stream_options", "prompt_cache_key") if name in refusal), None):
        lesson = {"extra_body": {**quirks.extra_body, field: None}}
    elif re.search(r"reasoning.summar", refusal):  # OpenAI shows them only to a verified organisation
        without = {"reasoning": {"summary": None}}
        ladder = efforts.responses() if quirks.efforts is None else quirks.efforts
        ladder = {effort: merged(fields, without) for effort, fields in ladder.items()}
        lesson = {"extra_body": merged(quirks.extra_body, without), "efforts": ladder}
    elif call.effort and _EFFORT.search(refusal):
        lesson = {"efforts": {}}
    return quirks.model_copy(update=lesson)
