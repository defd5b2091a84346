"""The files that are read. No two turns of a round read the same one, so no contender's cache of files can help it."""

import random
from functools import cache

WARMING_TURNS, LONG_TURNS, CROWD, CROWD_TURNS = 5, 210, 20, 50
_WORDS = "amount basket count entry filter group height index label margin order price queue range total weight"


def _paths(folder, count):
    return [f"src/{folder}/part_{number}.py" for number in range(count)]


WARMING = _paths("warming", WARMING_TURNS)
LONG = _paths("long", LONG_TURNS)
CROWDED = [_paths(f"crowd_{number}", CROWD_TURNS) for number in range(CROWD)]


@cache
def text_of(path):
    """64 lines of 64 bytes."""
    choose, words = random.Random(path).choices, _WORDS.split()
    return "".join(f"line_{n:02} = '{' '.join(choose(words, k=10))[:51]}'\n" for n in range(64))


def all_files():
    return {path: text_of(path) for paths in (WARMING, LONG, *CROWDED) for path in paths}
