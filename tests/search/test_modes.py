"""Each mode through the API, on one repository."""

import unicodedata
from functools import partial
from types import SimpleNamespace

import pytest

from tests.search import asking
from tests.support.origins import SUBMODULE, link

DECOMPOSED = unicodedata.normalize("NFD", "café.py")
FILES = {
    "shop/cart.py": "class Cart:\n    def total(self):\n        return round_price(sum(self.items))\n",
    "shop/order.py": "class Order:\n    def total(self):  # not round_price\n        return self.cart.total()\n",
    "shop/money.py": "def round_price(price):\n    '''Rounds a price to whole cents.'''\n",
    "web/dates.ts": "export function parseHTTPDate(header: string) {}\n",
    "web/retry.md": "Nothing here repeats its name.\n",
    "文档/退款.md": "# 说明\n\n订单退款需要经理审批。\n",
    "文档/发货.md": "订单在付款之后发货，不可退。\n",
    DECOMPOSED: "def brew(): ...\n",
    "raw\udce9.py": "def steep(): ...\n",
    "odd.py": "a = 1\r\n\f\r\nb = '\u2028'\r\n\r\ndef fifth(): ...\r\n",
    "bundle.js": "f();" * 5000 + "function buried(){}" + "f();" * 5000,
    "wide.txt": "\ufeffsixteen bits\n".encode("utf-16-le"),
    "logo.png": b"\0round_price",
    "empty.py": "",
    "shortcut.py": link("shop/money.py"),
    "vendor": SUBMODULE,
}


@pytest.fixture(scope="module")
def shop(make_tenant, make_origin):
    owner = make_tenant()
    url = f"/api/repos/{owner.connect(make_origin(FILES))}"
    ways = {name: partial(getattr(asking, name), owner, url) for name in ("answer", "places", "paths")}
    return SimpleNamespace(get=lambda route, **query: owner.get(f"{url}/{route}", **query), **ways)


def test_a_definition_comes_with_its_kind_and_owner(shop):
    assert shop.answer("Cart.total", "definitions")["results"] == [
        {
            "path": "shop/cart.py",
            "line": 2,
            "text": "def total(self):",
            "name": "total",
            "kind": "method",
            "owner": "Cart",
        }
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("total", ["shop/cart.py:2", "shop/order.py:2"]),
        ("Order::total()", ["shop/order.py:2"]),
        ("round_p", ["shop/money.py:1"]),
        ("cart", ["shop/cart.py:1"]),
        ("CART", []),
        ("brew", ["café.py:1"]),
        ("steep", ["raw\ufffd.py:1"]),
        ("fifth", ["odd.py:5"]),
        ("%", []),
        (".", []),
    ],
)
def test_definitions_are_found_by_name_or_by_its_start(shop, name, expected):
    assert shop.places(name, "definitions") == expected


@pytest.mark.parametrize("first_files", [1, 2, 2000])
def test_a_common_name_is_cut_short_in_order_of_path(owner, make_origin, monkeypatch, first_files):
    monkeypatch.setattr("changes.search.symbols.FIRST_FILES", first_files)
    twin = "def run(): ...\n" * 60
    files = {"a.py": twin, "b.py": f"def Run(): ...\n{twin}", "c.py": twin}
    url = f"/api/repos/{owner.connect(make_origin(files))}"
    expected = [*(f"a.py:{line}" for line in range(1, 61)), *(f"b.py:{line}" for line in range(2, 42))]
    assert asking.places(owner, url, "run", "definitions") == expected
    assert asking.answer(owner, url, "run", "definitions")["truncated"]


def test_references_leave_out_definitions_and_comments(shop):
    assert shop.places("round_price", "references") == ["shop/cart.py:3"]
    assert shop.places("total", "references") == ["shop/order.py:3"]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("how are prices rounded to cents?", "shop/money.py:2"),
        ("parsing an http date", "web/dates.ts:1"),
        ("retry", "web/retry.md:1"),
        ("谁审批退款", "文档/退款.md:3"),
        ("发货", "文档/发货.md:1"),
        ("审", "文档/退款.md:3"),
        ("sixteen", "wide.txt:1"),
        ("fifth", "odd.py:5"),
    ],
)
def test_keywords_find_the_file_and_its_best_line(shop, query, first):
    assert shop.places(query, "ranked")[0] == first


def test_a_result_from_a_huge_line_is_short_and_holds_the_word(shop):
    (match,) = shop.answer("buried", "keywords")["results"]
    assert "function buried" in match["text"]
    assert len(match["text"]) < 300


@pytest.mark.parametrize("mode", ["definitions", "references", "keywords"])
@pytest.mark.parametrize("query", ['"', "a* OR NEAR(", "'; --", " ", "\\", "\u0301", "😀"])
def test_a_query_is_only_ever_text(shop, mode, query):
    assert set(shop.paths(query, mode)) <= {"odd.py"}


@pytest.mark.parametrize(("mode", "query"), [("definitions", "total"), ("references", "total"), ("ranked", "total")])
def test_a_path_narrows_each_mode(shop, mode, query):
    assert shop.paths(query, mode, path="shop/order.py") == ["shop/order.py"]
    assert shop.paths(query, mode, path="web") == []
    assert shop.get("search", q=query, mode=mode, path="nowhere", expect=404)["code"] == "path_not_found"


def test_a_regular_expression_is_refused_in_other_modes(shop):
    assert shop.get("search", q="a.*", mode="ranked", regex=True, expect=400)["code"] == "regex_needs_text"


def test_the_outline_follows_links_and_says_what_it_cannot_parse(shop):
    rows = shop.get("outline", path="shop/cart.py")["results"]
    assert [(row["name"], row["line"], row["last_line"], row["depth"]) for row in rows] == [
        ("Cart", 1, 3, 0),
        ("total", 2, 3, 1),
    ]
    assert shop.get("outline", path="shortcut.py")["results"][0]["name"] == "round_price"
    assert [shop.get("outline", path=path)["parsed"] for path in ("empty.py", "logo.png", "vendor")] == [
        True,
        False,
        False,
    ]
