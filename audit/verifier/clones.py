"""Checks the commits of a git clone. It trusts neither the clone's settings nor its replacement objects."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from audit.verifier import Rejected
from audit.verifier.commits import NOTES, diff_hash, is_signed, verify_receipt
from audit.verifier.notes import Key

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_GIT = ("git", "--no-replace-objects", "-c", "core.warnAmbiguousRefs=true")
_START = re.compile(rb"tree (\w+)\n((?:parent \w+\n)*)")  # git takes no later line for a parent
_SHALLOW = "This clone lacks some of the history that is needed. Fetch more, as with: git fetch --unshallow"
_COUNTED = {"agent.prompt": "prompt", "agent.steer": "steer", "change:decide": "decision", "check:end": "check"}


class Clone:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _git(self, *arguments: str, failing: str = "") -> bytes:
        environment = {**os.environ, "LC_ALL": "C"}
        done = subprocess.run([*_GIT, *arguments], cwd=self._folder, env=environment, capture_output=True)
        said = done.stderr.decode(errors="replace").strip()
        if found := re.search("refname '(.*)' is ambiguous", said):  # git would take a tag, which anyone may push
            raise Rejected(f"The name {found[1]} is ambiguous in this clone. Give a full id, or refs/remotes/….")
        if done.returncode:
            raise Rejected(failing or "Git said: " + said.partition("\n")[0])
        return done.stdout

    def _read(self, commit: str) -> tuple[bytes, str, list[str]]:
        """Its bytes, its tree and its parents."""
        if not (start := _START.match(raw := self._git("cat-file", "commit", commit))):
            raise Rejected("It is not a commit that git would write.")
        return raw, start[1].decode(), start[2].decode().split()[1::2]

    def commits(self, revision: str) -> list[str]:
        """Of a range, oldest first. A gate must not pass because it was shown too few."""
        if ".." in revision:
            listed = self._git("rev-list", "--reverse", "--parents", "--end-of-options", revision, "--").decode()
            if not (rows := [line.split() for line in listed.splitlines()]):
                raise Rejected(f"{revision} holds no commit, so nothing was checked. The older end comes first.")
            if any(self._read(commit)[2] != parents for commit, *parents in rows):
                raise Rejected(_SHALLOW)
            return [commit for commit, *_ in rows]
        self._git("rev-parse", "--git-dir")
        unknown = f"This clone has no commit {revision}. Fetch it first."
        return (
            self._git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}", failing=unknown)
            .decode()
            .split()
        )

    def verify(self, commit: str, keys: Sequence[Key], receipt: bytes | None, *, allow_merges: bool) -> str:
        """Returns what was proved."""
        raw, tree, parents = self._read(commit)
        if len(parents) > 1:
            return self._verify_merge(tree, parents, allow_merges)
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
        fields = self._git("diff-tree", *options, parent, commit, "--", ":/", failing=_SHALLOW).split(b"\0")[:-1]
        facts = (each[1:].decode().rpartition(" ")[0] for each in fields[::2])
        return diff_hash(zip(fields[1::2], facts, strict=True))

    def _verify_merge(self, tree: str, parents: list[str], allowed: bool) -> str:
        if not allowed:
            raise Rejected("It is a merge, which has no receipt. --allow-merges passes a range's clean merges.")
        unclean = "It is a merge that git 2.38 or later does not make by itself, so it holds changes of its own."
        if self._git("merge-tree", "--write-tree", *parents, failing=unclean).decode().strip() != tree:
            raise Rejected(unclean)
        return "It is a merge that adds nothing of its own."
