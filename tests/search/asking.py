"""Searches through the API, once the index is whole."""

from tests.support.waiting import wait_for


def answer(client, url, q, mode, **query):
    def whole():
        found = client.get(f"{url}/search", q=q, mode=mode, **query)
        progress = found.get("index")
        done = not progress or (
            progress["indexed"] == progress["files"] and progress["embedded"] in (None, progress["files"])
        )
        return done and found

    return wait_for(whole, "the index")


def places(client, url, q, mode, **query):
    return [f"{match['path']}:{match['line']}" for match in answer(client, url, q, mode, **query)["results"]]


def paths(client, url, q, mode="ranked", **query):
    return [match["path"] for match in answer(client, url, q, mode, **query)["results"]]


def search(query, mode, **options):
    return "search_code", {"query": query, "mode": mode, **options}
