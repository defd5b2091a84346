"""What is known of a vendor's model, from the list that comes with genai-prices. Nothing is fetched."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from typing import Literal

from django.utils import timezone

from agents.providers.images import is_known_to_see
from agents.providers.presets import PRESETS, preset_at

_KINDS = ("input", "output", "cache_read", "cache_write")


@dataclass(frozen=True)
class Facts:
    id: str
    context_window: int | None = None
    max_output_tokens: int | None = None
    prices: dict[str, str] | None = None
    prices_from: Literal["endpoint", "bundled"] | None = None
    dearer_above: int | None = None  # a longer prompt than this costs more than `prices` say
    cheaper_off_peak: bool = False
    sees_images: bool = False


def look_up(preset_id: str, base_url: str, model: str) -> Facts:
    return replace(_listed(preset_id, base_url, model), sees_images=is_known_to_see(model))


def _listed(preset_id: str, base_url: str, model: str) -> Facts:
    """A model has one set of prices here. So it takes the first tier's, at the dearest time of today."""
    preset = PRESETS.get(preset_id) or preset_at(base_url)
    if not (vendor := preset and preset.prices_under):
        return Facts(model)
    from genai_prices.data import providers  # noqa: PLC0415 - slow to load
    from genai_prices.types import TieredPrices  # noqa: PLC0415

    provider = next((each for each in providers if each.id == vendor), None)
    if not (known := provider and provider.find_model(model.removeprefix("models/"), all_providers=providers)):
        return Facts(model)
    midnight = timezone.now().replace(hour=0, minute=0)
    day, tiers = [], []
    for half_hours in range(48):
        listed, prices = known.get_prices(midnight + timedelta(minutes=30 * half_hours)), {"output": Decimal()}
        for kind in _KINDS:
            if isinstance(price := getattr(listed, f"{kind}_mtok"), TieredPrices):
                tiers += [tier.start for tier in price.tiers]
                prices[kind] = price.base
            elif price is not None:
                prices[kind] = price
        day.append(prices)
    dearest = max(day, key=lambda prices: sum(prices.values()))
    if "input" not in dearest:  # it is priced by something else than tokens, or not at all
        return Facts(model, known.context_window)
    return Facts(
        model,
        known.context_window,
        prices={kind: plain(price) for kind, price in dearest.items()},
        prices_from="bundled",
        dearer_above=min(tiers, default=None),
        cheaper_off_peak=any(prices != dearest for prices in day),
    )


def plain(price: Decimal) -> str:
    """With no more places than a saved price may have."""
    return f"{round(price, 9).normalize():f}"
