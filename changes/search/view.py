"""The documents of one workspace, and quick passes over their texts."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from changes.retrieval.store import Document, Store

LONGEST_STRETCH = 2**22
_Value = TypeVar("_Value")


@dataclass
class Stretch:
    """Texts that follow each other both in the store and by path, so that one call searches them all."""

    start: int
    end: int
    paths: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)

    def suspects(self, store: Store, pattern: Any) -> Iterator[str]:
        """Every file in which the pattern matches, and perhaps more. It must not ask for a text's start or end."""
        data, at = store.read(self.start, self.end - self.start), 0
        while at < len(self.paths) and (match := pattern.search(data, self.starts[at])):
            at = bisect_right(self.starts, match.start())
            yield self.paths[at - 1]
            if at < len(self.paths) and match.end() > self.starts[at]:  # it might run on to the end from each file
                yield from self.paths[at:]
                return


def stretches(documents: Iterable[tuple[str, Document]]) -> list[Stretch]:
    found: list[Stretch] = []
    for path, (_, start, size, *_) in documents:
        if not size:
            continue
        if not found or found[-1].end != start or start + size - found[-1].start > LONGEST_STRETCH:
            found.append(Stretch(start, start))
        last = found[-1]
        last.paths.append(path)
        last.starts.append(start - last.start)
        last.end = start + size + 1
    return found


@dataclass(frozen=True)
class View:
    """Only what the member may read. Threads share it."""

    documents: Mapping[str, Document]  # by path, in order
    missing: list[str]  # files that are not indexed yet
    _worked_out: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def remember(self, name: str, work_out: Callable[[], _Value], version: Hashable = None) -> _Value:
        known = self._worked_out.get(name)
        if known is None or known[0] != version:
            known = self._worked_out[name] = version, work_out()
        return cast(_Value, known[1])

    @property
    def total(self) -> int:
        return len(self.documents) + len(self.missing)

    @cached_property
    def paths(self) -> dict[int, list[str]]:
        """By the id of their document."""
        found: dict[int, list[str]] = {}
        for path, document in self.documents.items():
            found.setdefault(document.id, []).append(path)
        return found

    @cached_property
    def stretches(self) -> list[Stretch]:
        return stretches(self.documents.items())

    @cached_property
    def altered(self) -> list[str]:
        """Files whose stored text is not their own: a secret is masked, or they were too large to keep."""
        return [path for path, document in self.documents.items() if not document.verbatim]
