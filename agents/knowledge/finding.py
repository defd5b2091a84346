"""Searches the documents that a member may read. No other has any part in a score."""

from dataclasses import dataclass
from urllib.parse import urlencode

from agents.knowledge.access import readable
from agents.knowledge.embedding import ask_for_next
from agents.knowledge.indexing import Key, Pieces, catch_up, copy_vectors, open_index, text_of
from agents.knowledge.models import Document, Section
from agents.search.calling import Asker
from agents.search.embedders import Embedder, embedder_for
from agents.search.finding import SECONDS_A_QUERY, Progress
from changes.retrieval import keywords
from changes.retrieval.store import Store
from changes.search.ranked import Meaning, merge_with_meaning
from tenants.problems import Failure, Problem
from tenants.vault import tenant_redactor

SECONDS_TO_CATCH_UP = 5


@dataclass(frozen=True)
class Excerpt:
    document: Document
    section: int
    label: str
    text: str

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.document.name, self.label)))

    @property
    def link(self) -> str:
        """The workbench says so if the document has been replaced since."""
        place = {"document": self.document.id, "section": self.section, "version": self.document.version[:6]}
        return f"/library?{urlencode({'tab': 'knowledge', **place})}"


def search(asker: Asker, query: str, most: int) -> tuple[list[Excerpt], Progress]:
    documents, embedder = {each.id: each for each in readable(asker.member)}, embedder_for(None)
    if not documents:
        return [], Progress(0, 0)
    with open_index() as store:
        held = catch_up(store, [*documents.values()], SECONDS_TO_CATCH_UP)
        pieces = {key: piece for each in held.values() for key, piece in each.items()}
        hits, progress = keywords.rank(store, pieces, query, by_name=False), Progress(len(documents), len(held))
        if embedder:
            embedded = {id: each for id, each in held.items() if documents[id].embedded_in == embedder.space}
            meaning, problem = _meaning(store, asker, embedder, query, embedded, pieces)
            hits = merge_with_meaning(store, pieces, hits, meaning) if meaning else hits
            # Only its payer is told of a job's problem, since it may speak of their budget.
            own = (each for each in documents.values() if each.payer_id == asker.member.id and each.id not in embedded)
            problem = problem or next((each.problem for each in own if each.problem), None)
            progress = Progress(len(documents), len(held), len(embedded), problem)
            if len(embedded) < len(documents):
                ask_for_next(embedder.space, payer=asker.member)
        best = [(Key.of(hit.name), text_of(store, pieces[hit.name])) for hit in hits[:most]]
    return _excerpts(best, documents), progress


def _meaning(
    store: Store, asker: Asker, embedder: Embedder, query: str, embedded: dict[str, Pieces], pieces: Pieces
) -> tuple[Meaning | None, Failure | None]:
    """Or why there is none. Whatever goes wrong with the embedder, keywords still answer."""
    if not (ready := copy_vectors(store, embedder.space, embedded, SECONDS_TO_CATCH_UP)):
        return None, None
    try:
        (vector,) = embedder.embed(asker, [query], seconds=SECONDS_A_QUERY)
    except Problem as problem:
        return None, problem.as_failure(tenant_redactor().text)
    return Meaning(embedder.space, vector, {piece.id for key, piece in pieces.items() if key not in ready}), None


def _excerpts(best: list[tuple[Key, str]], documents: dict[str, Document]) -> list[Excerpt]:
    """Without those of a document that was replaced or deleted meanwhile."""
    ids, places = {key.document_id for key, _ in best}, {int(key.section) for key, _ in best}
    sections, redactor = Section.objects.filter(document__in=ids, place__in=places), tenant_redactor()
    rows = sections.values_list("document", "document__version", "place", "label")
    labels = {(id, version, str(place)): label for id, version, place, label in rows}
    return [
        Excerpt(documents[key.document_id], int(key.section), redactor.known(label), redactor.known(text))
        for key, text in best
        if (label := labels.get(key[:3])) is not None
    ]
