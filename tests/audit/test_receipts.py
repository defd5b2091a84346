"""From any commit back to its prompt, in a plain clone."""

import json
from concurrent.futures import ThreadPoolExecutor
from shutil import rmtree

import pytest

from audit.models import Record
from changes import receipts
from changes.models import Receipt
from changes.trailers import Credits, with_trailers
from tenants.problems import Unreachable
from tenants.queue import jobs
from tenants.scoping import tenant_scope
from tests.audit.steps import download, erase, key_of, refuse_notes
from tests.support.api import Change
from tests.support.model import Gate, call
from tests.support.origins import SUBMODULE, Origin
from tests.support.waiting import wait_for_job

NOTES = "refs/notes/countersign"
PROMPT = "Rename the pelican ledger."


@pytest.fixture
def session(make_session):
    return make_session({"a.txt": "one\ntwo\n", "docs/old.txt": "old\n", "lib": SUBMODULE}, {"test": ["true"]})


@pytest.fixture
def gate(owner, session, operator, tmp_path, monkeypatch):
    """Runs `verify-commit` in a folder of a clone, after a fetch."""
    clone, key = Origin(tmp_path / "clone", checkout=True), key_of(owner)
    (clone.path / "inner").mkdir()
    monkeypatch.chdir(clone.path / "inner")

    def check(revision, *more, fetch=True):
        if fetch:
            clone.git("fetch", "-q", session.origin.path, "+refs/heads/*:refs/remotes/o/*", f"+{NOTES}*:{NOTES}*")
        done = operator("verify-commit", revision, "--key", key, *more)
        assert isinstance(done.exception, SystemExit | None)
        return done.exit_code, done.output

    check.clone = clone
    return check


def by_hand(session, path, **options):
    session.change.stage(path, f"{path}\n")
    return session.change.commit_all(**options)


def test_a_commit_is_signed_credited_and_bound_to_its_records(owner, session, model, gate, tmp_path):
    reviewer, held = owner.add_bot("developer", session.repo, "commit"), Gate()
    moved = call("move_file", path="docs/old.txt", new_path="新 [1].txt")
    model.script(call("edit_file", path="a.txt", old_text="two", new_text="2").held_by(held), moved)
    run = session.start(PROMPT)
    held.wait_until_reached()
    session.steer("Keep the heron.")
    held.open()
    session.wait(run)
    change = Change(reviewer, session.change.id)
    change.decide(change.hunks(), "accepted", comment="Fine by the stork.")
    change.check("test")
    landed = session.change.commit("Rename it\n\nSigned-off-by: A <a@example.invalid>")
    commit, origin = landed["commit"], session.origin
    assert landed["receipt"] == {
        "status": "pushed",
        "problem": None,
        "url": f"{owner.url}/api/commits/{commit}/receipt",
    }

    assert origin.text("log", "-1", "--format=%(trailers)").splitlines() == [
        "Signed-off-by: A <a@example.invalid>",
        f"Countersign-Requested-By: {owner.username}",
        f"Countersign-Reviewed-By: {reviewer.get('/api/me')['member']['username']}",
        f"Countersign-Run: {run}",
    ]
    (signers := tmp_path / "signers").write_bytes(download(reviewer, "/api/audit/allowed-signers"))
    assert origin.text("-c", f"gpg.ssh.allowedSignersFile={signers}", "log", "-1", "--format=%G?") == "G"
    origin.git("-c", f"gpg.ssh.allowedSignersFile={signers}", "verify-commit", commit)
    origin.git("fsck", "--strict", "--no-dangling")

    note = origin.git("notes", f"--ref={NOTES}", "show", commit)
    assert note == download(reviewer, f"/api/commits/{commit[:8]}/receipt")
    types = [json.loads(line).get("type") for line in note.splitlines()]
    assert types == [
        *("agent.prompt", "model:call", "agent.steer", "change:decide", "check:end", "change:commit", "change:receipt"),
        None,
    ]
    assert [word for word in ("pelican", "heron", "stork", "a.txt", owner.username) if word.encode() in note] == []
    code, output = gate(commit)
    assert (code, "1 prompt, 1 steer, 1 decision, 1 check," in output) == (0, True), output

    story = owner.get(f"/api/audit/commits/{commit[:7].upper()}")
    assert (story["runs"][0]["steers"], story["records"][0]["detail"]["prompt"]) == (["Keep the heron."], PROMPT)
    assert owner.audit(type="audit:story")[0]["detail"]["commit"] == commit
    erase(owner, session_id=session.id)
    assert download(owner, f"/api/commits/{commit}/receipt") == note
    assert owner.get(f"/api/audit/commits/{commit}")["runs"][0]["withheld"] == "erased"
    assert gate(change.revert()["commit"])[0] == 0


