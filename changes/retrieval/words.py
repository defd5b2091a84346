"""The words of code and prose. `parseHTTPDate` and `parse_http_date` both give parsehttpdate, parse, http and date.

Chinese, Japanese and Korean give each character and each pair of neighbours, so they need no dictionary.
"""

import re
import sqlite3
import unicodedata
from contextlib import closing
from functools import lru_cache

TOKENIZER = "porter ascii"  # SQLite's: it stems English, and splits only where this module has
LONGEST_WORD = 60
MOST_IN_A_QUERY = 48

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUNS = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+")
_ASCII_RUNS = re.compile(r"\w+", re.ASCII)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_PARTS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[A-Z]|\d+")
_FILLERS = re.compile(r"an?|and|are|as|at|be|by|do|does|for|how|in|is|it|of|on|or|that|the|to|what|when|where|with")


def words(text: str) -> str:
    """With spaces between them, and as often as they occur."""
    return " ".join(map(_split, _runs(text)))


def query_words(query: str) -> list[str]:
    """A lone character of a longer word would match too much, and so would `the`."""
    found = [
        word for run in _runs(query) for word in (_pairs(run) or [run] if _IS_UNSPACED(run) else _split(run).split())
    ]
    telling = [word for word in found if not _FILLERS.fullmatch(word)]
    return list(dict.fromkeys(telling or found))[:MOST_IN_A_QUERY]


def stems(query: str) -> list[str]:
    """The query's words as the store spells them."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(f"CREATE VIRTUAL TABLE query USING fts5(words, tokenize='{TOKENIZER}')")
        scratch.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(query, row)")
        scratch.execute("INSERT INTO query VALUES (?)", [" ".join(query_words(query))])
        return [stem for (stem,) in scratch.execute("SELECT term FROM stems")]


def root_of(stem: str) -> str:
    """What the words with that stem begin with: `queri` stands for query too."""
    return stem.removesuffix("i") if len(stem) > 3 else stem


def _runs(text: str) -> list[str]:
    return _ASCII_RUNS.findall(text) if text.isascii() else _RUNS.findall(unicodedata.normalize("NFKC", text))


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _split(run: str) -> str:
    return _split_short(run) if len(run) <= LONGEST_WORD else _split_any(run)


def _split_any(run: str) -> str:
    if _IS_UNSPACED(run):
        return " ".join([*run, *_pairs(run)])
    parts = _PARTS.findall(run)
    whole = ["".join(parts)] if len(parts) > 1 else []
    return " ".join(word[:LONGEST_WORD] for word in (*whole, *parts)).casefold()


_split_short = lru_cache(maxsize=2**15)(_split_any)
