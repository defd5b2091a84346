"""Presets, an endpoint's list, and the prices that are filled in."""

import json
from dataclasses import replace
from decimal import Decimal

from genai_prices import Usage, calc_price
from genai_prices.data import providers

from agents.endpoints.facts import look_up
from agents.providers.presets import PRESETS
from tests.support.model import KEY, error


def test_a_preset_and_a_name_are_enough_and_saving_calls_nothing(owner, model, monkeypatch):
    monkeypatch.setitem(PRESETS, "openai-chat", replace(PRESETS["openai-chat"], base_url=model.url))
    assert [each["id"] for each in owner.list("/api/model-setup/presets")] == list(PRESETS)
    saved = owner.post("/api/models", {"preset": "openai-chat", "model": "gpt-4o"})
    assert (saved["name"], saved["api"], saved["base_url"]) == ("gpt-4o", "openai-chat", model.url)
    assert (saved["prices"]["input"], saved["prices"]["output"], saved["context_window"]) == ("2.5", "10", 128_000)
    for fields in ({"model": "unheard-of"}, {"model": "gpt-4o", "name": "unpriced", "prices": None}):
        assert owner.post("/api/models", {"preset": "openai-chat", **fields})["prices"] is None
    assert list(owner.post("/api/models", {"preset": "gateway", "model": "m"}, expect=400)["errors"]) == ["base_url"]
    assert (model.bodies, owner.audit(type="model:list")) == ([], [])


def test_the_endpoints_own_facts_come_before_the_bundled_ones(owner, model, draft):
    model.models = [
        {"id": "gpt-4o", "max_model_len": 9000},
        {"id": "gpt-4o-mini", "pricing": {"prompt": "0.000007", "completion": "0"}},
        {"id": "unheard-of"},
    ]

    def offered(**fields):
        results = owner.post("/api/model-setup/available", draft | fields)["results"]
        return [(each["context_window"], each["prices_from"], (each["prices"] or {}).get("input")) for each in results]

    assert offered(preset="openai-chat") == [(9000, "bundled", "2.5"), (128_000, "endpoint", "7"), (None, None, None)]
    assert offered(preset="vllm")[0] == (9000, None, None)  # a vendor's prices say nothing of one's own rack
    assert owner.get("/api/model-setup/facts", preset="openai", model="gpt-4o")["prices"]["cache_read"] == "1.25"


def test_a_saved_model_lists_with_the_first_stored_key_that_works(owner, model):
    id = owner.add_model(model, api_key="revoked", api_keys=[KEY])
    assert [each["id"] for each in owner.post(f"/api/models/{id}/available")["results"]] == ["scripted"]
    assert [each["detail"]["model_id"] for each in owner.audit(type="model:list")] == [id]


def test_a_list_that_fails_says_why(owner, model, draft):
    model.listings.append(error(404))
    for fields, code in [
        ({}, "model_list_missing"),
        ({"base_url": model.url.removesuffix("/v1")}, "model_url_incomplete"),
        ({"api_key": "not-the-right-one"}, "model_auth_failed"),
    ]:
        refusal = owner.post("/api/model-setup/available", draft | fields, expect=502)
        assert (refusal["code"], "not-the-right-one" in json.dumps(refusal)) == (code, False)


def test_bundled_prices_agree_with_their_librarys_own_sums():
    compared = set()
    for preset in (each for each in PRESETS.values() if each.prices_under):
        [vendor] = (each for each in providers if each.id == preset.prices_under)
        for known in vendor.models[:40]:
            facts = look_up(preset.id, "", known.id)
            if facts.prices and not facts.cheaper_off_peak:
                theirs = calc_price(Usage(input_tokens=1000, output_tokens=100), known.id, provider_id=vendor.id)
                ours = (1000 * Decimal(facts.prices["input"]) + 100 * Decimal(facts.prices["output"])).scaleb(-6)
                assert abs(ours - theirs.input_price - theirs.output_price) < 1e-9, known.id
                compared.add(vendor.id)
    assert len(compared) > 5
