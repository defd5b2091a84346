"""A listing shows names without reading the files, and a memory may repeat them."""

import re
from collections.abc import Iterable

from changes.layout import folders_of
from tenants.paths import spell


def files_named(text: str, paths: Iterable[str]) -> set[str]:
    """For each name in the text, one file that bears it. It is no secret from whoever may read that file."""
    whole, short = dict[str, str](), dict[str, str]()
    for path in sorted(map(spell, paths), key=lambda path: (path.count("/"), path)):
        whole[path] = path
        if "." in (name := path.rpartition("/")[2]):  # or it could be any word
            short.setdefault(name, path)
        for folder in folders_of(path):
            if f"{folder}/" in whole:
                break
            whole[f"{folder}/"] = path
            short.setdefault(f"{folder.rpartition('/')[2]}/", path)
    alone = (name for name in short if name in text and re.search(rf"(?<![\w./-]){re.escape(name)}", text, re.ASCII))
    return {path for name, path in whole.items() if name in text} | {short[name] for name in alone}
