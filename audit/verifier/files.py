"""Checks an export, which is a whole log, or an extract, whose records each bring a proof. Both end in a checkpoint."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

import orjson

from audit.verifier import Rejected
from audit.verifier.lines import read_record, read_row
from audit.verifier.links import ERASURE, RESTORE, UNACCOUNTED, Chain, Entry, Fault, check_entry, named_by
from audit.verifier.merkle import Frontier, is_included
from audit.verifier.notes import Checkpoint, Key, decode, origin_of

BUNDLE, RECEIPT = "audit:bundle", "change:receipt"  # an extract's last record, which lists its others
LONGEST_LINE = 2**26
Progress = Callable[[int], None]


@dataclass
class Verified:
    checkpoint: Checkpoint
    records: int
    erased: int
    extract: list[Entry] = field(default_factory=list)  # empty for a whole log


class _AtLine(Rejected):
    def __init__(self, line: int, cause: object) -> None:
        super().__init__(f"Line {line}: {cause}")


def verify(
    file: IO[bytes], keys: Sequence[Key], earlier: Checkpoint | None = None, progress: Progress = lambda _: None
) -> Verified:
    """`earlier` is a checkpoint that a whole log must still agree with. `progress` is told the bytes read."""
    body: _Log | _Extract | None = None
    lines, number = _lines(file, progress), 0
    for number, line in lines:
        try:
            row = read_row(line)
            if body is None:
                body = _Extract(earlier) if "proof" in row else _Log(earlier)
            if row.keys() != {"checkpoint"}:
                body.add(read_record(row), row, number)
                continue
            checkpoint = Checkpoint.open(str(row["checkpoint"]), keys)
            if following := next(lines, None):
                raise _AtLine(following[0], "It follows the checkpoint, which must be the last line.")
            return body.end(checkpoint)
        except _AtLine:
            raise
        except Rejected as error:
            raise _AtLine(number, error) from None
    raise _AtLine(number + 1, "The file was cut short: it does not end with a checkpoint.")


def _lines(file: IO[bytes], progress: Progress) -> Iterator[tuple[int, bytes]]:
    done = 0
    for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), b""), 1):
        done += len(line)
        if not number % 4096:
            progress(done)
        if len(line) > LONGEST_LINE:
            raise _AtLine(number, f"It is longer than {LONGEST_LINE:,} bytes, which no record is.")
        if line := (line.removeprefix(BOM_UTF8) if number == 1 else line).strip():
            yield number, line


def describe_restore(seq: int, time: str, detail: Any) -> str:
    taken = f", from a backup taken at {detail['taken_at']!a}" if "taken_at" in (detail or ()) else ""
    return (
        f"The log says that it was restored at {time!a}{taken}, which ended at record {seq - 1}. "
        "What had been written after that is lost."
    )


def _check_origin(tenants: set[str], checkpoint: Checkpoint) -> None:
    if set(map(origin_of, tenants)) != {checkpoint.origin}:
        raise Rejected(f"The checkpoint is of {checkpoint.origin!a}, and the records are of another log.")


class _Log:
    def __init__(self, earlier: Checkpoint | None) -> None:
        self._chain, self._tree, self._tenants = Chain(), Frontier(), set[str]()
        self._earlier, self._earlier_root, self._restore = earlier, b"", ""
        self._erased, self._offsets = 0, [(0, 0)]  # from which record on, lines are numbered how much higher

    def add(self, entry: Entry, row: dict[str, Any], line: int) -> None:
        if fault := self._chain.add(entry):
            raise Rejected(fault)
        if "proof" in row or "detail" not in row:
            raise Rejected("It belongs to a bundle or a receipt, and the lines before it to an export.")
        leaf, earlier = entry.leaf, self._earlier
        self._tree.add(bytes.fromhex(entry.hash))
        self._tenants.add(str(leaf.tenant))
        self._erased += entry.detail is None
        if line - leaf.seq != self._offsets[-1][1]:
            self._offsets.append((leaf.seq, line - leaf.seq))
        if earlier and leaf.seq == earlier.size:
            self._earlier_root = self._tree.root
        if earlier and leaf.type == RESTORE and leaf.seq <= earlier.size:
            self._restore = describe_restore(leaf.seq, leaf.time, row["detail"])

    def end(self, checkpoint: Checkpoint) -> Verified:
        size, earlier = self._chain.size, self._earlier
        if size < checkpoint.size:
            raise Rejected(Fault(size + 1, f"was removed: the checkpoint covers {checkpoint.size} records"))
        if size > checkpoint.size:
            raise self._at(Fault(checkpoint.size + 1, "was added: the checkpoint does not cover it"))
        if self._tree.root != checkpoint.root:
            raise Rejected("The records were rewritten: they are not the ones that the checkpoint signs.")
        _check_origin(self._tenants, checkpoint)
        if fault := self._chain.end():
            raise self._at(fault)
        if earlier and earlier.origin != checkpoint.origin:
            raise Rejected(f"The earlier checkpoint is of another log, {earlier.origin!a}.")
        if earlier and self._earlier_root != earlier.root:
            cut = f"The log was cut to {size} records, or this export is older than"
            cause = cut if size < earlier.size else "The log was rewritten or forked: it does not begin with"
            raise Rejected(f"{cause} the {earlier.size} records of the earlier checkpoint. {self._restore}".strip())
        return Verified(checkpoint, size, self._erased)

    def _at(self, fault: Fault) -> Rejected:
        return _AtLine(fault.seq + max(offset for seq, offset in self._offsets if seq <= fault.seq), fault)


class _Extract:
    def __init__(self, earlier: Checkpoint | None) -> None:
        if earlier:
            raise Rejected("This is a bundle or a receipt. Only a whole export can be compared with a checkpoint.")
        self._found: list[tuple[Entry, list[bytes], int, bool]] = []

    def add(self, entry: Entry, row: dict[str, Any], line: int) -> None:
        if fault := check_entry(entry):
            raise Rejected(fault)
        if self._found and entry.leaf.seq <= self._found[-1][0].leaf.seq:
            raise Rejected(Fault(entry.leaf.seq, "was moved or repeated"))
        try:
            if type(row["proof"]) is not list:
                raise TypeError
            self._found.append((entry, list(map(decode, row["proof"])), line, "detail" in row))
        except (KeyError, TypeError, ValueError):
            raise Rejected(Fault(entry.leaf.seq, "has no proof that can be read")) from None

    def end(self, checkpoint: Checkpoint) -> Verified:
        entries = [entry for entry, *_ in self._found]
        _check_origin({str(entry.leaf.tenant) for entry in entries}, checkpoint)
        last = entries[-1]
        if last.leaf.type not in (BUNDLE, RECEIPT) or last.detail is None:
            raise Rejected("The record that lists the others was removed. It belongs just before the checkpoint.")
        erasures = [seqs for entry in entries if entry.leaf.type == ERASURE for seqs in named_by(entry)]
        listed = (seq for seqs in named_by(last) for seq in seqs)
        for entry, proof, line, shown in self._found:
            seq, expected = entry.leaf.seq, next(listed, last.leaf.seq)
            if not is_included(bytes.fromhex(entry.hash), seq - 1, checkpoint.size, checkpoint.root, proof):
                raise _AtLine(line, Fault(seq, "is not in the log that the checkpoint signs, or its proof was changed"))
            if seq != expected:
                raise _AtLine(line, Fault(min(seq, expected), "was added" if seq < expected else "was removed"))
            if entry.detail is None and (shown or last.leaf.type == BUNDLE) and not any(seq in s for s in erasures):
                raise _AtLine(line, Fault(seq, UNACCOUNTED))
        erased = sum(entry.detail is None and shown for entry, _, _, shown in self._found)
        return Verified(checkpoint, len(entries), erased, entries)


def detail_of(entry: Entry) -> dict[str, Any]:
    return dict(orjson.loads(entry.detail or "{}"))
