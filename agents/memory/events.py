from agents.events import EventData


class LessonProposed(EventData):
    """The agent proposed a lesson. Its member keeps or drops it at `/api/memories/{id}`."""

    type = "lesson_proposed"
    memory_id: str
    member_id: str
    text: str
