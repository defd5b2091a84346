"""What a file defines, and where it uses a name."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from changes.syntax.parsing import match_definitions, parse

if TYPE_CHECKING:
    from tree_sitter import Node

KINDS = ("class", "struct", "interface", "enum", "type", "module", "function", "method", "macro", "variable")
LONGEST_TEXT = 160
MOST_OCCURRENCES = 5000

_HAVE_METHODS = ("class", "struct", "interface")
_TYPE_NAME = re.compile(r"(?<![\w'])(?!(?:mut|dyn|const)\b)(?:\w+::)*(\w+)")
_WRAPPERS = ("qualified_identifier", "template_function", "template_type")


class Symbol(NamedTuple):
    name: str
    kind: str
    line: int  # that of its name
    last_line: int
    depth: int
    owner: str  # the name of what it belongs to
    text: str  # its line


def outline(language: str, source: bytes) -> list[Symbol] | None:
    """In the file's order. None if it was not parsed."""
    if (root := parse(language, source)) is None:
        return None
    symbols, around = list[Symbol](), list[tuple[int, Symbol]]()
    for name, kind, whole, owner in _definitions(language, root):
        while around and around[-1][0] <= whole.start_byte:
            around.pop()
        outer = around[-1][1] if around else None
        if whole.type == "declaration" and outer and outer.kind in ("function", "method"):
            continue  # `Lock guard(mutex);` has the shape of a prototype
        named = _TYPE_NAME.search(_text(source, owner)) if owner else None
        if kind == "function" and outer and outer.kind in _HAVE_METHODS:
            kind = "method"
        line, last = name.start_point[0] + 1, whole.end_point[0] + bool(whole.end_point[1])
        owned_by = named[1] if named else outer.name if outer else ""
        symbols.append(Symbol(_text(source, name), kind, line, last, len(around), owned_by, _line_of(source, name)))
        if kind != "variable":
            around.append((whole.end_byte, symbols[-1]))
    return symbols


def references(language: str, source: bytes, name: str) -> Iterator[tuple[int, str]]:
    """Each line on which code uses the name, with its number. Comments, strings and definitions do not count."""
    if (wanted := name.encode()) not in source or (root := parse(language, source)) is None:
        return
    defined, last = {each.start_byte for each, *_ in _definitions(language, root)}, 0
    for match in islice(re.finditer(rb"(?<!\w)%b(?!\w)" % re.escape(wanted), source), MOST_OCCURRENCES):
        node = root.descendant_for_byte_range(*match.span())
        if not node or "identifier" not in node.type or node.byte_range != match.span() or match.start() in defined:
            continue
        if node.start_point[0] + 1 > last:
            yield (last := node.start_point[0] + 1), _line_of(source, node)


def _definitions(language: str, root: "Node") -> "list[tuple[Node, str, Node, Node | None]]":
    found: dict[int, tuple[Node, str, Node, Node | None]] = {}
    for captures in match_definitions(language, root):
        name, scope = _unwrap(captures.pop("name")[0])
        owner = captures.pop("owner", [scope])[0]
        ((kind, (whole, *_)),) = captures.items()
        if not name.is_missing:
            found.setdefault(name.start_byte, (name, kind, whole, owner))
    return [found[start] for start in sorted(found)]


def _unwrap(node: "Node") -> "tuple[Node, Node | None]":
    """The name in a declarator such as `*Cart::total()`, and its scope."""
    scope = None
    while node.type.endswith("_declarator") or node.type in _WRAPPERS:
        scope = node.child_by_field_name("scope") or scope
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        if not (inner or node.named_child_count):
            break
        node = inner or node.named_children[-1]
    return node, scope


def _text(source: bytes, node: "Node") -> str:
    return source[node.start_byte : min(node.end_byte, node.start_byte + LONGEST_TEXT)].decode(errors="replace")


def _line_of(source: bytes, node: "Node") -> str:
    start = node.start_byte - min(node.start_point[1], LONGEST_TEXT // 2)
    line = source[start : start + 4 * LONGEST_TEXT].partition(b"\n")[0]
    return line.decode(errors="ignore").strip()[:LONGEST_TEXT]
