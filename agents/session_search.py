"""Finds sessions by their titles, and by what was said in them."""

import json
import re

from django.db.models import Exists, OuterRef, Q, QuerySet

from agents.events import AgentStart, Said, Steered
from agents.models import Event, Session

MOST_WORDS = 8
# An event is stored as JSON text. This reaches into its prose, so that a field's name is never a match.
_WITHIN_PROSE = r'"(?:prompt|message|text)": "(?:[^"\\]|\\u....|\\[^u])*'


def matching(sessions: QuerySet[Session], query: str) -> QuerySet[Session]:
    """Each word must be in the title, a prompt, a steer or a reply."""
    spoken = Event.objects.filter(session=OuterRef("pk"), type__in=(AgentStart.type, Steered.type, Said.type))
    for word in query.split()[:MOST_WORDS]:
        stored = json.dumps(word)[1:-1]
        said = spoken.filter(data__icontains=stored).filter(data__iregex=_WITHIN_PROSE + re.escape(stored))
        sessions = sessions.filter(Q(title__icontains=word) | Exists(said))
    return sessions
