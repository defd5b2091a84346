import pytest

from agents.engine.messages import Usage
from agents.providers.base import ModelError
from agents.providers.embedding import embed
from agents.providers.listing import Listed, list_models
from agents.providers.presets import ANTHROPIC, CHAT, RESPONSES
from agents.providers.sdk import url_of
from tests.providers.talking import connect, wait_for
from tests.support.model import KEY, Reply, error, vector_of, whole


@pytest.mark.parametrize("api", [CHAT, RESPONSES, ANTHROPIC])
def test_every_page_of_models_is_listed(model, api):
    model.models, model.page_size = [{"id": f"m{number}"} for number in range(5)], 2
    assert wait_for(list_models(connect(model.url, api), KEY)) == [Listed(f"m{number}") for number in range(5)]


def test_windows_and_prices_are_read_in_each_vendors_words(model):
    pricing = {"prompt": "0.000003", "completion": "0.000015", "input_cache_read": "0.0000003"}
    model.models = [
        {"id": "router", "context_length": 9000, "top_provider": {"max_completion_tokens": 800}, "pricing": pricing},
        {"id": "auto", "pricing": {"prompt": "-1", "completion": "NaN"}},
        {"id": "vllm", "max_model_len": 4096},
        {"id": "llama", "meta": {"n_ctx_train": 32768, "n_ctx": 2048}},
        {"id": "claude", "max_input_tokens": 200000, "max_tokens": 64000},
        {"id": "models/gemini", "owned_by": "google", "context_length": "many"},
        {"id": None},
    ]
    assert wait_for(list_models(connect(model.url), KEY)) == [
        Listed("router", 9000, 800, {"input": "3", "output": "15", "cache_read": "0.3"}),
        Listed("auto"),
        Listed("vllm", 4096),
        Listed("llama", 2048),
        Listed("claude", 200000, 64000),
        Listed("gemini"),
    ]


@pytest.mark.parametrize("api", [CHAT, ANTHROPIC])
@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (error(401), "model_auth_failed"),
        (error(429), "model_rate_limited"),
        (Reply([], 302, {"Location": "/v1/models"}), "model_not_found"),
        (Reply([b"<html>"]), "model_bad_reply"),
        (whole({"status": "ok"}), "model_bad_reply"),
    ],
)
def test_a_failed_listing_names_its_cause(model, api, reply, code):
    model.listings.append(reply)
    with pytest.raises(ModelError) as failure:
        wait_for(list_models(connect(model.url, api), KEY))
    assert failure.value.code == code


def test_texts_are_embedded_with_their_usage(model):
    embedded = wait_for(embed(connect(model.url), KEY, ["the first", "", "第三"]))
    assert embedded.vectors == [vector_of("the first"), vector_of(""), vector_of("第三")]
    assert (embedded.usage, embedded.estimated) == (Usage(5), False)


def test_vectors_are_put_in_order_and_missing_usage_is_estimated(model):
    model.embeddings.append(whole({"data": [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]}))
    embedded = wait_for(embed(connect(model.url), KEY, ["a" * 40, "b"]))
    assert (embedded.vectors, embedded.usage, embedded.estimated) == ([[1], [2]], Usage(12), True)


@pytest.mark.parametrize("vectors", [[[1]], [[1], [1, 2]], [[], []], [[1], [None]], [[1], [float("nan")]]])
def test_vectors_that_cannot_be_used_are_refused(model, vectors):
    model.embeddings.append(whole({"data": [{"embedding": vector} for vector in vectors]}))
    with pytest.raises(ModelError) as failure:
        wait_for(embed(connect(model.url), KEY, ["a", "b"]))
    assert failure.value.code == "model_bad_reply"


@pytest.mark.parametrize("escape", ["%2F", "%3F", "%23", "%25"])
def test_an_escape_in_the_base_url_is_sent_as_it_is(escape):
    url = url_of(connect(f"http://gateway.invalid/a{escape}b/v1/models?api-version=1"), "/embeddings")
    assert str(url) == f"http://gateway.invalid/a{escape}b/v1/embeddings?api-version=1"
