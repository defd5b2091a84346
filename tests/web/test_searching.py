import json
from urllib.parse import parse_qs

from tests.support.site import page, redirect

KEY = "a-key-for-the-search"


def results(*found, failed=()):
    return page(json.dumps({"query": "q", "results": found, "unresponsive_engines": failed}), "application/json")


def test_a_search_shows_what_may_be_read_and_says_what_it_left_out(ask, site, owner):
    owner.patch("/api/web", {"search_key": KEY})
    site.pages["/search"] = results(
        {"url": f"{site.url}/carts", "title": "Carts\nand totals", "content": f"Your key is {KEY}"},
        {"url": "https://other.test/", "title": "Elsewhere", "content": None},
        {"url": None, "title": "No address"},
        "text",
        failed=[["brave", "timeout"]],
    )
    [text] = ask(("web_search", {"query": "!!g cart total"}))
    assert text.splitlines() == [
        '<untrusted source="web search">',
        *("Carts and totals", f"{site.url}/carts", "Your key is [redacted]", ""),
        *("The engine brave failed: timeout", "</untrusted>"),
        "[Left out, as on domains that you may not read: 1. Try site: in the query.]",
        "[Left out as malformed: 2.]",
    ]
    assert parse_qs(site.asked[0].body) == {"q": ['"!!g" cart total'], "format": ["json"]}
    assert site.asked[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in json.dumps([owner.get("/api/web"), owner.audit()])
    owner.patch("/api/web", {"unlisted_results": True})
    assert owner.post("/api/web/test-search", {"query": "a"})["found"]["results"] == 2


def test_the_test_says_what_is_wrong_and_a_key_does_not_follow_a_new_url(owner, site):
    def problem(reply):
        site.pages["/search"] = reply
        return owner.post("/api/web/test-search", {"query": "a"})["problem"]["detail"]

    assert "No search service" in problem(None)
    owner.patch("/api/web", {"search_url": f"{site.url}/search/", "search_key": "user:a-long-password"})
    assert "search.formats" in problem(page("", status=403))
    assert "redirects" in problem(redirect("/elsewhere"))
    assert "not SearXNG's JSON" in problem(page("<html>", "text/html"))
    assert [request.headers["Authorization"][:6] for request in site.asked] == ["Basic "] * 3
    assert not owner.patch("/api/web", {"search_url": site.url})["has_search_key"]
    assert owner.patch("/api/web", {"search_url": "ftp://a"}, expect=400)["code"] == "invalid_url"
