"""The ways in which endpoints that speak one API differ."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Effort = Literal["none", "low", "medium", "high", "max"]
Efforts = dict[Effort, dict[str, Any]]


class Quirks(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    output_cap_field: Literal["max_tokens", "max_completion_tokens"] = Field(
        default="max_tokens", description="The name of the output limit in Chat Completions."
    )
    default_output_cap: int = Field(
        default=8192, ge=1, description="The output limit for the Anthropic API, which needs one, if none is set."
    )
    extra_body: dict[str, Any] = Field(
        default={}, description="Fields added to every request. A null takes that field out."
    )
    efforts: Efforts | None = Field(
        default=None, description="The fields added for each reasoning effort. Null means the API's usual parameter."
    )
    tools_stop_reasoning: bool = Field(
        default=False, description="The model takes tools only at the effort none, so that is sent."
    )
    reasoning_tags: list[str] = Field(
        default=["think", "thought"], description="A reply that opens with one of these tags opens with reasoning."
    )
    replay_reasoning_tags: bool = Field(
        default=True, description="Reasoning that came in such tags is sent back in them."
    )
    bound_reasoning: bool | None = Field(
        default=None,
        description="Reasoning is sent back only if all before it is unchanged. Null means on the Anthropic API only.",
    )
    reasoning_placeholder: str | None = Field(
        default=None, description="Sent as the reasoning of an earlier answer that has none of this model's."
    )
    signature_placeholder: str | None = Field(
        default=None, description="Sent as Gemini's thought signature with earlier calls that have none of its own."
    )
    call_ids: Literal["plain", "nine", "kimi"] = Field(
        default="plain",
        description="How tool-call ids are sent: up to 40 letters, digits, _ and -; nine letters and digits; "
        "or as functions.name:number.",
    )
    omit_empty_content: bool = Field(
        default=False, description="An earlier answer that has only tool calls is sent without a content field."
    )
    answer_after_results: bool = Field(
        default=False, description="A user's message may not follow a tool's result, so a short answer is put between."
    )
    cache_markers: bool | None = Field(
        default=None, description="Whether to send cache_control markers. Null means on the Anthropic API only."
    )
    prompt_cache_key: bool = Field(default=False, description="Send a prompt_cache_key for each conversation.")
    key_header: str = Field(
        default="",
        pattern=r"^[A-Za-z0-9-]{0,64}$",
        description="The only header that carries the key, bare unless it is Authorization. Empty means the usual.",
    )
    most_image_tokens: int = Field(
        default=10_000, ge=1, description="The most tokens that one image may count as, which a budget reserves."
    )
    parse_text_calls: bool = Field(
        default=False, description="Run tool calls that the model writes as text, unless they stand in a code fence."
    )


def merged(fields: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    """A null takes a field out. An object of another `type` is replaced whole."""
    fields = dict(fields)
    for name, value in more.items():
        old = fields.pop(name, None)
        if isinstance(value, dict):
            alike = isinstance(old, dict) and value.get("type", old.get("type")) == old.get("type")
            fields[name] = merged(old if alike else {}, value)
        elif value is not None:
            fields[name] = value
    return fields
