"""Path rules: which files of a repository one member may read or write.

Patterns follow gitignore, except that only `*`, `**` and `?` are special. A folder is asked about
with a trailing slash.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import re2

from tenants.problems import Forbidden, Invalid

Access = Literal["read", "write"]
Matcher = Callable[[str], bool]

LONGEST_PATH = 4096
LONGEST_NAME = 255
_MOST_IN_ONE_REGEX = 50  # RE2 caps a program's size, and this many of the longest patterns fit
# What macOS or Windows would take for ".git": see is_hfs_dotgit and is_ntfs_dotgit in git.
_IGNORED_BY_HFS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_DOT_GIT = re.compile(r"(?:^|[/\\])(?:\.git|git~1)[. ]*(?:$|[/\\:])", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_git_folder(path: str) -> bool:
    return bool(_DOT_GIT.search(_IGNORED_BY_HFS.sub("", path)))


def clean_path(path: str) -> str:
    """The plain form of a path that came from outside; "" is the root."""
    if "\0" in path:
        raise Invalid("invalid_path", "A path cannot hold a NUL character.")
    names = [name for name in path.split("/") if name not in ("", ".")]
    if len(path) > LONGEST_PATH or any(len(name.encode(errors="replace")) > LONGEST_NAME for name in names):
        raise Invalid("invalid_path", f"A path may have {LONGEST_PATH} characters, a name {LONGEST_NAME} bytes.")
    if path.startswith("/") or ".." in path.replace("\\", "/").split("/"):
        raise Forbidden(
            "path_outside_repository",
            f"{path} is refused: give a path from the repository's root, with no '..' and no leading '/'.",
        )
    if is_git_folder(path):
        raise Forbidden("path_outside_repository", f"{path} is refused: .git is not part of the files.")
    return "/".join(names)


def spell(path: str) -> str:
    """A name as a person or model would type it: composed, with U+FFFD for bytes that are not UTF-8."""
    return path if path.isascii() else unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", path))


def fold(path: str) -> str:
    """Equal for names that a case-insensitive file system takes for the same."""
    if path.isascii():
        return path.lower()
    return spell(unicodedata.normalize("NFD", spell(_IGNORED_BY_HFS.sub("", path))).casefold())


def translate(pattern: str) -> str:
    body = pattern.strip("/")
    anchored = pattern.startswith("/") or "/" in body
    *folders, last = body.split("/")

    def name(text: str) -> str:
        return "".join({"*": "[^/]*", "?": "[^/]"}.get(char) or re2.escape(char) for char in text)

    head = "".join("(?:.*/)?" if folder == "**" else f"{name(folder)}/" for folder in folders)
    tail = "/.*" if pattern.endswith("/") else "(?:/.*)?"
    return f"{'' if anchored else '(?:.*/)?'}{head}{name(last)}{tail}"


def _compile(patterns: Sequence[str], form: Callable[[str], str]) -> Matcher:
    if not patterns:
        return lambda path: False
    if len(patterns) > _MOST_IN_ONE_REGEX:
        first, rest = _compile(patterns[:_MOST_IN_ONE_REGEX], form), _compile(patterns[_MOST_IN_ONE_REGEX:], form)
        return lambda path: first(path) or rest(path)
    source, options = "|".join(translate(form(pattern)) for pattern in patterns), re2.Options()
    options.log_errors = False
    # RE2 takes linear time, so no pattern can stall the server. (?s): a name may hold a newline.
    matches = re2.compile(f"(?s:{source})".encode(), options).fullmatch
    return lambda path: matches(form(path).encode()) is not None


def _matcher(patterns: Sequence[str], *, wide: bool) -> Matcher:
    """Whatever closes a path matches in any letter case; whatever opens one matches only as written."""
    exact = _compile(patterns, spell)
    if not wide:
        return exact
    folded = _compile(patterns, fold)
    # Folding can change a name's length, which `?` would notice, so other scripts are tried both ways.
    return lambda path: folded(path) or (not path.isascii() and exact(path))


@dataclass(frozen=True)
class Rule:
    pattern: str
    effect: Literal["allow", "deny"]
    access: Access
    exceptions: tuple[str, ...] = ()


def _any_of(rules: Sequence[Rule], *, deny: bool) -> Matcher:
    plain = _matcher([rule.pattern for rule in rules if not rule.exceptions], wide=deny)
    rest = [
        (_matcher([rule.pattern], wide=deny), _matcher(rule.exceptions, wide=not deny))
        for rule in rules
        if rule.exceptions
    ]
    any_hit = _matcher([rule.pattern for rule in rules if rule.exceptions], wide=deny)  # most paths end here
    return lambda path: plain(path) or (any_hit(path) and any(hit(path) and not spared(path) for hit, spared in rest))


@dataclass(frozen=True)
class PathPolicy:
    """The rules that bind one member. Equal policies hash alike, so results can be cached under them."""

    rules: tuple[Rule, ...] = ()
    hidden: frozenset[str] = frozenset()  # exact paths that are denied besides

    def can_read(self, path: str) -> bool:
        return path not in self.hidden and self._readable(path)

    def can_write(self, path: str) -> bool:
        return self.can_read(path) and self._writable(path)

    def allows(self, access: Access, path: str) -> bool:
        return self.can_read(path) if access == "read" else self.can_write(path)

    def deciding_rule(self, access: Access, path: str) -> Rule | None:
        """A deny for this access that matches, or else an allow that does."""
        matching = [rule for rule, matches in self._each if rule.access == access and matches(path)]
        return min(matching, key=lambda rule: rule.effect != "deny", default=None)

    @cached_property
    def _each(self) -> list[tuple[Rule, Matcher]]:
        return [(rule, _any_of([rule], deny=rule.effect == "deny")) for rule in self.rules]

    @cached_property
    def _readable(self) -> Matcher:
        return self._gate("read")

    @cached_property
    def _writable(self) -> Matcher:
        return self._gate("write")

    def _gate(self, access: Access) -> Matcher:
        allows = [rule for rule in self.rules if (rule.effect, rule.access) == ("allow", access)]
        denies = [rule for rule in self.rules if (rule.effect, rule.access) == ("deny", access)]
        allowed, denied = _any_of(allows, deny=False), _any_of(denies, deny=True)
        return lambda path: not denied(path) and (not allows or allowed(path))


def refuse_path(path: str, access: Access) -> Forbidden:
    """One message whether or not the path exists, naming only what the caller named."""
    return Forbidden(
        "path_denied",
        f"The repository's path rules do not let you {access} {path}. An admin of the repository sets them.",
    )


def check_pattern(pattern: str) -> str:
    if pattern.startswith("!"):
        raise Invalid("invalid_pattern", "'!' is not special here: put exceptions in `except`.")
    if any(name in ("", ".", "..") for name in pattern.removeprefix("/").removesuffix("/").split("/")):
        raise Invalid(
            "invalid_pattern",
            f"{pattern!r} could match nothing. Write it from the root, like secrets/, /docs/*.md or **.",
        )
    return pattern


SECRET_RULES = (
    Rule(".env", "deny", "read"),
    Rule(".env.*", "deny", "read", (".env.example", ".env.sample", ".env.template", ".env.dist")),
    *(
        Rule(pattern, "deny", "read")
        for pattern in (
            *(".envrc", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.kdbx", ".ssh/"),
            *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".git-credentials", ".pgpass"),
            *(".pypirc", "credentials.json", "**/.aws/credentials", "**/.docker/config.json"),
        )
    ),
)
