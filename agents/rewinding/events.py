from agents.events import EventData


class Turning(EventData):
    from_seq: int


class Rewound(Turning):
    """The session goes on from event `from_seq`, and the model forgets those between. `files` counts those put back."""

    type = "rewound"
    files: int


class Forked(Turning):
    """The events up to `from_seq` are copies of those of `origin_id`, whose runs they name and whose bill has them."""

    type = "forked"
    origin_id: str
