"""The Chat Completions API."""

from collections.abc import Sequence

from agents.engine.messages import Answer, Message
from agents.providers import efforts
from agents.providers.base import Call
from agents.providers.chat_stream import REASONING_FIELDS, ChatStream
from agents.providers.images import Words
from agents.providers.streamed import Streamed
from agents.providers.transcript import MARKER, NO_REPLY, Json, Turn


class OpenAIChat(Streamed):
    route = "/chat/completions"
    usual_efforts = efforts.chat()

    def opening(self, system: str) -> Json:
        tools = {"tools": [{"type": "function", "function": vars(tool)} for tool in self.tools]} if self.tools else {}
        first = [{"role": "system", "content": system}] if system else []
        return {"model": self.model, **tools, "messages": [*map(self.marked, first)] if self.markers else first}

    def messages(self, turn: Turn) -> list[Json]:
        messages = [self._answer(turn.answer)] if turn.answer else []
        messages += [{"role": "tool", "tool_call_id": each.call_id, "content": each.text} for each in turn.results]
        if turn.results and turn.said and self.quirks.answer_after_results:
            messages.append(self._answer(Answer("I have the results.")))
        return messages + [{"role": "user", "content": _content(words)} for words in turn.said]

    def marked(self, message: Json) -> Json:
        content = message["content"]
        *parts, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return {**message, "content": [*parts, last | MARKER]}

    def _answer(self, answer: Answer) -> Json:
        message: Json = {"role": "assistant", "content": answer.text or ("" if answer.calls else NO_REPLY)}
        if calls := [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            | call.extra
            for call in answer.calls
        ]:
            message["tool_calls"] = calls
            if self.quirks.omit_empty_content and not answer.text:
                del message["content"]
            signed = "reasoning_details" in answer.extra or any(call.extra for call in answer.calls)
            if (signature := self.quirks.signature_placeholder) and not signed:
                calls[0]["extra_content"] = {"google": {"thought_signature": signature}}
        if self.quirks.reasoning_placeholder is not None and not answer.extra.keys() & {*REASONING_FIELDS, "content"}:
            message["reasoning_content"] = self.quirks.reasoning_placeholder
        return message | answer.extra

    def fields(self, history: Sequence[Message], call: Call) -> Json:
        cap = {self.quirks.output_cap_field: call.most_output} if call.most_output else {}
        return self.with_quirks({"stream_options": {"include_usage": True}}, call) | cap

    def stream(self, call: Call) -> ChatStream:
        return ChatStream(call, self.quirks)


def _content(words: Words) -> str | list[Json]:
    """Text alone stays a string, which is all that some servers take."""
    pictures = [{"type": "image_url", "image_url": {"url": each.url}} for each in words.pictures]
    return [*pictures, {"type": "text", "text": words.text}] if pictures else words.text
