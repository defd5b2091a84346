"""Every type of event, for the schema and the reference."""

from agents import events
from agents.events import EventData
from agents.memory import events as memory_events
from agents.rewinding import events as rewinding_events

_MODULES = (events, memory_events, rewinding_events)

EVENT_TYPES: tuple[type[EventData], ...] = tuple(
    each
    for module in _MODULES
    for each in vars(module).values()
    if isinstance(each, type)
    and issubclass(each, EventData)
    and each.__module__ == module.__name__
    and "type" in vars(each)
)
