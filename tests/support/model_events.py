"""Plays a script of Chat Completions chunks as the events of the other two APIs, so that one script serves all three.

Gates, raw bytes and dicts with a `type` pass through.
"""

import itertools

from tests.support.model_rules import sealed, signature

_ids = itertools.count(1)


class _Player:
    def __init__(self, request):
        self.request, self.kind, self.text, self.call, self.index = request, None, "", {}, -1

    def play(self, parts):
        chunks = [part for part in parts if isinstance(part, dict) and "type" not in part]
        usage = next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), {})
        self.prompt, self.output = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
        details = usage.get("prompt_tokens_details", {})
        self.read, self.written = details.get("cached_tokens", 0), details.get("cache_write_tokens", 0)
        if chunks:
            yield self.start()
        for part in parts:
            if not isinstance(part, dict) or "type" in part:
                yield from [part] * (part != b"data: [DONE]\n\n")
            elif "error" in part:
                yield {"type": "error", **part}
            else:
                for choice in part.get("choices") or ():
                    yield from self._play(choice["delta"], choice["finish_reason"])

    def _play(self, delta, finish):
        pieces = [(kind, delta[kind], None) for kind in ("reasoning_content", "content") if kind in delta]
        for call in delta.get("tool_calls", ()):
            pieces.append(("call", call["function"].get("arguments", ""), call if "id" in call else None))
        for kind, text, call in pieces:
            if kind != self.kind or call:
                yield from self.close() if self.kind else ()
                self.kind, self.text, self.call, self.index = kind, "", call, self.index + 1
                yield self.open()
            self.text += text
            yield self.delta(text)
        if finish:
            yield from self.close() if self.kind else ()
            yield from self.end(finish)


class Messages(_Player):
    def start(self):
        usage = {"cache_read_input_tokens": self.read, "cache_creation_input_tokens": self.written, "output_tokens": 1}
        usage["input_tokens"] = self.prompt - self.read - self.written
        return {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}

    def open(self):
        if self.call:
            block = {"type": "tool_use", "id": self.call["id"], "name": self.call["function"]["name"], "input": {}}
        elif self.kind == "content":
            block = {"type": "text", "text": ""}
        else:
            block = {"type": "thinking", "thinking": "", "signature": ""}
        return {"type": "content_block_start", "index": self.index, "content_block": block}

    def delta(self, text):
        kinds = {"content": ("text", "text"), "call": ("input_json", "partial_json")}
        name, field = kinds.get(self.kind, ("thinking", "thinking"))
        return {"type": "content_block_delta", "index": self.index, "delta": {"type": f"{name}_delta", field: text}}

    def close(self):
        if self.kind == "reasoning_content":
            signed = signature(self.request, len(self.request["messages"]), self.text)
            delta = {"type": "signature_delta", "signature": signed}
            yield {"type": "content_block_delta", "index": self.index, "delta": delta}
        yield {"type": "content_block_stop", "index": self.index}

    def end(self, finish):
        reasons = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
        delta = {"stop_reason": reasons.get(finish, finish)}
        yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": self.output}}
        yield {"type": "message_stop"}


class Responses(_Player):
    def start(self):
        self.items, self.tie = [], ""
        return {"type": "response.created", "response": {"status": "in_progress"}}

    def open(self):
        number = next(_ids)
        if self.call:
            named = {"call_id": self.call["id"], "name": self.call["function"]["name"]}
            item = {"type": "function_call", "id": f"fc_{number}{self.tie}", **named}
        elif self.kind == "content":
            item = {"type": "message", "id": f"msg_{number}{self.tie}", "role": "assistant", "phase": "commentary"}
        else:
            item, self.tie = {"type": "reasoning", "id": f"rs_{number}"}, f"_after_{number}"
        self.items.append(item)
        return {"type": "response.output_item.added", "output_index": self.index, "item": dict(item)}

    def delta(self, text):
        name = {"content": "output_text", "call": "function_call_arguments"}.get(self.kind, "reasoning_summary_text")
        return {"type": f"response.{name}.delta", "item_id": self.items[-1]["id"], "delta": text}

    def close(self):
        item = self.items[-1]
        if self.call:
            item["arguments"] = self.text
        elif self.kind == "content":
            item["content"] = [{"type": "output_text", "text": self.text, "annotations": []}]
        else:
            item["summary"] = [{"type": "summary_text", "text": self.text}]
            item["encrypted_content"] = sealed(self.request, item["id"])
        yield {"type": "response.output_item.done", "output_index": self.index, "item": item}

    def end(self, finish):
        details = {"cached_tokens": self.read, "cache_write_tokens": self.written}
        usage = {"input_tokens": self.prompt, "input_tokens_details": details, "output_tokens": self.output}
        reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(finish)
        status = "incomplete" if reason else "completed"
        response = {"status": status, "output": self.items, "incomplete_details": reason and {"reason": reason}}
        yield {"type": f"response.{status}", "response": {**response, "usage": usage if self.prompt else None}}
