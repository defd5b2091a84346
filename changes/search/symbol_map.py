"""A repository's most used definitions, by file, in a given number of bytes."""

import json
import math
import re
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

from audit.redaction import Redactor
from changes.search.index import Index, IndexLost, open_index
from changes.syntax.languages import language_of
from changes.syntax.symbols import Symbol
from changes.workspace import Workspace
from tenants.paths import spell

FEWEST_SOURCES = 20  # for fewer files, their names are map enough
LEAST_INDEXED = 0.9
SECONDS_SPARED = 0.1  # for files that are new to the index
MOST_SAMPLED = 1500  # files, evenly spread, whose use of names is counted
MOST_NAMES = 4000
MOST_NAMESAKES = 5  # a name that more files define, such as `main`, leads nowhere
MOST_IN_A_FILE = 8
LONGEST_LINE = 100

_ASIDE = re.compile(r"(?:^|[/_.])(?:tests?|testdata|spec|examples?|vendor|third_party)[/_.]")


class SymbolMap(NamedTuple):
    text: str = ""
    files: tuple[str, ...] = ()  # those that it quotes


def is_worth_a_map(workspace: Workspace) -> bool:
    return any(islice((path for path in workspace.files if language_of(path)), FEWEST_SOURCES - 1, None))


def draw_map(workspace: Workspace, redactor: Redactor, room: int) -> SymbolMap:
    """It waits for no index, and is empty unless that is nearly whole."""
    if not is_worth_a_map(workspace):
        return SymbolMap()
    try:
        with open_index(workspace, redactor, effort=SECONDS_SPARED) as index:
            view = index.view
            if len(view.documents) < LEAST_INDEXED * view.total:
                return SymbolMap()
            # The map is kept, and not the ranking, which can take megabytes. Few models differ in their room.
            return view.remember(f"map in {room}", lambda: _draw(_ranked(index), room))
    except (IndexLost, OSError):  # a session can do without
        return SymbolMap()


def _draw(ranking: list[tuple[str, Symbol]], room: int) -> SymbolMap:
    chosen: dict[str, list[Symbol]] = {}
    for path, symbol in ranking:
        size = len(_row(symbol).encode()) + 1 + (0 if path in chosen else len(spell(path).encode()) + 1)
        if size > room:
            break
        if len(chosen.setdefault(path, [])) < MOST_IN_A_FILE:
            chosen[path].append(symbol)
            room -= size
    rows = (row for path in sorted(chosen) for row in (spell(path), *map(_row, sorted(chosen[path], key=_line))))
    return SymbolMap("\n".join(rows), tuple(map(spell, sorted(chosen))))


def _row(symbol: Symbol) -> str:
    return f" {symbol.line}: {symbol.text[:LONGEST_LINE].rstrip(' {:')}"


def _line(symbol: Symbol) -> int:
    return symbol.line


def _ranked(index: Index) -> list[tuple[str, Symbol]]:
    """By how many other files mention the name, shared among those that define it."""
    db, paths = index.store.db, index.view.paths
    sources = [id for id, (path, *_) in paths.items() if language_of(path)]
    sample = sources[:: math.ceil(len(sources) / MOST_SAMPLED) or 1]
    mentions, definitions = Counter[str](), defaultdict[str, dict[int, Symbol]](dict)
    query = "SELECT names FROM mentions WHERE document IN (SELECT value FROM json_each(?))"
    for (names,) in db.execute(query, [json.dumps(sample)]):
        mentions.update(names.split())
    common = sorted(mentions, key=lambda name: (-mentions[name], name))[:MOST_NAMES]
    query = (
        "SELECT * FROM symbols WHERE name IN (SELECT value FROM json_each(?)) "
        "AND depth <= 1 AND kind NOT IN ('method', 'module') AND NOT (depth AND kind = 'variable') ORDER BY line"
    )
    for id, *fields in db.execute(query, [json.dumps(common)]):
        if id in paths and fields[0] in mentions:
            definitions[fields[0]].setdefault(id, Symbol(*fields))
    scored = [
        (-(mentions[name] - len(each) + 0.5) / len(each) * _weight(paths[id][0], symbol), paths[id][0], symbol)
        for name, each in definitions.items()
        if len(each) <= MOST_NAMESAKES
        for id, symbol in each.items()
    ]
    return [(path, symbol) for _, path, symbol in sorted(scored)]


def _weight(path: str, symbol: Symbol) -> float:
    """A plain word is mostly mentioned for other reasons. What is private, nested or a test's is seldom meant."""
    name = symbol.name
    plain, inner = name.isalpha() and name.islower(), name.startswith("_") or symbol.depth > 0
    minor = symbol.kind in ("variable", "macro") or _ASIDE.search(path)
    return (0.03 if plain else 1) * (0.1 if inner else 1) * (0.2 if minor else 1)
