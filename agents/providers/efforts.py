"""Each vendor's way to say how hard a model should think."""

from collections.abc import Callable
from typing import Any, get_args

from agents.providers.quirks import Effort, Efforts


def _ladder(fields: Callable[[Any], dict[str, Any]], *rungs: Any) -> Efforts:
    """Takes a rung for each effort, from none to max. A dict stands as it is."""
    return {
        effort: rung if isinstance(rung, dict) else fields(rung)
        for effort, rung in zip(get_args(Effort), rungs, strict=True)
    }


def chat(
    none: Any = "none", low: Any = "low", medium: Any = "medium", high: Any = "high", max: Any = "high"
) -> Efforts:
    return _ladder(lambda level: {"reasoning_effort": level}, none, low, medium, high, max)


def responses(none: str = "none", max: str = "high") -> Efforts:
    return _ladder(
        lambda level: {"reasoning": {"effort": level, "summary": "auto"}}, none, "low", "medium", "high", max
    )


THINKING_OFF = {"thinking": {"type": "disabled"}}
THINKING_ON = {"thinking": {"type": "enabled"}}
THINKING_SHOWN = {"thinking": {"type": "adaptive", "display": "summarized"}}


def adaptive(none: Any = THINKING_OFF) -> Efforts:
    return _ladder(
        lambda level: {**THINKING_SHOWN, "output_config": {"effort": level}}, none, "low", "medium", "high", "max"
    )


def switch(off: dict[str, Any], on: dict[str, Any]) -> Efforts:
    return chat(off, on, on, on, on)


def gemini(**thinking: Any) -> dict[str, Any]:
    """The only way to see its thoughts, which it refuses together with reasoning_effort."""
    return {"extra_body": {"google": {"thinking_config": thinking}}}


BUDGETS = _ladder(
    lambda tokens: {"thinking": {"type": "enabled", "budget_tokens": tokens}}, THINKING_OFF, 2048, 8192, 16384, 24576
)
QWEN = _ladder(
    lambda tokens: {"enable_thinking": True, "thinking_budget": tokens},
    *({"enable_thinking": False}, 2048, 8192, 24576, {"enable_thinking": True}),
)
GEMINI = _ladder(lambda level: gemini(thinking_level=level), "low", "low", "medium", "high", "high")
OPENROUTER = _ladder(lambda level: {"reasoning": {"effort": level}}, "none", "low", "medium", "high", "xhigh")
# Each template reads those of these that it knows.
TEMPLATE = _ladder(
    lambda level: {"chat_template_kwargs": {"enable_thinking": True, "thinking": True, "reasoning_effort": level}},
    *({"chat_template_kwargs": {"enable_thinking": False, "thinking": False}}, "low", "medium", "high", "high"),
)
