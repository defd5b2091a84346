"""What is known of each vendor's endpoint, and of each family of models wherever it is served."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatch

import httpx2

from agents.providers import efforts
from agents.providers.efforts import THINKING_OFF, THINKING_ON
from agents.providers.quirks import Quirks

CHAT, RESPONSES, ANTHROPIC = "openai-chat", "openai-responses", "anthropic"
NO_REASONING = "(not kept)"
NO_SIGNATURE = "skip_thought_signature_validator"

ByModel = dict[str, Quirks]  # by a pattern that is searched for in the model's name. Later ones win.


@dataclass(frozen=True)
class Preset:
    id: str
    label: str
    api: str
    base_url: str  # empty where each customer has their own
    needs_key: bool = True
    prices_under: str = ""  # the vendor's id in genai-prices
    quirks: Quirks = field(default_factory=Quirks)
    hosts: tuple[str, ...] = ()  # by which it is known when no preset is named
    by_model: ByModel = field(default_factory=dict)
    other_apis: tuple[str, ...] = ()  # on which the same quirks hold


_OPENAI_REASONERS = r"(^|/)(o\d|gpt-[5-9])"
_NEVER_OFF, _MINIMAL, _XHIGH = r"(^|/)(o\d|gpt-5.*-(codex|pro))", r"gpt-5(-|$)", r"gpt-(5\.[2-9]|[6-9])"
_DEAR_IMAGES = {"gpt-4o-mini": Quirks(most_image_tokens=50_000)}  # it counts 33 times what gpt-4o does
_FAMILIES: dict[str, ByModel] = {
    CHAT: {
        _OPENAI_REASONERS: Quirks(output_cap_field="max_completion_tokens"),
        **_DEAR_IMAGES,
        "claude": Quirks(cache_markers=True, bound_reasoning=True),
        "gemini": Quirks(signature_placeholder=NO_SIGNATURE),
        "deepseek|kimi": Quirks(reasoning_placeholder=NO_REASONING),
        "kimi-k2": Quirks(call_ids="kimi"),
        "(mi[sx]|magis|minis|codes|devs)tral": Quirks(call_ids="nine", answer_after_results=True),
    },
    RESPONSES: {
        **_DEAR_IMAGES,
        _OPENAI_REASONERS: Quirks(
            extra_body={"reasoning": {"summary": "auto"}, "include": ["reasoning.encrypted_content"]}
        ),
        _MINIMAL: Quirks(efforts=efforts.responses(none="minimal")),
        _XHIGH: Quirks(efforts=efforts.responses(max="xhigh")),
        _NEVER_OFF: Quirks(efforts=efforts.responses(none="low")),
    },
    ANTHROPIC: {
        "deepseek|kimi": Quirks(reasoning_placeholder=NO_REASONING, bound_reasoning=False),
        r"claude-[a-z]+-[4-9]": Quirks(default_output_cap=32000),
        r"claude-[a-z]+-4[-.][6-9]": Quirks(efforts=efforts.adaptive()),
        r"claude-[a-z]+-[5-9]": Quirks(extra_body=efforts.THINKING_SHOWN, efforts=efforts.adaptive(none="low")),
        r"claude-((opus|sonnet)-5|haiku-5-5)$": Quirks(efforts=efforts.adaptive()),
    },
}
_OPENAI_CHAT_MODELS = {
    _MINIMAL: Quirks(efforts=efforts.chat(none="minimal")),
    _XHIGH: Quirks(efforts=efforts.chat(max="xhigh")),
    _NEVER_OFF: Quirks(efforts=efforts.chat(none="low")),
    r"gpt-(5\.[4-9]|[6-9])": Quirks(tools_stop_reasoning=True),
}
_AZURE_HOSTS = ("*.openai.azure.com", "*.cognitiveservices.azure.com", "*.services.ai.azure.com")
_GLM_ON = {"thinking": {"type": "enabled", "clear_thinking": False}}

_ALL = (
    Preset(
        *("openai", "OpenAI", RESPONSES, "https://api.openai.com/v1"),
        prices_under="openai",
        hosts=("api.openai.com", "*.api.openai.com"),
        quirks=Quirks(prompt_cache_key=True),
    ),
    Preset(
        *("openai-chat", "OpenAI (Chat Completions)", CHAT, "https://api.openai.com/v1"),
        prices_under="openai",
        hosts=("api.openai.com", "*.api.openai.com"),
        quirks=Quirks(output_cap_field="max_completion_tokens", prompt_cache_key=True),
        by_model=_OPENAI_CHAT_MODELS,
    ),
    Preset(
        *("azure-openai", "Azure OpenAI", RESPONSES, ""),
        prices_under="azure",
        hosts=_AZURE_HOSTS,
        quirks=Quirks(key_header="api-key", prompt_cache_key=True),
    ),
    Preset(
        *("azure-openai-chat", "Azure OpenAI (Chat Completions)", CHAT, ""),
        prices_under="azure",
        hosts=_AZURE_HOSTS,
        quirks=Quirks(key_header="api-key", output_cap_field="max_completion_tokens"),
        by_model=_OPENAI_CHAT_MODELS,
    ),
    Preset(
        *("anthropic", "Anthropic", ANTHROPIC, "https://api.anthropic.com"),
        prices_under="anthropic",
        hosts=("api.anthropic.com",),
        quirks=Quirks(key_header="Authorization"),
    ),
    Preset(
        *("gemini", "Gemini", CHAT, "https://generativelanguage.googleapis.com/v1beta/openai"),
        prices_under="google",
        hosts=("generativelanguage.googleapis.com",),
        quirks=Quirks(
            signature_placeholder=NO_SIGNATURE, replay_reasoning_tags=False, efforts=efforts.chat(none="low")
        ),
        by_model={
            r"2\.5-flash": Quirks(efforts=efforts.chat()),
            r"gemini-[3-9]": Quirks(extra_body=efforts.gemini(include_thoughts=True), efforts=efforts.GEMINI),
        },
    ),
    Preset(
        *("deepseek", "DeepSeek", CHAT, "https://api.deepseek.com"),
        prices_under="deepseek",
        hosts=("api.deepseek.com",),
        quirks=Quirks(reasoning_placeholder=NO_REASONING, efforts=efforts.chat(THINKING_OFF, medium="high", max="max")),
    ),
    Preset(
        *("kimi", "Kimi", CHAT, "https://api.moonshot.ai/v1"),
        prices_under="moonshotai",
        hosts=("api.moonshot.ai", "api.moonshot.cn", "api.kimi.com"),
        quirks=Quirks(
            output_cap_field="max_completion_tokens",
            reasoning_placeholder=NO_REASONING,
            prompt_cache_key=True,
            omit_empty_content=True,
            efforts=efforts.chat("low", medium="high", max="max"),
        ),
        by_model={
            "k2|moonshot-v1": Quirks(efforts={}),
            r"k2\.[56]": Quirks(efforts=efforts.switch(THINKING_OFF, THINKING_ON)),
        },
    ),
    Preset(
        *("glm", "GLM", CHAT, "https://api.z.ai/api/paas/v4"),
        prices_under="zai",
        hosts=("api.z.ai", "open.bigmodel.cn"),
        quirks=Quirks(
            extra_body={**_GLM_ON, "tool_stream": True, "stream_options": None},
            efforts=efforts.switch(THINKING_OFF, _GLM_ON),
        ),
        by_model={
            r"glm-5\.2": Quirks(efforts=efforts.chat(THINKING_OFF, "high", "high", max="max")),
            r"glm-(5\.[3-9]|[6-9])": Quirks(efforts=efforts.chat("low", medium="high", max="max")),
        },
    ),
    Preset(
        *("qwen", "Qwen", CHAT, "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        hosts=("dashscope*.aliyuncs.com", "*.maas.aliyuncs.com"),
        quirks=Quirks(extra_body={"parallel_tool_calls": True}, efforts=efforts.QWEN),
    ),
    Preset(
        *("openrouter", "OpenRouter", CHAT, "https://openrouter.ai/api/v1"),
        prices_under="openrouter",
        hosts=("openrouter.ai",),
        quirks=Quirks(output_cap_field="max_tokens", efforts=efforts.OPENROUTER),
    ),
    Preset(
        *("mistral", "Mistral", CHAT, "https://api.mistral.ai/v1"),
        prices_under="mistral",
        hosts=("*.mistral.ai",),
        quirks=Quirks(
            extra_body={"stream_options": None},
            efforts=efforts.chat(low="high", medium="high"),
            reasoning_placeholder=None,
            call_ids="nine",
            answer_after_results=True,
            prompt_cache_key=True,
        ),
    ),
    Preset("vllm", "vLLM", CHAT, "http://localhost:8000/v1", False, quirks=Quirks(efforts=efforts.TEMPLATE)),
    Preset("ollama", "Ollama", CHAT, "http://localhost:11434/v1", False, quirks=Quirks(output_cap_field="max_tokens")),
    Preset(
        *("llama-cpp", "llama.cpp", CHAT, "http://localhost:8080/v1", False),
        quirks=Quirks(efforts=efforts.TEMPLATE),
        other_apis=(RESPONSES, ANTHROPIC),
    ),
    Preset("gateway", "LiteLLM or another gateway", CHAT, "", needs_key=False),
)
PRESETS = {preset.id: preset for preset in _ALL}


def preset_at(base_url: str, api: str = "") -> Preset | None:
    """The one whose host this is, for that API if there are several."""
    host = httpx2.URL(base_url).raw_host.decode()
    found = [preset for preset in _ALL if any(fnmatch(host, pattern) for pattern in preset.hosts)]
    return min(found, key=lambda preset: preset.api != api, default=None)


def quirks_for(preset_id: str, base_url: str, model: str, api: str = "") -> Quirks:
    """The model's family's, then the preset's. With no preset named, or one for another API, the host decides."""
    preset = PRESETS.get(preset_id)
    if not preset or (api and api not in (preset.api, *preset.other_apis)):
        preset = preset_at(base_url, api)
    api = api or (preset.api if preset else CHAT)
    layers = _matching(_FAMILIES.get(api, {}), model)
    if preset and api in (preset.api, *preset.other_apis):
        layers += [preset.quirks, *_matching(preset.by_model, model)]
    elif preset and api != ANTHROPIC:
        layers.append(Quirks(key_header=preset.quirks.key_header))
    return Quirks(**{name: value for layer in layers for name, value in layer.model_dump(exclude_unset=True).items()})


def _matching(by_model: ByModel, model: str) -> list[Quirks]:
    return [quirks for pattern, quirks in by_model.items() if re.search(pattern, model.lower())]
