"""Tools that search and read the member's documents."""

from collections.abc import Sequence

from pydantic import Field

from agents.engine.weights import weigh_text
from agents.knowledge.access import GRANT, has_readable, readable
from agents.knowledge.finding import Excerpt, search
from agents.knowledge.models import Section
from agents.models import Run
from agents.providers.base import ToolSpec
from agents.search.calling import Asker
from agents.search.finding import Progress
from agents.sources import Sources
from agents.tools.base import Output, Setting, Surroundings, Tool
from agents.tools.outside import LONGEST, untrusted
from tenants.problems import Invalid

MOST_RESULTS, MOST_SECTIONS = 6, 20
_CITE = "Cite what you use of these with a Markdown link: the source as its text, and the link exactly as given."
_FOR_THE_FRAME = 300  # tokens


class _OfDocuments(Tool):
    capability = "read"
    quick = False

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        return cls.spec() if has_readable(setting.rights.member) else None


class SearchKnowledge(_OfDocuments):
    """Search the organisation's documents, such as designs, policies and runbooks, for what the code does not say."""

    tool_name = "search_knowledge"

    query: str = Field(min_length=1, max_length=1000, description="A question, or its telling words.")

    def run(self, around: Surroundings) -> Output:
        member, repository = around.rights.member, around.rights.repository
        origin_id = Run.objects.values_list("origin_id", flat=True).get(pk=around.run_id)
        asker = Asker(member, repository.id, around.session.id, around.run_id, origin_id)
        found, progress = search(asker, self.query, MOST_RESULTS)
        return _citing(_fitting(found, around), around, _caveats(progress))


class ReadDocument(_OfDocuments):
    """Read on in a document that search_knowledge found."""

    tool_name = "read_document"

    document: str = Field(max_length=200, description="Its id, as in the link.")
    section: int = Field(default=0, ge=0, lt=2**30, description="The first to read.")

    def run(self, around: Surroundings) -> Output:
        if (document := readable(around.rights.member).filter(pk=self.document).first()) is None:
            raise Invalid("document_not_found", "The member has no document with that id. Search for it.")
        sections = Section.objects.filter(document=document, place__gte=self.section).order_by("place")
        found = [Excerpt(document, each.place, each.label, each.text) for each in sections[: MOST_SECTIONS + 1]]
        if not found:
            raise Invalid("section_not_found", f"Its sections are numbered 0 to {document.sections.count() - 1}.")
        shown = _fitting(found[:MOST_SECTIONS], around)
        rest = found[len(shown) :]
        return _citing(shown, around, [f"Go on with section={rest[0].section}." if rest else "That is its end."])


def _room(around: Surroundings) -> int:
    return max(min(around.longest_result, LONGEST) - _FOR_THE_FRAME, 100)


def _fitting(found: Sequence[Excerpt], around: Surroundings) -> Sequence[Excerpt]:
    """The first at least. One that is not shown is no source, and so does not narrow who may see the session."""
    room = _room(around)
    for count, excerpt in enumerate(found):
        if (room := room - weigh_text(f"{excerpt.title}{excerpt.link}{excerpt.text}") - 20) < 0:
            return found[: count or 1]
    return found


def _citing(shown: Sequence[Excerpt], around: Surroundings, notes: list[str]) -> Output:
    blocks = [
        f"{untrusted(each.title, each.text.strip(), around.redactor, _room(around))}\nLink: {each.link}"
        for each in shown
    ]
    read = {each.document.id: each.document.sha256 for each in shown}
    return Output(
        "\n\n".join([*blocks, _CITE if shown else "No matches. Try other words.", *(f"[{note}]" for note in notes)]),
        sources=Sources(grants=tuple((GRANT, id) for id in read)),
        facts={"documents_read": read},
    )


def _caveats(progress: Progress) -> list[str]:
    notes = []
    if progress.indexed < progress.files:
        notes.append(f"Only {progress.indexed:,} of {progress.files:,} documents are indexed yet. Search again.")
    if progress.problem:
        notes.append(f"Search by meaning is held up, so keywords count for more. {progress.problem['detail']}")
    elif progress.embedded is not None and progress.embedded < progress.indexed:
        notes.append(f"Only {progress.embedded:,} documents can be found by meaning yet, and the rest by keywords.")
    return notes
