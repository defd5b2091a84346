"""The list cannot be fooled by how a URL is spelt. Nothing here dials."""

import pytest

from agents.web.addresses import canonical, listed_form, on_list
from agents.web.parts import split
from tenants.problems import Invalid

HOSTS = [listed_form(each) for each in ("Docs.Example.test.", "*.wiki.test", "bücher.test", "ci.test:8443")]


@pytest.mark.parametrize(
    ("url", "listed"),
    [
        ("HTTPS://DOCS.example.TEST.:443/a", True),
        ("http://docs。example。test", True),
        ("https://a.b.wiki.test/", True),
        ("https://BÜCHER.test/", True),
        ("https://xn--bcher-kva.test/", True),
        ("https://ci.test:8443/", True),
        ("https://ci.test/", False),
        ("https://docs.example.test:6379/", False),
        ("https://wiki.test/", False),
        ("https://notwiki.test/", False),
        ("https://a.docs.example.test/", False),
        ("https://docs.example.test.other.test/", False),
        ("https://dоcs.example.test/", False),
        ("https://bucher.test/", False),
        ("https://other.test/docs.example.test?a.wiki.test", False),
        ("https://other.test#@docs.example.test", False),
    ],
)
def test_only_the_host_that_would_be_dialled_counts(url, listed):
    assert on_list(canonical(url), HOSTS) is listed


@pytest.mark.parametrize(
    "url",
    [
        "https://docs.example.test@other.test/",
        "https://other.test\\@docs.example.test/",
        "https://other.test\\.wiki.test/",
        "https://other.test%2f.wiki.test/",
        "https://docs.example.test../",
        "https://.wiki.test/",
        "https://docs.example.test:0/",
        "https://docs.example.test/\r\nHost: other.test",
        "https://docs.example.test/\ud800",
        "file:///a.txt",
        "docs.example.test",
        f"https://docs.example.test/{'a' * 2000}",
    ],
)
def test_what_two_parsers_could_read_differently_is_refused(url):
    with pytest.raises(Invalid):
        canonical(url)


def test_a_url_has_one_spelling():
    spelt = canonical(" HTTP://A.test.:80/b/%2e%2E/%70rivate/./x%2fy z?q=%41%26#part")
    assert spelt == canonical(spelt) == "http://a.test/private/x%2Fy%20z?q=A%26"


@pytest.mark.parametrize("entry", ["*", "*.test", "a.*.test", "https://a.test", "a.test/docs", "a.test:70000", ""])
def test_an_entry_names_a_domain(entry):
    with pytest.raises(Invalid):
        listed_form(entry)


def test_parts_lose_nothing_and_each_closes_its_code_block():
    assert split("a\n```py\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n```\nb\n", 24) == [
        "a\n```py\n1\n2\n3\n4\n5\n6\n7\n8\n```",
        "```py\n9\n10\n```\nb\n",
    ]
    parts = split(line := "中" * 1000, 400)
    assert "".join(parts) == line
    assert max(len(part.encode()) for part in parts) <= 400
