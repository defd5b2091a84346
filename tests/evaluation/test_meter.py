"""What the meter passes on. Pi's shell can read its token, and so can send requests of its own."""

from contextlib import closing

import httpx2
import pytest

from countersign.evaluation.meter import Meter
from countersign.evaluation.model import Model
from countersign.evaluation.purse import Purse
from tests.support.model import KEY


@pytest.mark.parametrize("extra", [{"tools": [{"type": "web_search"}]}, {"web_search_options": {}}, {"n": 50}])
def test_a_request_for_the_vendors_own_tools_or_for_many_replies_is_refused(shop, model, extra):
    fields = {"model": "scripted", "api": "openai-chat", "base_url": model.url, "max_output_tokens": 8192}
    named = Model.of({**fields, "api_key": KEY})
    body = {"model": "scripted", "stream": True, "messages": [{"role": "user", "content": "Hello."}], **extra}
    with closing(Meter(named, Purse(shop.folder / "spent", None))) as meter, meter.tab(5) as tab:
        url = f"http://127.0.0.1:{meter.port}/v1/chat/completions"
        answer = httpx2.post(url, json=body, headers={"x-api-key": tab.token}, trust_env=False)
    assert (answer.status_code, len(model.bodies)) == (400, 0)