def test_a_receipt_fits_no_other_commit_and_a_range_needs_one_for_each(session, gate):
    start, origin = session.origin.tip(), session.origin
    first, second = (by_hand(session, name)["commit"] for name in ("b", "c"))
    assert gate(f"{start}..o/main")[1].endswith("2 of 2 commits hold.\n")
    outsider = origin.commit({"d": "d\n"})
    code, output = gate(f"{start}..o/main")
    assert (code, f"{outsider} does not hold. It has no receipt" in output) == (1, True)
    for target in (outsider, second):
        origin.git("notes", f"--ref={NOTES}", "copy", "--force", first, target)
        code, output = gate(target)
        assert (code, f"belongs to another commit, '{first}'" in output) == (1, True)
    gate.clone.git("replace", outsider, first)
    assert (gate(outsider)[0], gate(first)[0], gate("f" * 40)[0], gate("a..b")[0]) == (1, 0, 1, 1)


def test_only_a_merge_that_adds_nothing_can_pass(session, gate):
    side, ours = by_hand(session, "b", branch="side")["commit"], session.origin.commit({"c": "c\n"})
    unreviewed = session.origin.commit({"d": "d\n"}, branch="unreviewed")
    gate(side)
    git = gate.clone.text

    def merge(other, tree=None):
        tree = tree or git("merge-tree", "--write-tree", ours, other)
        return git("commit-tree", tree, "-p", ours, "-p", other, "-m", "Merge")

    # To git, a line that follows the committer names no parent. So no range holds that commit.
    raw = git("cat-file", "commit", merge(unreviewed)).replace(line := f"\nparent {unreviewed}", "")
    writing = ("hash-object", "-w", "-t", "commit", "--literally", "--stdin")
    disguised = gate.clone.git(*writing, input=raw.replace("\n\n", f"{line}\n\n").encode()).decode().strip()
    tips = (merge(side), merge(side, f"{ours}^{{tree}}"), merge(unreviewed), disguised)
    assert [gate(f"{ours}..{tip}", "--allow-merges", fetch=False)[0] for tip in tips] == [0, 1, 1, 1]
    assert [gate(f"{ours}..{tips[0]}", fetch=False)[0], gate(tips[2], "--allow-merges", fetch=False)[0]] == [1, 2]


def test_a_range_that_may_leave_commits_out_does_not_pass(owner, session, gate):
    origin = session.origin
    origin.commit({"d": "d\n"}, branch="unreviewed")
    on_top = owner.open_session(session.repo, branch="unreviewed")
    commit = by_hand(on_top, "b", branch="topic")["commit"]
    gate.clone.git("fetch", "-q", "--depth=1", origin.path, "refs/heads/*:refs/remotes/o/*", f"{NOTES}:{NOTES}")

    def refused(revision, cause):
        code, output = gate(revision, fetch=False)
        assert (code, cause in output) == (1, True), output

    assert gate(commit, fetch=False)[0] == 0
    refused("o/main..o/topic", "--unshallow")
    gate.clone.git("fetch", "-q", "--unshallow", origin.path)
    refused("o/main..o/topic", "1 of 2 commits hold")
    refused("o/topic..o/main", "no commit")
    for name in ("o/main", short := origin.tip("unreviewed")[:9]):  # git prefers a tag, which anyone may have pushed
        gate.clone.git("config", "core.warnAmbiguousRefs", "false")
        gate.clone.git("tag", name, commit if name == short else "o/unreviewed")
        refused(short if name == short else "o/main..o/topic", "ambiguous")


def test_commits_at_once_and_from_other_machines_all_keep_their_receipts(owner, session, gate, settings):
    twin = owner.connect(session.origin)  # which has a mirror of its own, as another machine would
    sessions = [owner.open_session(repo) for repo in (session.repo, twin, session.repo, twin)]
    with ThreadPoolExecutor() as pool:
        landed = list(pool.map(lambda each: by_hand(each, each.id, branch=each.id), sessions))
    rmtree(settings.DATA_DIR / "mirrors" / owner.tenant_id)
    landed.append(by_hand(session, "later"))
    assert [(each["receipt"]["status"], gate(each["commit"])[0]) for each in landed] == [("pushed", 0)] * 5


def test_a_host_that_refuses_notes_fails_no_commit(owner, session, gate, tmp_path):
    hook = refuse_notes(session.origin)
    landed = by_hand(session, "b")
    commit, receipt = landed["commit"], landed["receipt"]
    assert (session.origin.tip(), receipt["status"], "No notes here" in receipt["problem"]["detail"]) == (
        commit,
        "refused",
        True,
    )
    (saved := tmp_path / "receipt").write_bytes(download(owner, receipt["url"]))
    assert (gate(commit)[0], gate(commit, "--receipt", str(saved))[0]) == (1, 0)
    hook.unlink()
    assert (owner.post(receipt["url"])["status"], gate(commit)[0]) == ("pushed", 0)
    assert [each["detail"]["status"] for each in owner.audit(type="receipt:push")] == ["refused", "pushed"]


