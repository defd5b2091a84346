"""Checks the commits of a git clone. It trusts neither the clone's settings nor its replacement objects."""

import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from audit.verifier import Rejected
from audit.verifier.commits import NOTES, diff_hash, is_signed, verify_receipt
from audit.verifier.notes import Key

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_COUNTED = {"agent.prompt": "prompt", "agent.steer": "steer", "change:decide": "decision", "check:end": "check"}


class Clone:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _git(self, *arguments: str, failing: str = "") -> bytes:
        done = subprocess.run(["git", "--no-replace-objects", *arguments], cwd=self._folder, capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise Rejected(failing or f"Git said: {said}")
        return done.stdout

    def commits(self, revision: str) -> list[str]:
        """Of a range, oldest first."""
        if ".." in revision:
            return self._git("rev-list", "--reverse", "--end-of-options", revision, "--").decode().split()
        self._git("rev-parse", "--git-dir")
        unknown = f"This clone has no commit {revision}. Fetch it first."
        return (
            self._git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}", failing=unknown)
            .decode()
            .split()
        )

    def verify(self, commit: str, keys: Sequence[Key], receipt: bytes | None, *, allow_merges: bool) -> str:
        """Returns what was proved."""
        raw = self._git("cat-file", "commit", commit)
        headers = raw.partition(b"\n\n")[0].decode(errors="replace")
        parents = re.findall(r"^parent (\w+)$", headers, re.MULTILINE)
        if len(parents) > 1:
            return self._verify_merge(headers.split()[1], parents, allow_merges)
        if receipt is None:
            lacking = f"It has no receipt. If the origin has one, run: git fetch origin {NOTES}:{NOTES}"
            receipt = self._git(
                "cat-file",
                "blob",
                self._git("notes", f"--ref={NOTES}", "list", commit, failing=lacking).decode().strip(),
            )
        verified = verify_receipt(
            receipt, keys, commit, self._diff_hash(parents[0] if parents else _EMPTY_TREE, commit)
        )
        if not is_signed(raw, keys):
            raise Rejected("None of the keys signed the commit itself. If keys were rotated, give each.")
        counts = Counter(entry.leaf.type for entry in verified.extract)
        bound = ", ".join(f"{counts[type]} {name}{'s' * (counts[type] != 1)}" for type, name in _COUNTED.items())
        return f"Its receipt binds {bound}, under a checkpoint of {verified.checkpoint.size} records."

    def _diff_hash(self, parent: str, commit: str) -> str:
        options = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--ignore-submodules=none")
        shallow = "This clone lacks its parent. Fetch more history, as with: git fetch --unshallow"
        fields = self._git("diff-tree", *options, parent, commit, "--", ":/", failing=shallow).split(b"\0")[:-1]
        facts = (each[1:].decode().rpartition(" ")[0] for each in fields[::2])
        return diff_hash(zip(fields[1::2], facts, strict=True))

    def _verify_merge(self, tree: str, parents: list[str], allowed: bool) -> str:
        if not allowed:
            raise Rejected("It is a merge, which has no receipt. To pass merges that add nothing, give --allow-merges.")
        unclean = "It is a merge that git 2.38 or later does not make by itself, so it holds changes of its own."
        if self._git("merge-tree", "--write-tree", *parents, failing=unclean).decode().strip() != tree:
            raise Rejected(unclean)
        return "It is a merge that adds nothing of its own."
