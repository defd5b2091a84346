"""What exports call their columns: those of OpenAI, Anthropic, OpenRouter, LiteLLM and DeepSeek, and plain words."""

import re
import unicodedata
from collections.abc import Sequence

Mapping = dict[str, list[int]]  # for each role, the places of its columns, from 0

UNCACHED = (
    *("input_uncached_tokens", "uncached_input_tokens", "usage_input_tokens_no_cache"),
    *("input_cache_miss_tokens", "prompt_cache_miss_tokens"),
)
WITH_CACHED = ("prompt_tokens", "tokens_prompt", "total_input_tokens")

# The best name first. Columns whose names are joined by a plus are added up.
NAMES = {
    "time": (
        *("start_time_iso", "start_time", "starttime", "created_at", "timestamp", "usage_date_utc", "utc_date"),
        *("datetime", "date", "day", "time", "created", "usage_date", "日期", "时间"),
    ),
    "model": ("model", "model_version", "model_permaslug", "model_name", "model_id", "line_item", "模型", "模型名称"),
    "input_tokens": (*UNCACHED, *WITH_CACHED, "input_tokens", "input", "输入_tokens", "输入tokens", "输入"),
    "cache_read_tokens": (
        *("cache_read_tokens", "input_cached_tokens", "usage_input_tokens_cache_read", "tokens_cached", "cache_read"),
        *("cache_read_input_tokens", "input_cache_hit_tokens", "prompt_cache_hit_tokens", "cached_tokens", "缓存命中"),
    ),
    "cache_write_tokens": (
        *("cache_write_tokens", "cache_creation_input_tokens", "cache_creation_tokens", "cache_write", "缓存写入"),
        "usage_input_tokens_cache_write_5m+usage_input_tokens_cache_write_1h",
    ),
    "output_tokens": (
        *("output_tokens", "completion_tokens", "tokens_completion", "usage_output_tokens", "output"),
        *("输出_tokens", "输出tokens", "输出"),
    ),
    "calls": ("num_model_requests", "successful_requests", "requests", "request_count", "calls", "请求数", "调用次数"),
    "cost": ("cost", "cost_usd", "cost_total", "total_cost", "spend", "amount_value", "amount", "费用", "金额"),
    "currency": ("currency", "amount_currency", "币种", "货币"),
    "call_id": ("generation_id", "request_id"),  # then each row is one call
    # DeepSeek gives each count a row: `kind` holds a name from above, and `quantity` the count.
    "kind": (),
    "quantity": (),
}
COUNTS = ("calls", "input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
FIGURES = (*COUNTS, "cost")
ROLE_OF = {part: role for role, names in NAMES.items() for name in names for part in name.split("+")}


def plain(header: str) -> str:
    """Without case, punctuation or a unit in brackets: `Total Cost ($)` is `total_cost`."""
    header = re.sub(r"\([^()]*\)$", "", unicodedata.normalize("NFKC", header))
    return "_".join(re.findall(r"[^\W_]+", header.lower()))


def guess_mapping(headers: Sequence[str]) -> Mapping:
    names, mapping = list(map(plain, headers)), Mapping()
    if {"type", "price", "amount"} <= set(names):
        mapping = {"kind": [names.index("type")], "quantity": [names.index("amount")]}
        names[names.index("amount")] = ""
    for role, choices in NAMES.items():
        found = ([names.index(part) for part in choice.split("+") if part in names] for choice in choices)
        if places := next(filter(None, found), None):
            mapping[role] = places
    return mapping
