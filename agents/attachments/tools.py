"""Reads what a message had no room for, or what compaction took away."""

import re
from itertools import islice

from django.db.models import QuerySet
from pydantic import Field

from agents.attachments.models import Attachment
from agents.attachments.telling import start_of, text_of
from agents.providers.base import ToolSpec
from agents.tools.base import Output, Setting, Surroundings, Tool
from agents.tools.outside import LONGEST, untrusted
from tenants.prepared import Prepared
from tenants.problems import Invalid

MOST_MATCHES, AROUND = 30, 150
_FOR_THE_FRAME = 200  # tokens


def _texts_of(session_id: str) -> QuerySet[Attachment]:
    return Attachment.objects.filter(uses__session=session_id).exclude(kind=Attachment.Kind.IMAGE)


_has_texts = Prepared(lambda session_id: _texts_of(session_id).values_list("id")[:1])


class ReadAttachment(Tool):
    """Read or search a text file or PDF that the member attached."""

    tool_name = "read_attachment"
    capability = "read"
    quick = False

    id: str = Field(max_length=200)
    start: int = Field(default=0, ge=0, description="The character to begin at.")
    find: str = Field(default="", max_length=200, description="List the places that hold this text, in any case.")

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        return cls.spec() if _has_texts(setting.session.id) else None

    def run(self, around: Surroundings) -> Output:
        told = {id: each for id, each in around.history.attached.items() if not each.image}
        if self.id not in told or (row := _texts_of(around.session.id).filter(pk=self.id).first()) is None:
            listed = ", ".join(f"{id} ({each.name})" for id, each in told.items()) or "none"
            raise Invalid("attachment_not_found", f"That attachment cannot be read. Those that were sent: {listed}.")
        text, room = text_of(row, around.redactor), max(min(around.longest_result, LONGEST) - _FOR_THE_FRAME, 100)
        shown, following = self._search(text, room) if self.find else self._read(text, room)
        note = f"There is more: go on with start={following}." if following < len(text) else "That is all."
        said = f"{untrusted(row.name, shown, around.redactor)}\n[It has {len(text)} characters. {note}]"
        return Output(said, facts={"attachment_id": row.id})

    def _read(self, text: str, room: int) -> tuple[str, int]:
        shown = start_of(text[self.start :], room)
        return shown, self.start + len(shown)

    def _search(self, text: str, room: int) -> tuple[str, int]:
        most = max(min(room // (2 * AROUND), MOST_MATCHES), 1)
        matches = re.compile(re.escape(self.find), re.IGNORECASE).finditer(text, min(self.start, len(text)))
        found, rows = list(islice(matches, most + 1)), []
        for match in found[:most]:
            before = text[max(match.start() - AROUND, 0) : match.start()].rpartition("\n")[2]
            after = text[match.end() : match.end() + AROUND].partition("\n")[0]
            rows.append(f"{match.start() - len(before)}: {before}{match[0]}{after}")
        return "\n".join(rows) or "No matches.", found[most].start() if found[most:] else len(text)
