"""What the real APIs refuse, in their own words where those are known. Each function yields a request's faults."""

import hashlib
import json
import re

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_THINKING = ("thinking", "redacted_thinking")


def _without_markers(value):
    if isinstance(value, dict):
        return {key: _without_markers(each) for key, each in value.items() if key != "cache_control"}
    return [*map(_without_markers, value)] if isinstance(value, list) else value


def signature(request, messages_before, thought):
    """Covers the model, the thought and all that came before it, as Claude's does."""
    prefix = [request["model"], request.get("system"), request.get("tools"), request["messages"][:messages_before]]
    return hashlib.sha256(json.dumps([_without_markers(prefix), thought]).encode()).hexdigest()


def sealed(request, id):
    return f"sealed-for-{request['model']}-{id}"


def _unknown(request, known):
    yield from (f"{name}: Extra inputs are not permitted" for name in request.keys() - set(known.split()))


def _names(names):
    yield from (f"Invalid name {name!r}: it does not match the pattern" for name in names if not _NAME.fullmatch(name))


def of_chat(request):
    tools, waiting, seen = request.get("tools"), [], set()
    if tools == []:
        yield "Invalid 'tools': empty array."
    yield from _names(tool["function"]["name"] for tool in tools or ())
    for message in [*request["messages"], {"role": "user", "content": "the end"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
            waiting = [id for id in waiting if id != message["tool_call_id"]]
            continue
        if waiting:
            yield "An assistant message with 'tool_calls' must be followed by tool messages responding to each."
        if not (message.get("content") or message.get("tool_calls")):
            yield "A message must have either content or tool_calls."
        for call in message.get("tool_calls", ()):
            yield from _names([call["function"]["name"]])
            if len(call["id"]) > 40 or call["id"] in seen:
                yield f"Invalid tool call id {call['id']!r}."
            seen.add(call["id"])
            waiting.append(call["id"])
            json.loads(call["function"]["arguments"])


def of_responses(request):
    yield from _unknown(request, "model tools input stream store include reasoning max_output_tokens prompt_cache_key")
    yield from _names(tool["name"] for tool in request.get("tools", ()))
    if request.get("max_output_tokens", 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16."
    items = request["input"]
    made, answered = (
        [i["call_id"] for i in items if i.get("type") == f"function_call{end}"] for end in ("", "_output")
    )
    if sorted(made) != sorted(answered) or len(set(made)) < len(made):
        yield "No tool output found for a function call, or no call for an output."
    yield from ("Invalid 'call_id': string too long." for id in made if len(id) > 64)
    yield from _names(item["name"] for item in items if "name" in item)
    reasoned = {item["id"].removeprefix("rs_") for item in items if item.get("type") == "reasoning"}
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item.get("type") == "reasoning":
            if "encrypted_content" not in item:
                yield f"Item with id '{item['id']}' not found. Items are not persisted when `store` is set to false."
            elif item["encrypted_content"] != sealed(request, item["id"]):
                yield f"The encrypted content for item {item['id']} could not be verified."
            if "id" not in following:
                yield f"Item '{item['id']}' of type 'reasoning' was provided without its required following item."
        elif (tie := item.get("id", "").partition("_after_")[2]) and tie not in reasoned:
            yield f"Item '{item['id']}' was provided without its required 'reasoning' item."


def of_messages(request):
    yield from _unknown(request, "model tools system messages stream max_tokens thinking output_config")
    yield from _names(tool["name"] for tool in request.get("tools", ()))
    messages, thinking, waiting, seen = request["messages"], request.get("thinking", {}), set(), set()
    if "max_tokens" not in request:
        yield "max_tokens: Field required"
    if json.dumps(request).count('"cache_control": ') > 4:
        yield "A maximum of 4 blocks with cache_control may be provided."
    if thinking.get("type") == "disabled" and len(thinking) > 1:
        yield "thinking.disabled: Extra inputs are not permitted"
    if [message["role"] for message in messages] != ["user", "assistant"] * (len(messages) // 2) + ["user"]:
        yield "messages: they must begin and end with the user's, and alternate"
    if thinking.get("type") == "enabled":
        yield from _of_a_budget(request)
    for place, message in enumerate(messages):
        blocks = message["content"]
        if not blocks or any(not block["text"].strip() for block in blocks if block["type"] == "text"):
            yield f"messages.{place}: text content blocks must contain non-whitespace text"
        elif blocks[-1]["type"] in _THINKING:
            yield f"messages.{place}: The final block in an assistant message cannot be `thinking`."
        results = [block.get("tool_use_id") for block in blocks[: len(waiting)]]
        if set(results) != waiting or any(block["type"] == "tool_result" for block in blocks[len(waiting) :]):
            yield f"messages.{place}: each `tool_use` needs its `tool_result` immediately after, and no other"
        waiting = set()
        for block in blocks:
            if block["type"] == "tool_use":
                yield from _names([block["name"]])
                if not re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]) or block["id"] in seen:
                    yield f"messages.{place}: `tool_use` ids must be unique and match pattern '^[a-zA-Z0-9_-]+$'"
                waiting.add(block["id"])
                seen.add(block["id"])
            if block["type"] == "thinking" and block["signature"] != signature(request, place, block["thinking"]):
                yield f"messages.{place}: Invalid `signature` in `thinking` block. It is bound to another conversation."


def _of_a_budget(request):
    if not 1024 <= request["thinking"]["budget_tokens"] < request["max_tokens"]:
        yield "`max_tokens` must be greater than `thinking.budget_tokens`, which must be at least 1024"
    first = None
    for answer in reversed(request["messages"][1::2]):
        if all(block["type"] != "tool_use" for block in answer["content"]):
            break
        first = answer["content"][0]["type"]
    if first not in (None, *_THINKING):
        yield f"Expected `thinking` or `redacted_thinking`, but found `{first}`."
