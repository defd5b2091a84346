"""The workbench's built files, which the server keeps in memory."""

import asyncio

import pytest

from countersign.web.assets import with_kept_assets

BROWSER = {b"accept-encoding": b"gzip, deflate, br"}


class Files:
    """Stands where Django does, and numbers its answers."""

    def __init__(self, status=200, ends=True):
        self.status, self.ends, self.answers = status, ends, 0
        self._application = with_kept_assets(self._answer)

    async def _answer(self, scope, receive, send):
        self.answers += 1
        await send({"type": "http.response.start", "status": self.status, "headers": [(b"etag", b"1")]})
        await send({"type": "http.response.body", "body": b"answer ", "more_body": True})
        await send({"type": "http.response.body", "body": b"%d" % self.answers, "more_body": not self.ends})

    def get(self, path="/assets/a.js", method="GET", headers=BROWSER):
        sent = []

        async def send(message):
            sent.append(message)

        asyncio.run(self._application({"method": method, "path": path, "headers": headers.items()}, None, send))
        assert sent[0]["headers"] == [(b"etag", b"1")]
        return b"".join(message["body"] for message in sent[1:])


def test_each_file_is_read_once():
    files = Files()
    assert [files.get(f"/assets/{name}.js") for name in "abab"] == [b"answer 1", b"answer 2"] * 2


@pytest.mark.parametrize(
    "other",
    [
        {"path": "/api/me"},
        {"method": "HEAD"},
        {"headers": {}},
        {"headers": {b"accept-encoding": b"gzip;q=0"}},
        {"headers": {**BROWSER, b"range": b"bytes=0-1"}},
        {"headers": {**BROWSER, b"if-none-match": b"1"}},
    ],
)
def test_any_other_request_neither_gets_nor_leaves_a_kept_answer(other):
    files = Files()
    assert [files.get(**other), files.get(), files.get(**other)] == [b"answer 1", b"answer 2", b"answer 3"]


@pytest.mark.parametrize("fault", [{"status": 404}, {"ends": False}])
def test_a_refusal_or_half_a_file_is_not_kept(fault):
    files = Files(**fault)
    assert [files.get(), files.get()] == [b"answer 1", b"answer 2"]
