"""Tools that find their way about the code."""

from pydantic import Field

from agents.engine.guard import Attempt
from agents.search.finding import Answer, Mode, Query, Seeker, find
from agents.tools.base import Output, Surroundings, Tool
from changes.search.symbols import outline_of
from tenants.paths import clean_path, spell

PATIENCE = 5
MOST_OUTLINED = 300

_ADVICE = {
    "text": "The query was taken literally: shorten it, set regex, or try the mode ranked.",
    "definitions": "Give one name. If its language is not parsed, search for it as text.",
    "references": "Give one whole name. If its language is not parsed, search for it as text.",
}


class SearchCode(Tool):
    """Search the code, with your edits applied. Results are path:line:text. Letter case counts only if the
    query has a capital."""

    tool_name = "search_code"
    capability = "read"
    quick = False

    query: str = Field(min_length=1, max_length=1000)
    mode: Mode = Field(
        default="text",
        description="text (the default): lines that hold the query. definitions, references: of a name such as "
        "total or Cart.total. ranked: the files most about a question in plain words. keywords: the same, by its "
        "words alone.",
    )
    path: str = Field(default="", description="A folder or file to search in.")
    regex: bool = Field(default=False, description="Read a text query as an RE2 regular expression.")

    def run(self, around: Surroundings) -> Output:
        seeker = Seeker(around.rights, around.workspace, PATIENCE, around.redactor, run_id=around.run_id)
        answer = find(seeker, Query(self.query, self.mode, self.path, self.regex))
        matches = answer.found.matches
        rows = [
            f"{spell(match.path)}:{number}:{line}"
            for match in matches
            for number, line in enumerate(match.text.split("\n"), match.line)
        ]
        nothing = f"No matches. {'' if self.regex else _ADVICE.get(self.mode, 'Try other words.')}".strip()
        read = tuple(dict.fromkeys(spell(match.path) for match in matches))
        return Output("\n".join([*(rows or [nothing]), *_caveats(answer)]), read=read)


def _caveats(answer: Answer) -> list[str]:
    notes, progress = [], answer.progress
    if answer.found.truncated:
        notes.append(f"There may be more than these {len(answer.found.matches)}. Narrow the query or give a path.")
    if progress and progress.indexed < progress.files:
        notes.append(
            f"Only {progress.indexed:,} of {progress.files:,} files are indexed yet. The mode text covers them all."
        )
    if progress and progress.problem:
        notes.append(f"Search by meaning is held up, so keywords count for more. {progress.problem['detail']}")
    elif progress and progress.embedded is not None and progress.embedded < progress.indexed:
        notes.append(f"Only {progress.embedded:,} files can be found by meaning yet, and the rest by keywords.")
    return [f"[{note}]" for note in notes]


class OutlineFile(Tool):
    """List what a source file defines, with each definition's lines. Use it to pick the part of a long file to
    read."""

    tool_name = "outline_file"
    capability = "read"
    quick = False

    path: str = Field(description="From the repository's root.")

    def attempt(self) -> Attempt:
        return Attempt(self.capability, [self.path])

    def run(self, around: Surroundings) -> Output:
        file = around.workspace.read(self.path)
        read = tuple(dict.fromkeys((spell(clean_path(self.path)), spell(file.path))))
        if (symbols := outline_of(file, around.redactor)) is None:
            return Output(f"{self.path} is not in a language that is parsed, or is too large. Read it.", read=read)
        shown = sorted(sorted(symbols, key=lambda each: each.depth)[:MOST_OUTLINED], key=lambda each: each.line)
        rows = [f"{each.line}-{each.last_line}\t{'  ' * min(each.depth, 8)}{each.text}" for each in shown]
        if len(symbols) > len(shown):
            rows.append(f"[And {len(symbols) - len(shown):,} more. Search for the one that you need.]")
        return Output("\n".join(rows) or "[The file defines nothing.]", read=read)