def test_notes_that_are_locked_or_spoilt_fail_no_commit_and_are_tried_again(owner, session, gate, monkeypatch):
    monkeypatch.setattr("changes.git.notes.ATTEMPTS", 3)
    origin = session.origin
    (lock := origin.path / f"{NOTES}.lock").parent.mkdir()
    lock.touch()  # as it is while another machine pushes
    landed = [by_hand(session, "b")]
    lock.unlink()
    origin.git("update-ref", NOTES, "main:b")
    landed.append(by_hand(session, "c"))
    assert [each["receipt"]["status"] for each in landed] == ["pending"] * 2
    origin.git("update-ref", "-d", NOTES)
    assert [(owner.post(each["receipt"]["url"])["status"], gate(each["commit"])[0]) for each in landed] == [
        ("pushed", 0)
    ] * 2


def test_whoever_rejected_a_hunk_is_not_its_reviewer_once_its_real_one_is_erased(owner, session):
    session.change.stage("b", "b\n")
    for decision in ("rejected", "accepted"):
        change = Change(reviewer := owner.add_bot("developer", session.repo, "commit"), session.change.id)
        change.decide(change.hunks(), decision)
    erase(owner, member_id=reviewer.id)
    session.change.commit()
    assert "Reviewed-By" not in session.origin.text("log", "-1", "--format=%B")


def test_a_worker_pushes_a_receipt_that_could_not_be_pushed_at_once(owner, session, gate, monkeypatch):
    def unreachable(*_):
        raise Unreachable("repository_unreachable", "It is down.")

    with monkeypatch.context() as patch:
        patch.setattr(receipts, "push_note", unreachable)
        landed = by_hand(session, "b")
    assert (landed["receipt"]["status"], landed["receipt"]["problem"]["detail"]) == ("pending", "It is down.")
    with tenant_scope(owner.tenant_id):
        jobs.hasten(str(Receipt.objects.get().pk))
    wait_for_job(lambda: owner.get(f"/api/commits/{landed['commit']}")["receipt"]["status"] == "pushed")
    assert gate(landed["commit"])[0] == 0


def test_a_broken_chain_fails_no_commit_and_gets_no_receipt(owner, session):
    Record.objects.filter(tenant_id=owner.tenant_id, seq=2).delete()
    receipt = by_hand(session, "b")["receipt"]
    assert (receipt["status"], "Record 2 was removed" in receipt["problem"]["detail"]) == ("pending", True)
    assert session.origin.text("for-each-ref", NOTES) == ""


def test_nobody_can_write_a_reviewer_into_a_message(owner, session):
    session.change.stage("b", "b\n")
    refusal = session.change.commit_all(message="Fix\n\ncountersign-reviewed-by : ceo", expect=400)
    assert refusal["code"] == "reserved_trailer"
    session.change.commit("Fix" + "\n" * 199_000 + "it")  # once took minutes to search
    with tenant_scope(owner.tenant_id):
        for message in ("Fix: all", "# Title", "Fix\n\nNote: this is\nprose.", "Fix\n\n---\nRefs: 1\n 2\n"):
            text = with_trailers(message, Credits(owner.id))
            found = session.origin.git("interpret-trailers", "--parse", "--no-divider", input=f"x{text}\n".encode())
            assert found.decode().endswith(f"Countersign-Requested-By: {owner.username}\n"), text


def test_blame_leads_to_the_prompt_for_those_who_may_see_it(owner, session, model):
    reader, url = owner.add_bot("viewer", session.repo, "read"), f"/api/repos/{session.repo}/blame"
    model.script(
        call("edit_file", path="a.txt", old_text="two", new_text="2"), call("write_file", path="b", content="")
    )
    first_run = session.run(PROMPT)["id"]
    session.change.decide(session.change.hunks("b"), "accepted")
    session.change.commit()
    second_run = session.run("Anything else?")["id"]
    commit = session.change.commit_all(message="Use a digit")["commit"]

    blame = reader.get(url, path="a.txt")
    assert [(each["line"], each["commit"] == commit) for each in blame["stretches"]] == [(1, False), (2, True)]
    assert {each["subject"]: each["has_receipt"] for each in blame["commits"]} == {"Change": False, "Use a digit": True}

    def runs(client):
        found = client.get(f"/api/commits/{commit}", path="a.txt")["runs"]
        return [(run["id"], run["prompt"] or run["withheld"], run["edited"]) for run in found]

    told = [(first_run, PROMPT, True), (second_run, "Anything else?", False)]
    assert (runs(owner), runs(reader)) == (told, [(first_run, "private", None), (second_run, "private", None)])
    assert owner.audit(type="audit:story") == []
    owner.patch(session.path, {"shared": True})
    assert (runs(reader), owner.audit(type="audit:story")[0]["actor"]) == (told, reader.id)
    owner.add_rule(session.repo, "a.txt", member_id=reader.id)
    assert runs(reader)[0][1] == "private"
    reader.get(url, path="a.txt", expect=403)
    assert (owner.get(url, path="lib")["stretches"], owner.get(url, path="b")["stretches"]) == ([], [])
    owner.get(url, path="missing", expect=404)
    owner.get(f"/api/commits/{commit[:6]}", expect=404)
