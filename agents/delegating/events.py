from typing import Literal

from agents.events import EventData


class SubagentMoved(EventData):
    """A subagent was queued, started or ended. Its own events are those of the session `subagent_session_id`."""

    type = "subagent"
    subagent_id: str
    title: str
    status: Literal["queued", "running", "succeeded", "failed", "stopped"]
    subagent_session_id: str | None
