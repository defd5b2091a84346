"""Work on a few files costs no more in a large repository, and work on many takes no query for each."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from changes import drafts, models
from changes.git.snapshot import REGULAR, Entry, Snapshot
from changes.layout import Layout, folders_of
from changes.models import Blob
from changes.overlay import caught_up, overlay_of
from changes.workspace import Workspace
from tenants import bulk, paths
from tenants.paths import PathPolicy, Rule
from tenants.scoping import tenant_scope
from tests.benchmarks.growth import seeding
from tests.changes.steps import delete, move, poem, write
from tests.rewinding.steps import now, rewind
from tests.support.api import Change
from tests.support.queries import cost_of, noting_queries
from tests.tenants.world import in_process

# Around the slash in order, and alike in all but case.
PATHS = st.lists(st.sampled_from(["a", "A", "a.b", "a0", "É", "é"]), min_size=1, max_size=3).map("/".join)


def snapshot_of(names):
    return Snapshot(dict.fromkeys(sorted(names), Entry(REGULAR, "")))


@settings(max_examples=100)
@given(st.sets(PATHS, max_size=12), PATHS, st.data())
def test_a_snapshots_short_cuts_agree_with_a_walk_over_all_of_it(names, path, data):
    names = sorted(names - {folder for name in names for folder in folders_of(name)})
    snapshot, gone = snapshot_of(names), {name for name in names if data.draw(st.booleans())}
    assert snapshot.layout_near([path], gone).clash(path) == Layout(sorted({*names} - gone)).clash(path)
    for folder in ("", path, *folders_of(path)):
        beneath = [name for name in names if not folder or name.startswith(f"{folder}/")]
        assert list(snapshot.beneath(folder)) == beneath
        depth = folder.count("/") + 1 + bool(folder)
        assert list(snapshot.children(folder)) == list({"/".join(name.split("/")[:depth]): 0 for name in beneath})


def test_listing_a_folder_or_placing_a_file_looks_at_no_more_files_in_a_large_repository(monkeypatch):
    class Watched(list):
        def __getitem__(self, at):
            looked_at.add(at)
            return super().__getitem__(at)

    class Mirror:
        def snapshot(self, _):
            return snapshot

    snapshot, looked_at = snapshot_of(f"{folder}/{n}" for folder in "ab" for n in range(2000)), set()
    snapshot._paths, workspace = Watched(snapshot._paths), Workspace(Mirror(), "", PathPolicy())
    monkeypatch.delattr(Workspace, "files")
    monkeypatch.delattr(Workspace, "every_path")
    assert workspace.list_folder("") == {"a": "folder", "b": "folder"}
    assert workspace.layout_near(["B/new"], ()).clash("B/new").path == "b"
    assert len(looked_at) < 100


def test_a_path_that_no_rule_names_is_not_tried_against_each_rule_with_exceptions(monkeypatch):
    folded, fold = [], paths.fold
    monkeypatch.setattr(paths, "fold", lambda path: folded.append(path) or fold(path))
    policy = PathPolicy(tuple(Rule(f"private{n}/", "deny", "read", ("*.md",)) for n in range(40)))
    assert [policy.can_read(path) for path in ("open", "private7/a", "private7/a.md")] == [True, False, True]
    assert folded.count("open") == 1


def test_reviewing_and_committing_many_files_takes_the_queries_of_a_few(make_session, owner):
    names = [f"{number}.txt" for number in range(4)]
    repo = make_session(dict.fromkeys(names, poem())).repo

    def costs(count):
        change = Change(in_process(owner), owner.open_session(repo).change.id)
        for name in names[:count]:
            change.stage(name, poem(2, 20))
        half = change.hunks()[::2]
        for act in (
            lambda: change.decide(half, "accepted"),
            lambda: owner.get(f"{change.path}/commit"),
            lambda: owner.send("GET", f"{change.path}/patch").raise_for_status(),
            lambda: change.commit(branch=f"of-{count}"),
        ):
            owner.get(f"{change.path}/secrets")  # each version of a file is read for secrets once, by itself
            with noting_queries() as queries:
                act()
            yield sum('"changes_' in sql for sql, _ in queries)

    assert list(costs(4)) == list(costs(2))


def test_a_change_of_several_batches_is_decided_and_carried_over_whole(make_session, monkeypatch):
    monkeypatch.setattr(drafts, "_FILES_AT_ONCE", 2)
    session = make_session(dict.fromkeys(names := ["a", "b", "c"], poem()))
    for name in names:
        session.change.stage(name, poem(2, 20))
    hunks = session.change.hunks()
    session.change.decide(hunks[::2], "accepted")
    session.change.commit()
    assert [session.origin.read(name).decode() for name in names] == [poem(2)] * 3
    assert [hunk["id"] for hunk in session.change.hunks()] == [hunk["id"] for hunk in hunks[1::2]]


def test_rows_written_in_bulk_get_their_own_ids_and_tenant(make_session, owner):
    change_id = make_session({"a": "a\n"}).change.id
    rows = [{"change_id": change_id, "oid": str(number), "data": b"first"} for number in range(501)]
    with tenant_scope(owner.tenant_id):
        ids = bulk.insert(Blob, rows)
        assert dict(Blob.objects.values_list("id", "oid")) == dict(zip(ids, map(str, range(501)), strict=True))
        for replace in (False, True):
            bulk.insert(Blob, [{**rows[0], "data": b"second"}], unique=["change_id", "oid"], replace=replace)
            assert Blob.objects.filter(data=b"second").count() == replace


def test_an_overlay_and_the_count_of_bytes_keep_up_with_whatever_is_done(make_session, owner, act):
    session = make_session({"a": "a\n", "b": "b\n"})

    def decide(path, decision):
        session.change.decide(session.change.hunks(path), decision)

    def state():
        change = models.Change.objects.get(pk=session.change.id)
        assert change.stored_bytes == sum(len(blob.data) for blob in Blob.objects.filter(change=change))
        return change

    def check(expected):
        nonlocal known
        known = caught_up(known, state())
        assert (known, {path: bool(entry) for path, entry in known.entries.items()}) == (overlay_of(state()), expected)

    with tenant_scope(owner.tenant_id):
        known = overlay_of(state())
        act(session, write("a", "same\n"), write("new", "same\n"), move("b", "c"))
        check(everything := {"a": True, "new": True, "b": False, "c": True})
        moment = now(session)
        decide("a", "rejected")
        check({"new": True, "b": False, "c": True})
        act(session, delete("new"))
        check({"b": False, "c": True})
        rewind(session, moment)
        check(everything)
        decide("c", "accepted")
        session.change.commit()
        check({"a": True, "new": True})


@pytest.mark.lengthy
def test_editing_a_path_rule_reads_none_of_the_others(make_session, owner):
    repo = make_session({"a": ""}).repo
    path = f"/api/repos/{repo}/path-rules/{in_process(owner).add_rule(repo, 'b')}"

    def cost_among(count):
        seeding.add_rules(owner.tenant_id, repo, count)
        return cost_of(lambda: owner.put(path, {"pattern": "c", "effect": "deny", "access": "read"}))

    few = cost_among(50)
    assert cost_among(500) < few + 100


@pytest.mark.lengthy
def test_finding_ones_repositories_reads_no_grant_of_another_member(make_session, owner):
    repo = make_session({"a": ""}).repo
    developer = in_process(owner.add_bot("developer", repo, "read"))

    def cost_with(more):
        seeding.add_members(owner.tenant_id, repo, more)
        return cost_of(lambda: developer.get("/api/repos"))

    few = cost_with(50)
    assert cost_with(200) < few + 100
