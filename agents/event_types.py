"""Every type of event, for the schema and the reference."""

from agents import events
from agents.conferring import events as conferring
from agents.delegating import events as delegating
from agents.events import EventData
from agents.goals import events as goals
from agents.memory import events as memory_events
from agents.rewinding import events as rewinding_events

_MODULES = (events, conferring, delegating, goals, memory_events, rewinding_events)

EVENT_TYPES: tuple[type[EventData], ...] = tuple(
    each
    for module in _MODULES
    for each in vars(module).values()
    if isinstance(each, type)
    and issubclass(each, EventData)
    and each.__module__ == module.__name__
    and "type" in vars(each)
)
