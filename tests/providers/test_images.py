import base64
import json

import pytest
from anthropic.types import ImageBlockParam
from openai.types.chat import ChatCompletionContentPartImageParam
from openai.types.responses import ResponseInputImageParam
from pydantic import TypeAdapter

from agents.engine.messages import Answer, Attached, Image, Text
from agents.providers.images import is_known_to_see
from agents.providers.listing import _read
from agents.providers.opening import open_provider
from agents.providers.presets import ANTHROPIC, CHAT, RESPONSES
from agents.providers.quirks import Quirks
from tests.providers.talking import READ, TOOLS, Talk, connect, every_api
from tests.support.model import error

FORMS = {CHAT: ChatCompletionContentPartImageParam, RESPONSES: ResponseInputImageParam, ANTHROPIC: ImageBlockParam}


def showing(*ids):
    return Text("user", "Look.", tuple(Attached(id, f"{id}.png", "An image.", Image("image/png", 9, 9)) for id in ids))


def load(id):
    return None if id == "erased" else f"<{id}>".encode() * 30_000


def seeing(model, api, history, **quirks):
    talk = Talk(model, api, history=history)
    talk.provider = open_provider(connect(model.url, api, load_image=load, quirks=Quirks(**quirks)), TOOLS)
    return talk


def sent(model, ids):
    return [id for id in ids if base64.b64encode(f"<{id}>".encode() * 30) in model.bodies[-1]]


@every_api
def test_an_image_has_the_form_of_the_vendors_own_types(model, api):
    talk = seeing(model, api, [showing("a", "erased")], cache_markers=True)
    assert 10_000 < talk.provider.size(talk.history) < 12_000
    talk.ask(READ)
    picture, text = (talk.sent.get("messages") or talk.sent["input"])[-1]["content"]
    assert TypeAdapter(FORMS[api]).validate_python(picture) == picture
    assert sent(model, "a") == ["a"]
    assert text["text"].count("not shown") == 1
    assert talk.call.warnings["images_not_sent"].endswith("erased.png.")


@every_api
def test_the_oldest_images_go_ten_at_once_and_a_reload_sends_the_same(model, api):
    ids = [f"{number:02}" for number in range(22)]
    talk = seeing(model, api, [showing(*ids[:10]), Answer("Seen."), showing(*ids[10:20])])
    talk.ask(READ)
    assert sent(model, ids) == ids[:20]
    assert not talk.call.warnings
    for id in ids[20:]:
        talk.history.append(showing(id))
        again = seeing(model, api, talk.history)
        talk.ask(READ)
        assert sent(model, ids) == ids[10 : ids.index(id) + 1]
    again.ask(READ)
    assert json.loads(model.bodies[-1]) == json.loads(model.bodies[-2])


@pytest.mark.parametrize(
    ("status", "said", "goes_blind"),
    [
        (404, "No endpoints found that support image input", True),
        (400, "this model does not support image input", True),
        (503, "The provisioned capacity is used up.", False),
    ],
)
def test_a_model_that_refuses_images_is_asked_again_without(model, status, said, goes_blind):
    talk = seeing(model, CHAT, [showing("a")])
    assert talk.fail(error(status, said)).retry
    talk.ask(READ)
    assert (not sent(model, "a"), "images_not_sent" in talk.call.warnings) == (goes_blind, goes_blind)


def test_sight_is_known_from_a_name_or_a_listing():
    assert all(map(is_known_to_see, ("claude-sonnet-4-5", "openai/gpt-5", "o3", "Qwen2.5-VL-7B", "glm-4.5v")))
    assert not any(map(is_known_to_see, ("deepseek-chat", "o3-mini", "gpt-oss-20b", "gemini-embedding-001", "glm-4.6")))
    rows = [
        {"architecture": {"input_modalities": ["text"]}},
        {"capabilities": {"image_input": {"supported": True}}},
        {},
    ]
    assert [_read({"id": "m", **row}).sees_images for row in rows] == [False, True, None]
