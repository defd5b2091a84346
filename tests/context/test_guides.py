"""A folder's AGENTS.md reaches the model when it first touches that folder."""

from tests.support.model import call, calls

FILES = {
    "api/AGENTS.md": "Version every route.\n",
    "api/v2/AGENTS.md": "Never return null.\n",
    "api/v2/users.py": "users = []\n",
    "web/AGENTS.md": "Use tabs.\n",
    "web/app.js": "",
}


def test_guides_load_once_outermost_first_after_the_turns_results(open_in, owner):
    both = calls(("read_file", {"path": "api/v2/users.py"}), ("read_file", {"path": "notes.txt"}))
    session, model = open_in(100_000, [both, call("write_file", path="api/v2/teams.py", content="")], FILES)
    session.run()
    first, second = model.step_requests[:2]
    assert "Version every route." not in str(first)
    assert [message["role"] for message in second[-4:]] == ["tool", "tool", "user", "user"]
    assert [message["content"].splitlines()[-1] for message in second[-2:]] == [
        "Version every route.",
        "Never return null.",
    ]
    model.steps = iter([call("list_files", path="api"), call("write_file", path="web/new.js", content="")])
    session.run()
    assert [model.last_sent.count(text) for text in ("Version every route.", "Use tabs.")] == [1, 1]
    loaded = [file for event in session.events("context") for file in event["data"]["files"]]
    assert loaded == ["api/AGENTS.md", "api/v2/AGENTS.md", "web/AGENTS.md"]
    assert ["web/AGENTS.md"] in [record["detail"]["files_read"] for record in owner.audit(type="agent.context")]


def test_a_denied_guide_is_like_none_and_a_loaded_one_counts_as_read(open_in, owner):
    session, model = open_in(100_000, [call("read_file", path="api/v2/users.py")], FILES)
    owner.add_rule(session.repo, "api/v2/AGENTS.md")
    session.run()
    assert ("Version every route." in model.last_sent, "v2/AGENTS.md" in model.last_sent) == (True, False)
    owner.add_rule(session.repo, "api/AGENTS.md")
    assert session.run(expect="failed")["error"]["code"] == "history_revoked"


def test_a_guide_that_compaction_took_away_comes_again(open_in, owner):
    session, model = open_in(100_000, [call("read_file", path="web/app.js")], FILES)
    session.run()
    session.wait(owner.post(f"{session.path}/compact")["run_id"])
    model.steps = iter([call("read_file", path="web/app.js")])
    session.run()
    assert ["Use tabs." in str(request) for request in model.step_requests[-2:]] == [False, True]


def test_long_guides_share_their_room_and_do_not_push_out_the_result(open_in):
    long = {name: text * 1500 for name, text in FILES.items() if name.endswith("AGENTS.md")}
    read = call("read_file", path="api/v2/users.py")
    session, model = open_in(16_000, [read], {**FILES, **long, "api/v2/users.py": "users = [one, two]\n" * 900})
    session.run()
    assert not session.events("compacted")
    assert all(text in model.last_sent for text in ("users = [", "Version every route.", "Never return null."))
