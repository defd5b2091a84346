"""Answers a query in any mode, and says how much of the workspace the answer rests on."""

from dataclasses import dataclass
from typing import Literal

from audit.redaction import Redactor
from changes.search import lines
from changes.search.index import open_index
from changes.search.lines import Findings
from changes.search.ranked import find_ranked
from changes.search.symbols import find_definitions, find_references
from changes.workspace import Workspace
from tenants.access import Rights
from tenants.paths import clean_path
from tenants.problems import Invalid
from tenants.vault import tenant_redactor

Mode = Literal["text", "definitions", "references", "ranked", "keywords"]


@dataclass(frozen=True)
class Query:
    text: str
    mode: Mode = "text"
    path: str = ""
    regex: bool = False


@dataclass(frozen=True)
class Seeker:
    rights: Rights
    workspace: Workspace
    patience: float  # seconds to wait for an index that is nearly there
    masked_by: Redactor | None = None  # for text, of which a person may see all. The other modes always mask.


@dataclass(frozen=True)
class Progress:
    """In files that the member may read."""

    files: int
    indexed: int
    embedded: int | None = None


@dataclass(frozen=True)
class Answer:
    found: Findings
    progress: Progress | None = None  # a search of text needs no index, and is always whole


def find(seeker: Seeker, query: Query) -> Answer:
    workspace, path = seeker.workspace, clean_path(query.path)
    if query.mode == "text":
        return Answer(lines.search(workspace, query.text, path, regex=query.regex, masked_by=seeker.masked_by))
    if query.regex:
        raise Invalid("regex_needs_text", "A regular expression works only in the mode text.")
    with open_index(workspace, seeker.masked_by or tenant_redactor(), patience=seeker.patience) as index:
        progress = Progress(index.view.total, len(index.view.documents))
        finder = {"definitions": find_definitions, "references": find_references}.get(query.mode, find_ranked)
        return Answer(finder(index, query.text, path), progress)


def progress_of(seeker: Seeker) -> Progress:
    with open_index(seeker.workspace, tenant_redactor()) as index:
        return Progress(index.view.total, len(index.view.documents))
