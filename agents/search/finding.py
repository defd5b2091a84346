"""Answers a query in any mode, and says how much of the workspace the answer rests on."""

import time
from dataclasses import dataclass, replace
from typing import Literal

from agents.models import Run
from agents.search.backlog import ask_for_vectors, is_in_hand, problem_for
from agents.search.calling import Asker
from agents.search.copying import lacking_vectors
from agents.search.embedders import Embedder, embedder_for
from audit.redaction import Redactor
from changes.search import lines
from changes.search.index import Index, open_index
from changes.search.lines import Findings
from changes.search.ranked import Meaning, find_ranked
from changes.search.symbols import find_definitions, find_references
from changes.workspace import Workspace
from tenants.access import Rights
from tenants.outages import release_connection
from tenants.paths import clean_path
from tenants.problems import Failure, Invalid, Problem
from tenants.vault import tenant_redactor

Mode = Literal["text", "definitions", "references", "ranked", "keywords"]
SECONDS_TO_COPY = 1
SECONDS_A_QUERY = 10
WORTH_WAITING_FOR = 50  # files without vectors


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
    patience: float = 0  # seconds to wait for an index that is nearly there
    masked_by: Redactor | None = None  # for text, of which a person may see all. The other modes always mask.
    change_id: str = ""
    run_id: str | None = None


@dataclass(frozen=True)
class Progress:
    """In files or documents that the member may read."""

    files: int
    indexed: int
    embedded: int | None = None
    problem: Failure | None = None  # why meaning plays no part, or not all of its part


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
    release_connection()
    with open_index(workspace, seeker.masked_by or tenant_redactor(), patience=seeker.patience) as index:
        if query.mode == "ranked" and query.text.strip() and (embedder := embedder_for(seeker.rights.repository.id)):
            return _find_by_meaning(seeker, index, embedder, replace(query, path=path))
        finder = {"definitions": find_definitions, "references": find_references}.get(query.mode, find_ranked)
        return Answer(finder(index, query.text, path), Progress(index.view.total, len(index.view.documents)))


def progress_of(seeker: Seeker) -> Progress:
    with open_index(seeker.workspace, tenant_redactor()) as index:
        if embedder := embedder_for(seeker.rights.repository.id):
            return _progress(seeker, index, lacking_vectors(index, embedder.space, SECONDS_TO_COPY))
        return Progress(index.view.total, len(index.view.documents))


def _progress(seeker: Seeker, index: Index, lacking: set[int]) -> Progress:
    view = index.view
    embedded = len(view.documents) - sum(len(view.paths[id]) for id in lacking)
    return Progress(view.total, len(view.documents), embedded, problem_for(seeker.rights) if lacking else None)


def _find_by_meaning(seeker: Seeker, index: Index, embedder: Embedder, query: Query) -> Answer:
    """Whatever goes wrong with the embedder, keywords still answer."""
    documents, change_id = index.beneath(query.path), seeker.change_id
    asker = Asker(seeker.rights.member, seeker.rights.repository.id)
    if run := Run.objects.select_related("session").filter(pk=seeker.run_id).first():
        asker = replace(asker, session_id=run.session_id, run_id=run.id, origin_id=run.origin_id)
        change_id = run.session.change_id
    lacking = _see_to_vectors(seeker, index, embedder.space, change_id)
    progress, meaning = _progress(seeker, index, lacking), None
    if any(document.passages and document.id not in lacking for document in documents.values()):
        try:
            (vector,) = embedder.embed(asker, [query.text], seconds=SECONDS_A_QUERY)
            meaning = Meaning(embedder.space, vector, lacking)
        except Problem as problem:
            progress = replace(progress, problem=problem.as_failure(tenant_redactor().text))
    release_connection()
    return Answer(find_ranked(index, query.text, query.path, meaning), progress)


def _see_to_vectors(seeker: Seeker, index: Index, space: str, change_id: str) -> set[int]:
    """Gives the documents that still lack them."""
    lacking, deadline = lacking_vectors(index, space, SECONDS_TO_COPY), time.monotonic() + seeker.patience
    if going := bool(lacking or index.view.missing):
        ask_for_vectors(seeker.rights, seeker.workspace.commit, change_id)
    while going and 0 < len(lacking) <= WORTH_WAITING_FOR and time.monotonic() < deadline:
        release_connection()
        time.sleep(0.05)
        going = is_in_hand(seeker.rights.repository.id)
        lacking = lacking_vectors(index, space, SECONDS_TO_COPY)
    return lacking
