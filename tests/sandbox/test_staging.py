"""A command that is marked to stage what it changes."""

from dataclasses import replace

import psutil
import pytest

from sandbox import collecting, running
from tests.sandbox.steps import SH, is_running, new_mark, sh
from tests.support.waiting import wait_for

FILES = {
    **dict.fromkeys(("edited", "touched", "gone", "tool", "d/kept", "d/lost", "locked/f", "was-file"), "old\n"),
    ".gitignore": "*.log\n",
    "d/.gitignore": "/out\n",
    ".env": "KEY=1\n",
}
SCRIPT = """
echo new > edited; touch touched; rm gone; chmod +x tool; printf '\\0\\377' > ':bin ary'
cp d/.gitignore /tmp; rm -r d; mkdir d; cp /tmp/.gitignore d; echo old > d/kept
rm was-file; mkdir was-file; echo new > was-file/now; chmod 0 was-file
mkdir __pycache__ .git; touch a.log d/out __pycache__/x .git/config; mkfifo pipe
echo new > locked/f; echo KEY=2 > .env; ln -s /etc/passwd link; touch EDITED; exit 1
"""


@pytest.fixture
def session(make_session, owner):
    session = make_session(FILES, SH)
    owner.patch(f"/api/repos/{session.repo}", {"staging_commands": ["sh"]})
    return session


@pytest.mark.parametrize("overlay", [True, False])
def test_its_changes_are_staged_as_far_as_the_write_rules_allow(session, model, owner, overlay, monkeypatch):
    found = running.abilities()
    monkeypatch.setattr(running, "abilities", lambda: replace(found, overlay=overlay and found.overlay))
    owner.add_rule(session.repo, "locked/", access="write")
    model.script(sh(SCRIPT))
    session.run()
    staged = [":bin ary", "d/lost", "edited", "gone", "tool", "was-file", "was-file/now"]
    assert sorted(edit["path"] for edit in session.events("tool_result")[0]["data"]["edits"]) == staged
    assert sorted(record["detail"]["path"] for record in owner.audit(type="change:stage")) == staged
    refused = [line.split()[2] for line in model.tool_results[0].split("\n") if line.startswith("Not staged")]
    assert refused == [".env.", "EDITED.", "link.", "locked/f."]
    assert "sh (stages what it changes)" in model.messages[0]["content"]
    session.change.commit_all()
    origin = session.origin
    assert (origin.changed(), origin.read(":bin ary"), origin.modes()["tool"]) == (staged, b"\0\xff", "100755")


def test_what_happened_while_it_ran_comes_first(session, model, owner):
    mark = new_mark()
    model.script(sh(f"echo new | tee edited gone tool; sleep {mark}"))
    run_id = session.start()
    wait_for(lambda: is_running(mark), pause=0.05)
    session.change.stage("edited", "by hand\n")
    owner.add_rule(session.repo, "gone", access="write")
    next(child for child in psutil.Process().children(recursive=True) if child.cmdline() == ["sleep", mark]).kill()
    session.wait(run_id)
    assert [session.change.read(path) for path in ("edited", "gone", "tool")] == ["by hand\n", "old\n", "new\n"]
    assert "Not staged: edited. Someone changed it" in model.tool_results[0]


def test_nothing_is_staged_of_a_command_that_is_killed_or_changes_too_much(session, model, owner, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_FILES", 3)
    model.script(sh("rm gone; sleep 20", timeout=1), sh("touch 1 2 3 4"), sh("rm gone", background=True))
    session.run()
    assert "Nothing was staged. It changed more than 3 files" in model.tool_results[1]
    assert "cannot be a background job" in model.tool_results[2]
    assert session.change.hunks() == []


def test_an_odd_gitignore_does_not_end_the_run(session, model):
    deep = "d/" * 990
    model.script(
        sh("mkdir e; ln -s .gitignore e/.gitignore; touch e/new"), sh(f"mkdir -p {deep}; touch {deep}.gitignore")
    )
    session.run()
    assert "Staged for review: e/new" in model.tool_results[0]
    assert "Nothing was staged" in model.tool_results[1]


def test_what_is_staged_tells_nothing_of_the_files_behind_a_setups_link(session, model, owner, tmp_path):
    (tmp_path / "there").touch()
    owner.put(f"/api/repos/{session.repo}/setup", {"command": ["ln", "-s", str(tmp_path), "out"]})
    model.script(sh("rm out; mkdir out; touch out/there out/absent"))
    session.run()
    assert sorted(file["path"] for file in session.change.get()["files"]) == ["out/absent", "out/there"]


def test_the_mark_goes_with_its_command(session, owner):
    path = f"/api/repos/{session.repo}"
    assert owner.patch(path, {"staging_commands": ["other"]}, expect=400)["code"] == "unknown_command"
    assert owner.patch(path, {"commands": {}})["staging_commands"] == []
