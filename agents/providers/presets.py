"""What is known of each vendor's endpoint."""

from dataclasses import dataclass, field

from agents.providers.quirks import Quirks


@dataclass(frozen=True)
class Preset:
    id: str
    label: str
    api: str
    base_url: str
    needs_key: bool = True
    prices_under: str = ""  # the vendor's id in genai-prices
    quirks: Quirks = field(default_factory=Quirks)


PRESETS = {
    preset.id: preset
    for preset in (
        Preset("openai", "OpenAI", "openai-responses", "https://api.openai.com/v1", prices_under="openai"),
        Preset("llama-cpp", "llama.cpp", "openai-chat", "http://localhost:8080/v1", needs_key=False),
    )
}


def quirks_for(preset_id: str, base_url: str, model: str) -> Quirks:
    """With no preset named, the one whose host this is."""
    return PRESETS[preset_id].quirks if preset_id in PRESETS else Quirks()
