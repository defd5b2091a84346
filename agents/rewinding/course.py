"""Rewinds make a session's log a tree. A course is the way from its start to one event."""

import json
from collections.abc import Iterable

from agents.models import Event
from agents.rewinding.events import Rewound


class Course:
    def __init__(self, rewinds: Iterable[tuple[int, str]], end: int) -> None:
        """Each rewind is its event's `seq` and `data`."""
        self.end, self._left = end, set[int]()
        for seq, data in sorted(rewinds, reverse=True):
            if seq <= end:  # else it was itself rewound
                end = json.loads(data)["from_seq"]
                self._left.update(range(end + 1, seq))

    @classmethod
    def load(cls, session_id: str, end: int) -> "Course":
        return cls(Event.objects.filter(session=session_id, type=Rewound.type).values_list("seq", "data"), end)

    def __contains__(self, seq: int) -> bool:
        return seq <= self.end and seq not in self._left
