"""What the agent gets from searching, outlining and editing."""

from tests.changes.steps import edit, move, write
from tests.search.asking import places, search

CART = "class Cart:\n    def total(self):\n        return 1\n"


def test_every_mode_sees_staged_edits_and_the_repository_does_not(make_session, owner, act):
    session = make_session({"cart.py": CART, "till.py": "Cart().total()\n"})
    assert places(owner, session.change.path, "total", "definitions") == ["cart.py:2"]
    act(session, edit("cart.py", "total", "amount"), move("till.py", "pay.py"))
    assert act(
        session,
        search("amount", "definitions"),
        search("total", "references"),
        search("amounts", "ranked"),
        ("outline_file", {"path": "cart.py"}),
    ) == [
        "cart.py:2:def amount(self):",
        "pay.py:1:Cart().total()",
        "cart.py:2:    def amount(self):\ncart.py:3:        return 1",
        "1-3\tclass Cart:\n2-3\t  def amount(self):",
    ]
    assert act(session, search("total", "definitions"))[0].startswith("No matches.")
    assert places(owner, f"/api/repos/{session.repo}", "amount", "ranked") == []
    assert places(owner, owner.open_session(session.repo).change.path, "amount", "definitions") == []


def test_a_new_syntax_error_is_reported_and_the_edit_is_still_staged(make_session, act):
    session = make_session({"cart.py": CART, "old.go": "package a\nfunc (\n"})
    broken, mended, old, prose, new = act(
        session,
        edit("cart.py", "return 1", "return (1"),
        edit("cart.py", "return (1", "return 2"),
        edit("old.go", "package a", "package b"),
        write("notes.txt", "((("),
        write("new.rs", "fn a() {}\nfn b( {}\n"),
    )
    assert "new Python syntax error, at or near line 3" in broken
    assert "new Rust syntax error, at or near line 2" in new
    assert ["Warning" in result for result in (mended, old, prose)] == [False] * 3
    assert session.change.read("new.rs") == "fn a() {}\nfn b( {}\n"


def test_what_a_search_or_an_outline_shows_counts_as_read(make_session, owner, act):
    first = make_session({"cart.py": CART})
    guest = owner.add_bot("developer", first.repo, "read")
    owner.add_rule(first.repo, "cart.py", role="developer")
    for wanted in (search("total", "ranked"), ("outline_file", {"path": "cart.py"})):
        act(session := owner.open_session(first.repo), wanted)
        owner.patch(session.path, {"shared": True})
        assert guest.get(f"{session.path}/events", expect=403)["code"] == "session_reads_more"
    assert [record["detail"]["files_read"] for record in owner.audit(type="tool:call")] == [["cart.py"]] * 2
