"""A session's events over as many connections as it takes: each stored one once, and in order."""

import json
import time
from collections.abc import Generator, Iterable, Iterator

from countersign.client.errors import UnexpectedAnswer
from countersign.client.results import Event
from countersign.client.transport import Transport, pauses

QUIET_SECONDS = 45  # three heartbeats


def follow(transport: Transport, path: str, after: int) -> Generator[Event, None, None]:
    waits = pauses()
    while True:
        for event in events_in(transport.stream(f"{path}?after={after}", QUIET_SECONDS)):
            after, waits = event.seq or after, pauses()
            yield event
        transport.on_retry("The connection was lost.", pause := next(waits))
        time.sleep(pause)


def events_in(lines: Iterable[bytes]) -> Iterator[Event]:
    """An event that was cut off before its empty line is dropped, and so is asked for again."""
    data: list[bytes] = []
    for line in lines:
        if line.startswith(b"data:"):
            data.append(line[5:])
        elif data and line in (b"\n", b"\r\n"):
            try:
                event = Event(json.loads(b"".join(data)))
            except ValueError:
                raise UnexpectedAnswer("The server sent an event that is not JSON.") from None
            yield event
            data = []
