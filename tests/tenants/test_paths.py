"""The path matcher, on plain data."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenants.caps import PATH_RULES
from tenants.paths import SECRET_RULES, PathPolicy, Rule, check_pattern, clean_path
from tenants.problems import Forbidden, Invalid
from tests.support.origins import Origin


def deny(pattern, *exceptions, access="read"):
    return Rule(pattern, "deny", access, exceptions)


def allow(pattern, *exceptions, access="read"):
    return Rule(pattern, "allow", access, exceptions)


def readable(rules, paths):
    return list(filter(PathPolicy(tuple(rules)).can_read, paths))


@pytest.mark.parametrize(
    ("pattern", "matched", "missed"),
    [
        ("vault", ["vault", "vault/a", "a/vault", "a/vault/b"], ["vaults", "my-vault"]),
        ("vault/", ["vault/", "vault/a/b", "a/vault/b"], ["vault", "a/vault"]),
        ("/vault", ["vault", "vault/a"], ["a/vault"]),
        ("a/vault", ["a/vault", "a/vault/b"], ["b/a/vault"]),
        ("*.pem", [".pem", "a.pem", "a/b.pem", "a.pem/b"], ["apem", "a.pem.txt"]),
        ("a/*.md", ["a/b.md"], ["a/b/c.md"]),
        ("a/**/b", ["a/b", "a/x/b", "a/x/y/b/c"], ["a/xb", "x/a/b"]),
        ("**/b", ["b", "a/x/b"], ["ab"]),
        ("a/**", ["a/b", "a/b/c"], ["a", "ab/c"]),
        ("**", ["a", "a/b"], []),
        ("a?c", ["abc", "aéc", "aßc", "a\nc"], ["ac", "a/c", "abbc"]),
        ("app/[id]/", ["app/[id]/page"], ["app/i/page"]),
        ("a+(b)|{c}$", ["a+(b)|{c}$"], ["aab", "c"]),
        ("#note", ["#note"], ["note"]),
        ("a\\b", ["a\\b"], ["ab"]),
        ("secret", ["line\nbreak/secret", "secret/line\nbreak", "\udcff/secret"], ["secret\n"]),
        ("caf\u00e9/", ["caf\u00e9/a", "cafe\u0301/a"], ["cafe/a"]),
        ("cafe\u0301/", ["caf\u00e9/a", "cafe\u0301/a"], ["cafe/a"]),
    ],
)
def test_a_pattern_names_the_same_paths_to_deny_and_to_allow(pattern, matched, missed):
    assert readable([deny(pattern)], matched + missed) == missed
    assert readable([allow(pattern)], matched + missed) == matched


@pytest.mark.parametrize(
    ("pattern", "twin"),
    [
        ("vault/", "VAULT/a"),
        ("Vault/", "vault/a"),
        ("caf\u00e9/", "CAFE\u0301/a"),
        ("stra\u00dfe/", "STRASSE/a"),
        ("keys/", "\u212aeys/a"),
        ("vault/", "va\u200cult/a"),
    ],
)
def test_a_name_that_some_file_system_takes_for_the_same_can_close_a_path_but_not_open_one(pattern, twin):
    assert not readable([deny(pattern)], [twin])
    assert not readable([allow(pattern)], [twin])
    assert not readable([deny("**", pattern)], [twin])
    assert not readable([allow("**", pattern)], [twin])


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([], ["docs/a", "src/a", "src/key"]),
        ([allow("src/")], ["src/a", "src/key"]),
        ([allow("src/a"), allow("docs/")], ["docs/a", "src/a"]),
        ([allow("src/key"), deny("src/")], []),
        ([deny("src/", "a")], ["docs/a", "src/a"]),
        ([deny("src/", "a"), deny("a")], []),
        ([allow("src/", "key")], ["src/a"]),
        ([allow("src/", access="write"), deny("docs/", access="write")], ["docs/a", "src/a", "src/key"]),
    ],
)
def test_a_deny_beats_every_allow_in_any_order(rules, expected):
    paths = ["docs/a", "src/a", "src/key"]
    assert readable(rules, paths) == readable(reversed(rules), paths) == expected


def test_writing_needs_reading():
    policy = PathPolicy((allow("src/", access="write"), deny("src/key"), deny("*.lock", access="write")))
    assert list(filter(policy.can_write, ["src/a", "src/key", "src/a.lock", "docs/a"])) == ["src/a"]


def test_the_default_rules_hide_secrets_and_leave_source():
    secrets = [".env", "app/.env", ".ENV", ".env.production", "tls/server.key", "id_rsa", "home/.aws/credentials"]
    source = [".env.example", "app/.env.sample", "credentials.py", "environment.py", "id_rsa.pub", "keys.py"]
    assert readable(SECRET_RULES, secrets + source) == source


def test_the_most_rules_of_the_worst_patterns_still_give_an_answer():
    rules = [deny(f"{number:04}{'*?' * 248}") for number in range(PATH_RULES.most)]
    last = f"{PATH_RULES.most - 1:04}{'x' * 248}"
    assert readable(rules, ["a.txt", last]) == ["a.txt"]
    assert readable([deny("**/" * 100 + "*a" * 50 + "b")], [path := "a/" * 1000 + "a" * 250]) == [path]


@pytest.mark.parametrize("pattern", ["!a", "/", "//a", "a//b", "./a", "a/../b"])
def test_a_pattern_that_would_not_do_what_it_seems_to_is_refused(pattern):
    with pytest.raises(Invalid):
        check_pattern(pattern)


@pytest.mark.parametrize(
    "path",
    [
        "/a",
        "..",
        "../a",
        "a/../b",
        "a\\..\\b",
        ".git",
        "a/.GIT/config",
        ".git./a",
        "git~1/a",
        ".g\u200cit/a",
        "a\\.git",
    ],
)
def test_a_path_that_leaves_the_files_is_refused(path):
    with pytest.raises(Forbidden):
        clean_path(path)


def test_a_path_has_one_plain_form():
    assert [clean_path(path) for path in ("./a//b/", ".", "a..b", ".github/a")] == ["a/b", "", "a..b", ".github/a"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return Origin(tmp_path_factory.mktemp("ignore") / "checkout", checkout=True)


# Left out, since the two differ on purpose: capitals, brackets, escapes, and `**` within a name.
pattern_names = st.sampled_from(["a", "b", "ab", "a.b", "*", "**", "?", "a*", "*b", "*.b", "a?", "?*", "*a*"])
patterns = st.tuples(
    st.sampled_from(["", "/"]),
    st.lists(pattern_names, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "/"]),
).map("".join)
paths = st.lists(st.sampled_from(["a", "b", "ab", "ba", "a.b", ".b"]), min_size=1, max_size=4).map("/".join)


@settings(max_examples=120)
@given(patterns=st.lists(patterns, min_size=1, max_size=2), paths=st.lists(paths, min_size=15, max_size=15))
def test_patterns_mean_what_they_mean_to_git(checkout, patterns, paths):
    (checkout.path / ".gitignore").write_text("\n".join(patterns) + "\n")
    command = ["git", "-c", "core.excludesFile=", "check-ignore", "--no-index", "--stdin"]
    done = subprocess.run(command, cwd=checkout.path, input="\n".join(paths), capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    ignored = done.stdout.split()
    assert readable(map(allow, patterns), paths) == ignored
    assert readable(map(deny, patterns), paths) == [path for path in paths if path not in ignored]


any_rule = st.builds(
    Rule,
    patterns,
    st.sampled_from(["allow", "deny"]),
    st.sampled_from(["read", "write"]),
    st.tuples() | st.tuples(patterns),
)


@settings(max_examples=120)
@given(rules=st.lists(any_rule, max_size=5), paths=st.lists(paths, min_size=15, max_size=15))
def test_the_rule_that_is_named_is_the_one_that_decides(rules, paths):
    policy = PathPolicy(tuple(rules))
    open_by_default = not any((rule.effect, rule.access) == ("allow", "read") for rule in rules)
    for path in (*paths, *map(str.upper, paths)):
        rule = policy.deciding_rule("read", path)
        assert policy.can_read(path) == (rule.effect == "allow" if rule else open_by_default)
