"""The conventions that every route keeps."""

import re

import pytest

from tests.support.api import Client


@pytest.mark.parametrize(
    ("content", "status", "code", "named"),
    [
        (b'{"name": ', 400, "malformed_json", "line 1 column 10"),
        (b"\xff\xff", 400, "malformed_json", "not valid JSON"),
        (b"[" * 100_000, 400, "malformed_json", "not valid JSON"),
        (b"[]", 400, "invalid_input", "Expected a dictionary"),
        (b"null", 400, "invalid_input", "body"),
        (b"{}", 400, "invalid_input", "name: This field is required."),
        (b'{"name": "%b"}' % (b"x" * 11 * 2**20), 413, "body_too_large", "10 MiB"),
        ([b"x" * 2**20] * 11, 413, "body_too_large", "10 MiB"),
    ],
    ids=["cut", "not text", "deep", "list", "null", "empty", "large", "large in chunks"],
)
def test_a_bad_body_gets_a_problem_that_names_the_cause(owner, content, status, code, named):
    response = owner.send("POST", "/api/tokens", content=content, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert (response.json()["status"], response.json()["code"]) == (status, code)
    assert named in response.json()["detail"]


@pytest.mark.parametrize("content", [[b'{"name":', b' "ci"}'], b'\xef\xbb\xbf{"name": "ci"}'], ids=["chunks", "BOM"])
def test_an_ordinary_body_is_read_however_it_is_sent(owner, content):
    response = owner.send("POST", "/api/tokens", content=content, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["name"]) == (201, "ci")


@pytest.mark.parametrize(
    ("method", "path", "options", "status"),
    [
        ("GET", "/api/nothing", {}, 404),
        ("GET", "/api/tokens/", {}, 404),
        ("PUT", "/api/tokens", {}, 405),
        ("POST", "/api/tokens", {"data": {"name": "ci"}}, 415),
        ("GET", "/api/tokens", {"headers": {"Authorization": "Bearer wrong"}}, 401),
    ],
)
def test_every_other_error_is_a_problem_too(owner, method, path, options, status):
    response = owner.send(method, path, **options)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json")
    assert re.fullmatch("[a-z_]+", response.json()["code"])


def test_a_bug_is_a_bare_500(owner, monkeypatch):
    monkeypatch.setattr("tenants.api.tokens.create_token", lambda *_, **__: 1 / 0)
    problem = owner.post("/api/tokens", {"name": "ci"}, expect=500)
    assert problem["code"] == "internal_error"
    assert "division" not in str(problem)


def test_a_list_comes_in_pages(owner):
    made = [owner.post("/api/teams", {"name": f"team {number}"})["id"] for number in range(5)]
    assert set(owner.get("/api/teams", limit=2)) == {"results", "next"}
    assert [team["id"] for team in owner.list("/api/teams", limit=2)] == made


def test_health_and_the_schema_need_no_token_and_each_list_there_has_a_next(server):
    anyone = Client(server)
    assert anyone.get("/health") == anyone.get("/health/ready") == {"status": "ok"}
    schema = anyone.get("/api/schema")
    assert "post" in schema["paths"]["/api/agent/sessions/{id}/steer"]
    shapes = {name: shape.get("properties", {}) for name, shape in schema["components"]["schemas"].items()}
    lists = [name for name, fields in shapes.items() if fields.get("results", {}).get("type") == "array"]
    assert lists == [name for name in lists if "next" in shapes[name]] != []


@pytest.mark.parametrize("path", ["/", "/sessions/any", "/api/docs"])
def test_pages_load_everything_from_this_server(server, path):
    anyone = Client(server)
    page = anyone.send("GET", path)
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assets = [url for url in re.findall(r'(?:src|href)="([^"]+)"', page.text) if not url.startswith("data:")]
    assert assets
    for url in assets:
        assert re.match("/[a-z]", url)
        assert anyone.send("GET", url).status_code == 200


@pytest.mark.parametrize("path", ["/", "/api/docs"])
def test_inline_styles_need_a_nonce_that_is_new_in_each_response(server, path):
    nonces = set()
    for page in (Client(server).send("GET", path) for _ in range(2)):
        policy = page.headers["Content-Security-Policy"]
        (nonce,) = set(re.findall(r' nonce="([^"]+)"', page.text))
        assert f"style-src 'self' 'nonce-{nonce}';" in policy
        assert "unsafe" not in policy
        nonces.add(nonce)
    assert len(nonces) == 2


def test_a_fields_error_is_in_the_callers_language_and_has_a_code(owner):
    def refusal(language):
        body, headers = {"name": "x" * 101, "expires_at": "2001-01-01T00:00:00Z"}, {"Accept-Language": language}
        return owner.send("POST", "/api/tokens", body, headers=headers).json()

    assert "100 个字符" in refusal("zh-CN")["errors"]["name"][0]
    assert refusal("de")["errors"]["name"] == ["Ensure this field has no more than 100 characters."]
    assert refusal("zh-CN")["error_codes"] == {"name": ["max_length"], "expires_at": ["invalid_expiry"]}
