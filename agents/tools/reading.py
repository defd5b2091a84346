"""Tools that look at the code."""

import io
from collections import Counter
from collections.abc import Collection
from itertools import islice

from pydantic import Field

from agents.engine.guard import Attempt
from agents.engine.weights import BYTES_A_TOKEN
from agents.history import Excerpt
from agents.tools.base import Output, Surroundings, Tool
from changes import text
from changes.secrets.masking import Masked
from changes.workspace import kind_of
from tenants.paths import clean_path, spell
from tenants.problems import Invalid

MOST_LINES = 2000
LONGEST_LINE = 2000
MOST_LISTED = 300
_FOR_A_NUMBER = 9  # bytes

_NOT_TEXT = {
    "binary": "a binary file of {size:,} bytes",
    "lfs": "a Git LFS pointer: its content is stored elsewhere and cannot be read or edited here",
    "submodule": "a submodule: its files are in another repository",
}


class ReadFile(Tool):
    """Read a text file, with your edits applied. Each line comes after its number and a tab, which are
    not part of the file. A long file comes in parts."""

    tool_name = "read_file"
    capability = "read"

    path: str = Field(description="From the repository's root.")
    offset: int = Field(default=1, ge=0, le=10**9, description="The first line to show, counted from 1.")
    limit: int = Field(default=MOST_LINES, ge=1, description="How many lines to show.")

    def attempt(self) -> Attempt:
        return Attempt(self.capability, [self.path])

    def run(self, around: Surroundings) -> Output:
        file, first = around.workspace.read(self.path), max(self.offset, 1)
        read = tuple(dict.fromkeys((spell(clean_path(self.path)), spell(file.path))))
        if file.kind != "text":
            return Output(f"{self.path} is {_NOT_TEXT[file.kind].format(size=len(file.data))}.", read=read)
        content = Masked(text.readable(file.data) or b"", around.redactor).data
        total = content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
        if first > max(total, 1):
            raise Invalid("past_the_end", f"{self.path} has {total} lines. Give a smaller offset.")

        rows, size, clipped = list[str](), 0, list[int]()
        room = 0.95 * around.longest_result * BYTES_A_TOKEN
        lines = islice(io.BytesIO(content), first - 1, first - 1 + min(self.limit, MOST_LINES))
        for number, line in enumerate(lines, first):
            shown = text.show(line[: 4 * LONGEST_LINE + 8]).removesuffix("\n").removesuffix("\r")
            if len(shown) > LONGEST_LINE:
                shown = f"{shown[:LONGEST_LINE]} [clipped: this line has {len(line):,} bytes]"
                clipped.append(number)
            if (size := size + len(shown.encode()) + _FOR_A_NUMBER) > room and rows:
                break
            rows.append(f"{number}\t{shown}")
        last = first + len(rows) - 1
        if last < total:
            rows.append(f"[Lines {first}-{last} of {total}. For more, call again with offset={last + 1}.]")
        whole_up_to = min(clipped[0] - 1, last) if clipped else last
        excerpt = Excerpt(spell(file.path), first, whole_up_to, more=whole_up_to < total)
        return Output("\n".join(rows) or "[The file is empty.]", read=read, excerpt=excerpt)


def outline(paths: Collection[str], root: str, most: int) -> list[str]:
    """Every path if they fit. Otherwise as many levels as fit, with the deeper folders counted."""
    skipped = root.count("/") + 1 if root else 0
    rows: list[str] = []
    for depth in range(skipped + 1, skipped + 40):
        groups = Counter(path if path.count("/") < depth else "/".join(path.split("/")[:depth]) + "/" for path in paths)
        if rows and len(groups) > most:
            break
        rows = [f"{name} ({count} files)" if name.endswith("/") else name for name, count in groups.items()]
        if not any(name.endswith("/") for name in groups):
            break
    extra = [f"[And {len(rows) - most} more. Search for what you need.]"] if len(rows) > most else []
    return [*map(spell, rows[:most]), *extra]


class ListFiles(Tool):
    """List the files in a folder and its subfolders. Large subfolders are only counted: list them in turn."""

    tool_name = "list_files"
    capability = "read"

    path: str = Field(default="", description="Leave it out for the whole repository.")

    def attempt(self) -> Attempt:
        return Attempt(self.capability)  # a closed folder may hold open files, so the workspace decides

    def run(self, around: Surroundings) -> Output:
        files = around.workspace.beneath(self.path)
        names = [path if kind_of(entry) == "file" else f"{path} ({kind_of(entry)})" for path, entry in files.items()]
        rows = outline(names, around.workspace.resolve(clean_path(self.path)), MOST_LISTED)
        return Output("\n".join(rows) or "[The repository has no files.]")
