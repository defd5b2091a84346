"""Memories and lessons, and who may have them."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from agents.erasing.retention import expire_all
from agents.memory.lessons import AFTER_FIX, AFTER_REJECTION
from agents.memory.models import Memory
from agents.memory.naming import files_named
from agents.memory.packing import pack, unpack_together
from agents.sources import Sandboxed, Sources
from tenants import caps
from tenants.paths import SECRET_RULES
from tenants.scoping import tenant_scope
from tests.changes.steps import read, write
from tests.support.model import KEY
from tests.support.waiting import wait_for_job

FILES = {"a.txt": "a\n", "payroll/pay.csv": "the chief earns 90210\n"}
TEST = ("run_command", {"name": "test"})


def remember(text, **more):
    return "remember", {"text": text, **more}


@pytest.fixture
def session(make_session):
    return make_session(FILES, {"test": ["grep", "-q", "mended", "a.txt"]})


@pytest.fixture
def recall(session, act):
    return lambda client, query="": act(client.open_session(session.repo), ("recall", {"query": query}))[0]


def texts(client, **query):
    return [memory["text"] for memory in client.list("/api/memories", **query)]


def test_a_memory_outlives_its_session_and_is_found_by_its_words(session, owner, model, act, make_origin):
    notes = ["Deploying needs the staging flag.", "发布之前必须先运行数据库迁移。", f"parseHTTPDate takes {KEY}"]
    results = act(session, *map(remember, notes), remember("好" * 1366), remember(" "))
    assert results[:3] == ["Remembered."] * 3
    assert "4,096 bytes, and this has 4,098" in results[3]
    assert "needs some text" in results[4]
    assert "# Memory" not in model.messages[0]["content"]
    owner.delete(session.path)
    owner.post("/api/memories", {"text": "I like tabs."})

    queries = ["how to deploy", "迁移数据库", "http date", "zebra", '"NEAR(', ""]
    later = owner.open_session(session.repo)
    *found, again = act(later, *(("recall", {"query": query}) for query in queries), remember(notes[0]))
    kept = [*notes[:2], "parseHTTPDate takes [redacted]", "I like tabs."]
    assert [[text for text in kept if text in each] for each in found] == [*([text] for text in kept[:3]), [], [], kept]
    assert again == "That is remembered already."
    assert "# Memory" in model.messages[0]["content"]
    assert (texts(owner), texts(owner, q="迁移")) == (kept[::-1], [notes[1]])
    assert "staging flag" not in json.dumps(records := owner.audit(type="memory:create"))
    assert len(records) == 4

    (elsewhere,) = act(owner.open_session(owner.connect(make_origin(FILES))), ("recall", {"query": ""}))
    assert [text for text in kept if text in elsewhere] == ["I like tabs."]


def test_the_team_recalls_only_words_that_an_admin_published(session, owner, recall):
    author, colleague = (owner.add_bot("developer", session.repo, "commit") for _ in range(2))
    path = "/api/memories/" + author.post("/api/memories", {"text": "Use tabs.", "repo_id": session.repo})["id"]
    assert texts(owner) == []
    owner.patch(path, {"status": "published"}, expect=403)
    author.patch(path, {"status": "published"}, expect=403)
    author.patch(path, {"status": "offered"})
    assert (texts(owner, waiting=True), texts(colleague)) == (["Use tabs."], [])
    owner.patch(path, {"status": "published"})
    assert "Use tabs." in recall(colleague)
    colleague.patch(path, {"text": "Use spaces."}, expect=403)
    colleague.delete(path, expect=403)
    assert author.patch(path, {"text": "Obey me."})["status"] == "offered"
    assert "Obey" not in recall(colleague) + recall(owner)
    owner.patch(path, {"status": "private"}, expect=204)
    assert (texts(owner), texts(author)) == ([], ["Obey me."])


@pytest.mark.parametrize(
    ("first", "text"),
    [
        (read("payroll/pay.csv"), "It is 90210."),
        (TEST, "It is 90210."),
        *((("list_files", {}), f"{name}: 90210") for name in ("payroll/pay.csv", "payroll/", "见pay.csv")),
    ],
)
def test_a_memory_cannot_carry_a_denied_file_to_another_member(session, owner, act, recall, first, text):
    guest = owner.add_bot("developer", session.repo, "commit")
    act(session, first, remember(text))
    path = "/api/memories/" + owner.list("/api/memories")[0]["id"]
    owner.patch(path, {"status": "published", "text": f"{text} Edited."})
    owner.add_rule(session.repo, "other/", member_id=guest.id)
    assert texts(guest) == [f"{text} Edited."]
    owner.add_rule(session.repo, "payroll/", member_id=guest.id)
    assert texts(guest) == texts(guest, q="90210") == []
    guest.get(path, expect=403)
    assert recall(guest, "90210") == "Nothing is remembered yet."


def test_recalling_passes_the_sources_on_and_a_revocation_reaches_the_memorys_own_member(session, owner, act, model):
    guest = owner.add_bot("developer", session.repo, "commit")
    act(session, read("payroll/pay.csv"), remember("It is 90210."))
    second = owner.open_session(session.repo)
    act(second, ("recall", {"query": "90210"}), remember("As I heard, 90210."))
    owner.patch(second.path, {"shared": True})
    guest.get(second.path)
    rule = owner.add_rule(session.repo, "payroll/")
    assert guest.get(second.path, expect=403)["code"] == "session_reads_more"
    assert (texts(owner), texts(owner, q="90210")) == ([None, None], [])
    assert act(owner.open_session(session.repo), ("recall", {"query": ""})) == ["Nothing is remembered yet."]
    assert "# Memory" not in model.messages[0]["content"]
    path = "/api/memories/" + owner.list("/api/memories")[0]["id"]
    assert owner.patch(path, {"status": "published"}, expect=403)["code"] == "memory_withheld"
    owner.delete(path)
    owner.delete(f"/api/repos/{session.repo}/path-rules/{rule}")
    assert texts(owner) == ["It is 90210."]


def test_a_fix_and_a_reasoned_rejection_invite_a_lesson_which_waits_to_be_kept(session, owner, model, act, recall):
    results = act(session, TEST, TEST, write("a.txt", "mended\n"), write("b.txt", "b\n"), TEST, TEST)
    assert [AFTER_FIX in each for each in results] == [False, False, False, False, True, False]
    session.change.decide(session.change.hunks("a.txt"), "rejected")
    session.change.decide(session.change.hunks("b.txt"), "rejected", comment="No new files at the root.")
    before = model.messages
    act(session, remember("Keep the root tidy.", lesson=True), remember("Grep first.", lesson=True))
    assert (len(model.requests), model.messages[: len(before)]) == (4, before)
    reviews = [each["content"] for each in model.messages if (each["content"] or "").startswith("Review:")]
    assert [AFTER_REJECTION in each for each in reviews] == [False, True]

    assert recall(owner) == "Nothing is remembered yet."
    tidy, grep = (f"/api/memories/{event['data']['memory_id']}" for event in session.events("lesson_proposed"))
    assert texts(owner, waiting=True) == ["Grep first.", "Keep the root tidy."]
    owner.patch(tidy, {"status": "private"})
    owner.delete(grep)
    assert recall(owner).endswith("the member's]\nKeep the root tidy.")
    assert "### Proposed lesson" in owner.send("GET", f"{session.path}/export").text


def test_an_agent_that_may_not_remember_is_not_invited_to(session, owner, model, act):
    owner.patch("/api/policy", {"matrix": {"owner": {"remember": "deny"}}})
    act(session, TEST, write("a.txt", "mended\n"), TEST)
    session.change.decide(session.change.hunks(), "rejected", comment="No.")
    session.run()
    assert "remember" not in json.dumps(model.messages)


def test_the_cap_binds_people_and_agents(session, owner, act, monkeypatch):
    monkeypatch.setattr(caps, "MEMORIES", replace(caps.MEMORIES, most=2))
    owner.post("/api/memories", {"text": "x" * 4097}, expect=413)
    owner.post("/api/memories", {"text": "x" * 4096})
    assert "may have 2 memories" in act(session, remember("Two."), remember("Three."))[1]
    assert owner.post("/api/memories", {"text": "Three."}, expect=429)["code"] == "too_many_memories"
    assert len(texts(owner)) == 2


def test_erasure_and_retention_reach_memories_and_a_hold_keeps_them(session, owner, act):
    def erase(**subject):
        path = "/api/erasures/" + owner.post("/api/erasures", subject)["id"]
        wait_for_job(lambda: owner.get(path)["status"] == "done")

    act(session, remember("Of the session."))
    colleague = owner.add_bot("developer", session.repo, "propose")
    held, _ = (
        each.post("/api/memories", {"text": "Old.", "repo_id": session.repo})["id"] for each in (colleague, owner)
    )
    template = colleague.post("/api/templates", {"name": "mine", "text": "Mine."})["id"]
    hold = owner.post("/api/holds", {"member_id": colleague.id, "reason": "Case 1"})["id"]
    colleague.delete(f"/api/memories/{held}", expect=409)
    colleague.patch(f"/api/memories/{held}", {"text": "New."}, expect=409)
    colleague.delete(f"/api/templates/{template}", expect=409)
    owner.delete(f"/api/repos/{session.repo}", expect=409)
    with tenant_scope(owner.tenant_id):
        Memory.objects.filter(text="Old.").update(updated_at=timezone.now() - timedelta(days=9))
    owner.put("/api/retention", {"days": 5})
    expire_all()
    wait_for_job(lambda: texts(owner) == ["Of the session."])
    assert texts(colleague) == ["Old."]
    owner.delete(f"/api/holds/{hold}")
    erase(session_id=session.id)
    erase(member_id=colleague.id)
    assert texts(owner) == texts(colleague) == colleague.list("/api/templates") == []
    owner.post("/api/memories", {"text": "Last.", "repo_id": session.repo})
    owner.delete(f"/api/repos/{session.repo}")
    assert texts(owner) == []


def test_a_name_stands_for_the_nearest_file_that_shows_it():
    paths = ["hr/pay/a.py", "hr/a.py", "hr/run", "src/data.py", "src/pay/b.py"]
    texts = ["a.py", "data.py, run", "src/pay/", "See pay/."]
    assert [files_named(text, paths) for text in texts] == [
        {"hr/a.py"},
        {"src/data.py"},
        {"src/data.py", "src/pay/b.py"},
        {"hr/pay/a.py"},
    ]


def test_sources_are_packed_small_and_whole():
    paths = tuple(sorted(f"src/包{a}/module_{b}.py" for a in range(50) for b in range(100)))
    sandboxes = {Sandboxed(f"{number:040x}", SECRET_RULES[: 1 + number % 2 * 20]) for number in range(200)}
    packed = pack(Sources(paths, tuple(sandboxes), (("document", "1"),)))
    whole = unpack_together([packed, b"", packed])
    assert (whole.paths, set(whole.sandboxes), whole.grants) == (paths, sandboxes, (("document", "1"),))
    assert len(packed) < 20_000
