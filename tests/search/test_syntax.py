"""Definitions, references and syntax errors in each language."""

import pytest

from changes.syntax import parsing
from changes.syntax.errors import new_error
from changes.syntax.languages import language_of
from changes.syntax.symbols import outline, references

# Each defines total on Cart and calls it once, on its last line. A comment and a string name it too.
SOURCES = {
    "a.py": (
        "LIMIT = 3\nclass Cart:\n    @cached\n    def total(self):  # total\n        x = 'total'\n"
        "def pay(cart):\n    return cart.total()\n",
        "variable LIMIT, class Cart, method Cart.total, function pay",
    ),
    "a.js": (
        "export const LIMIT = 3;\nclass Cart {\n  total() { return 'total'; } // total\n}\n"
        "const pay = (cart) => cart.total();\n",
        "variable LIMIT, class Cart, method Cart.total, function pay",
    ),
    "a.ts": (
        "interface Priced { price(): number }\ntype Id = string;\nenum Unit { One }\nclass Cart {\n"
        "  total(): string { return 'total'; } // total\n}\nexport function pay(cart: Cart) { cart.total(); }\n",
        "interface Priced, method Priced.price, type Id, enum Unit, variable Unit.One, "
        "class Cart, method Cart.total, function pay",
    ),
    "a.tsx": (
        "class Cart {\n  total() { return <p>total</p>; }\n}\nconst Pay = () => <b>{new Cart().total()}</b>;\n",
        "class Cart, method Cart.total, function Pay",
    ),
    "a.go": (
        'package a\nconst Limit = 3\ntype Cart struct{}\nfunc (c *Cart) total() string { return "total" } // total\n'
        "func pay(c Cart) { c.total() }\n",
        "variable Limit, struct Cart, method Cart.total, function pay",
    ),
    "A.java": (
        'class Cart {\n  int limit = 3;\n  String total() { return "total"; } // total\n}\n'
        "class Till { void pay(Cart cart) { cart.total(); } }\n",
        "class Cart, variable Cart.limit, method Cart.total, class Till, method Till.pay",
    ),
    "a.rs": (
        'struct Cart<T>(T);\nimpl<T> Cart<T> {\n  fn total(&self) { "total"; } // total\n}\ntrait Priced {}\n'
        "fn pay(cart: Cart<u8>) { cart.total(); }\n",
        "struct Cart, method Cart.total, interface Priced, function pay",
    ),
    "a.c": (
        '#define LIMIT 3\nstruct cart { int n; };\ntypedef int id;\nchar *total(void) { return "total"; } /* total */\n'
        "void pay(void) { total(); }\n",
        "macro LIMIT, struct cart, type id, function total, function pay",
    ),
    "a.cpp": (
        'namespace shop {\nclass Cart { int &total(); };\n}\nint &shop::Cart::total() { f("total"); } // total\n'
        "template <class T> void pay(T cart) { cart.total(); }\n",
        "module shop, class shop.Cart, method Cart.total, function Cart.total, function pay",
    ),
}
EACH = pytest.mark.parametrize("name", SOURCES)


@EACH
def test_the_outline_has_each_definition_with_its_kind_and_owner(name):
    source, expected = SOURCES[name]
    symbols = outline(language_of(name), source.encode())
    assert ", ".join(f"{each.kind} {f'{each.owner}.{each.name}'.lstrip('.')}" for each in symbols) == expected
    assert all(each.text == source.split("\n")[each.line - 1].strip() for each in symbols)


@EACH
def test_a_reference_is_a_use_in_code(name):
    source = SOURCES[name][0]
    assert [line for line, _ in references(language_of(name), source.encode(), "total")] == [source.count("\n")]


@EACH
def test_an_edit_that_breaks_the_syntax_is_found_at_its_line(name):
    source, language = SOURCES[name][0].encode(), language_of(name)
    assert new_error(language, b"", source) is None
    assert new_error(language, source, b"total(]".join(source.rsplit(b"total()", 1))) == source.count(b"\n")


def test_a_macro_before_a_classs_name_does_not_hide_the_class():
    symbols = outline("C++", b"class EXPORTED Cart {\n public:\n  Cart();\n  int total();\n};\n")
    assert [(each.kind, each.name) for each in (symbols[0], symbols[-1])] == [("class", "Cart"), ("method", "total")]


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("Rust", "impl<'a> A for &'a Cart { fn a() {} }\nimpl A for &mut Cart { fn b() {} }", "Cart.a Cart.b"),
        ("Rust", "impl dyn Priced { fn a() {} }\nenum Unit { One }", "Priced.a Unit Unit.One"),
        ("C++", "namespace shop { const int N = 1; }\nvoid pay() { Lock guard(mutex); }", "shop shop.N pay"),
        ("C", "#ifndef A\nenum unit { ONE };\nstatic int n = 1;\n#endif\n", "unit unit.ONE n"),
        ("Java", "enum Unit { ONE }\ninterface Limits { int N = 1; }", "Unit Unit.ONE Limits Limits.N"),
        ("JavaScript", "exports.handler = async () => {};", "handler"),
        ("TypeScript", "enum Unit { One, Two = 2 }", "Unit Unit.One Unit.Two"),
    ],
)
def test_everyday_forms_of_definition_are_read_as_they_are_meant(language, source, expected):
    symbols = outline(language, source.encode())
    assert " ".join(f"{each.owner}.{each.name}".lstrip(".") for each in symbols) == expected


def test_an_error_that_was_there_before_is_not_new_but_a_second_one_is():
    before = b"def a(:\n    pass\n\n\ndef b():\n    pass\n"
    assert new_error("Python", before, b"import os\n\n" + before) is None
    assert new_error("Python", before, before + b"\n\nx = 1 +* 2\n") == 9


def test_wrong_indentation_is_an_error_though_the_grammar_takes_it():
    before = b"def a():\n    x = 1\n    y = 2\n"
    assert new_error("Python", before, before.replace(b"    y", b"      y")) == 3


def test_lines_are_counted_as_git_counts_them():
    source = "a = 1\n\f\nb = '\u2028'\n\ndef 合计():\n    pass\n合计()\n".encode()
    assert [(each.name, each.line) for each in outline("Python", source)] == [("a", 1), ("b", 3), ("合计", 5)]
    assert list(references("Python", source, "合计")) == [(7, "合计()")]


def test_a_name_on_a_huge_line_is_shown_with_its_surroundings():
    (symbol,) = outline("JavaScript", b"f();" * 20_000 + b"function needle(){}" + b"f();" * 20_000)
    assert "function needle" in symbol.text
    assert len(symbol.text) <= 160


def test_a_file_past_a_limit_is_not_parsed(monkeypatch):
    assert outline("Python", b"a = 1\n" * 200_000) is None
    monkeypatch.setattr(parsing, "MOST_SECONDS", 0)
    assert outline("Python", b"a = 1\n" * 100_000) is None
    assert new_error("Python", b"", b"a = 1\n" * 100_000 + b"(") is None
