"""An auditor's side of the log: it takes a new checkpoint only with proof that it extends the last one."""

from collections.abc import Sequence
from typing import Any

import httpx2

from audit.verifier import Rejected
from audit.verifier.files import describe_restore
from audit.verifier.links import RESTORE
from audit.verifier.merkle import is_consistent
from audit.verifier.notes import Checkpoint, Key, decode

PATIENCE = 120  # seconds. A first checkpoint over a long log takes a while.
_UNREADABLE = (KeyError, OverflowError, RecursionError, TypeError, ValueError)


class Silence(Exception):
    """The server said nothing about the log, for good or bad."""

    def __init__(self, cause: str, *, may_pass: bool = True) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


class Watcher:
    def __init__(self, url: str, token: str, keys: Sequence[Key]) -> None:
        self._url, self._token, self._keys = url.rstrip("/"), token, keys
        self.offered: str | None = None

    def follow(self, kept: str | None) -> tuple[str, str]:
        """Returns the checkpoint to keep, and what is new about it."""
        self.offered = None
        old = Checkpoint.open(kept, self._keys) if kept else None
        self.offered = note = self._get("/checkpoint").text
        new = Checkpoint.open(note, self._keys)
        if old is None:
            return note, f"Watching {new.origin} from {new.size} records."
        if new.origin != old.origin:
            raise Rejected(f"The server offers another log, {new.origin!a}.")
        if new == old:
            return note, ""
        if new.size > old.size and is_consistent(old.size, old.root, new.size, new.root, self._proof(old, new)):
            return note, f"The log has grown from {old.size} to {new.size} records, and is consistent."
        if new.size < old.size:
            cause = f"The log was cut: it had {old.size} records, and now has {new.size}."
        else:
            cause = f"The log was rewritten or forked: it no longer begins with the {old.size} records seen before."
        raise Rejected(f"{cause} {self._restore_within(old.size)}".strip())

    def _proof(self, old: Checkpoint, new: Checkpoint) -> list[bytes]:
        answer = self._get("/proofs/consistency", old_size=old.size, size=new.size)
        try:
            return [decode(each) for each in answer.json()["proof"]]
        except _UNREADABLE:
            raise Rejected("The server gave no proof of consistency that can be read.") from None

    def _restore_within(self, size: int) -> str:
        try:
            found = self._get("", type=RESTORE, order="desc").json()["results"]
            last = next(each for each in found if each["seq"] <= size)
            return describe_restore(int(last["seq"]), last["time"], last["detail"])
        except (Rejected, Silence, StopIteration, *_UNREADABLE):
            return ""

    def _get(self, route: str, **query: Any) -> httpx2.Response:
        try:
            headers = {"Authorization": f"Bearer {self._token}"}
            answer = httpx2.get(f"{self._url}/api/audit{route}", params=query, headers=headers, timeout=PATIENCE)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, httpx2.LocalProtocolError, UnicodeError):
            raise Silence("Check the URL, which must begin with https://, and the token.", may_pass=False) from None
        except httpx2.RequestError as error:
            raise Silence(f"The server cannot be reached ({error}).") from None
        if answer.is_success:
            return answer
        said = f"The server answered {answer.status_code}: {_detail_of(answer)!a}"
        if answer.status_code == 409:
            raise Rejected(f"{said}.")
        raise Silence(said, may_pass=answer.status_code == 429 or answer.is_server_error)


def _detail_of(answer: httpx2.Response) -> str:
    try:
        return str(answer.json()["detail"])[:500]
    except _UNREADABLE:
        return answer.reason_phrase
