import csv
import io
import random
from decimal import Decimal

import pytest

from agents.billing import exporting
from agents.billing.calls import Payer
from tenants.spreadsheets import as_text
from tests.support.model import Gate, Reply, call, chunk, error, say

NOON = "2026-03-01T12:00Z"
CACHED = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 800}}


def total(client, **query):
    (row,) = client.list("/api/usage", **query)
    return row


def exported(client, **query):
    response = client.send("GET", "/api/usage/export", params=query)
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def test_every_grouping_the_run_and_its_story_tell_the_same_bill(owner, make_session, model):
    session = make_session({"f": "a\n"})
    model.script(error(503), call("read_file", path="f"), say("Done.", usage=CACHED))
    run = session.run("Count the beans.")
    tokens = {"input_tokens": 300, "cache_read_tokens": 800, "cache_write_tokens": 0, "output_tokens": 20}
    story = owner.get(f"/api/audit/runs/{run['id']}")
    (listed,) = owner.list("/api/agent/sessions")
    for told in (run, story, listed["last_run"]):
        assert (told["usage"], told["cost"], told["estimated_calls"]) == (tokens, "0.00144", 0)
    figures = {**tokens, "cost": "0.00144", "calls": 3, "failed_calls": 1, "cache_hit_rate": 800 / 1100}
    subjects = {
        "session": {"session_id": session.id, "session_name": "Count the beans", "repo_id": session.repo},
        "member": {"member_id": owner.id, "member_name": owner.username},
        "repo": {"repo_id": session.repo, "repo_name": listed["repo_name"]},
        "model": {"model_id": listed["model_id"], "model_name": listed["model_name"], "model": "m"},
        "day": {},
    }
    for group_by, subject in subjects.items():
        assert total(owner, group_by=group_by).items() >= {**figures, **subject}.items()
    assert story["model_calls"] == total(owner, run_id=run["id"])["calls"] == 3

    owner.patch(f"/api/models/{listed['model_id']}", {"prices": {"input": "100", "output": "100"}})
    last, _, first = owner.list("/api/usage/calls")
    assert (last["prices"]["input"], last["cost"], last["estimated"]) == ("3", "0.00099", False)
    assert (first["outcome"], first["cost"]) == ("failed", "0")


def test_summaries_and_broken_calls_are_on_every_bill_and_a_compaction_has_a_story(owner, make_session, model):
    session = make_session({"f": "a\n"})
    model.script(Reply([chunk(content="Half a")]), call("read_file", path="f"))
    runs = [session.run()]
    runs.append(session.wait(owner.post(f"{session.path}/compact", {}, expect=202)["run_id"]))
    model.script(say("Never", "more.").held_by(gate := Gate(), after=1))
    stopped = session.start()
    gate.wait_until_reached()
    session.stop()
    runs.append(session.wait(stopped))

    stories = [owner.get(f"/api/audit/runs/{run['id']}") for run in runs]
    for run, story, end in zip(runs, stories, session.events("session_end"), strict=True):
        billed = total(owner, run_id=run["id"])
        assert Decimal(billed["cost"]) > 0
        for told in (run, story, end["data"]):
            assert {
                **told["usage"],
                **{name: told[name] for name in ("cost", "estimated_calls")},
            }.items() <= billed.items()
    assert [(story["prompt"], story["estimated_calls"]) for story in stories] == [("Go.", 1), ("", 0), ("Go.", 1)]
    assert [step["type"] for step in stories[1]["steps"]] == ["agent.compact"]
    assert sum(Decimal(run["cost"]) for run in runs) == Decimal(total(owner, session_id=session.id)["cost"])


def test_money_is_added_exactly_however_large_and_fine(owner, spend):
    chance, expected = random.Random(1), Decimal()
    for number in range(60):
        price, tokens = Decimal(chance.randrange(10**13)).scaleb(-9), chance.randrange(10**7)
        spend(NOON, tokens, prices={"input": f"{price:f}", "output": "0"}, model=f"m{number % 7}")
        expected += tokens * price.scaleb(-6)
    assert expected != Decimal(str(float(expected)))
    assert Decimal(total(owner)["cost"]) == Decimal(total(owner, group_by="day")["cost"]) == expected
    assert Decimal(owner.get("/api/usage", group_by="model", limit=3)["total"]["cost"]) == expected
    costs = [Decimal(row["cost"]) for row in owner.list("/api/usage", group_by="model", limit=3)]
    assert (len(costs), sum(costs), costs) == (7, expected, sorted(costs, reverse=True))


def test_an_unknown_price_is_not_zero_and_an_estimate_is_marked(owner, spend):
    assert (total(owner)["cost"], total(owner)["cache_hit_rate"]) == ("0", None)
    spend(NOON, 500, prices=None)
    spend(NOON, prices=None, outcome="failed")
    assert total(owner).items() >= {"cost": None, "unpriced_calls": 1, "input_tokens": 500}.items()
    spend(NOON, 1000)
    spend(NOON, 2000, outcome="aborted", estimated=True)
    marked = {"cost": "0.009", "estimated_cost": "0.006", "estimated_calls": 1, "aborted_calls": 1, "unpriced_calls": 1}
    assert total(owner).items() >= marked.items()
    assert [each["cost"] for each in owner.list("/api/usage/calls", estimated=True)] == ["0.006"]


def test_days_begin_in_the_zone_that_is_asked_for(owner, spend):
    for time in ("03-28T22:59:59.999999", "03-28T23:00", "03-29T18:14", "03-29T18:15", "03-29T21:59", "03-29T22:00"):
        spend(f"2026-{time}Z", 1)

    def days(**query):
        return {row["day"][-2:]: row["calls"] for row in owner.list("/api/usage", group_by="day", **query)}

    assert days() == {"28": 2, "29": 4}
    assert days(time_zone="Europe/Berlin") == {"28": 1, "29": 4, "30": 1}  # the 29th has 23 hours
    assert days(time_zone="Asia/Kathmandu") == {"29": 3, "30": 3}
    assert days(time_zone="Europe/Berlin", since="2026-03-29", until="2026-03-29") == {"29": 4}
    assert days(since="2026-03-28T23:00:00Z", until="2026-03-29T20:15:00+02:00") == {"28": 1, "29": 1}
    for bad in ({"time_zone": "Mars"}, {"time_zone": "../x"}, {"since": "3/1"}, {"until": "9999-12-31"}):
        assert list(owner.get("/api/usage", expect=400, **bad)["errors"]) == list(bad)


def test_a_member_sees_their_own_and_titles_are_treated_as_in_the_session_list(owner, make_session, make_tenant):
    mine = make_session({"f": "a\n"})
    mine.run("The owner's plan.")
    developer, auditor = owner.add_bot("developer", mine.repo, "propose"), owner.add_bot("auditor")
    theirs = developer.open_session(mine.repo)
    theirs.run("A developer's plan.")

    assert total(developer, group_by="session")["session_name"] == "A developer's plan"
    assert total(developer, member_id=owner.id)["calls"] == total(make_tenant())["calls"] == 0
    assert [each["session_id"] for each in developer.list("/api/usage/calls") + exported(developer)] == [theirs.id] * 2
    assert owner.audit(type="session:list") == []

    assert len(auditor.list("/api/usage", group_by="session")) == len(exported(owner, group_by="session")) == 2
    seen = [sorted(record["detail"]["session_ids"]) for record in owner.audit(type="session:list")]
    assert seen == [sorted([mine.id, theirs.id]), [theirs.id]]

    (grant,) = owner.list(f"/api/repos/{mine.repo}/grants")
    owner.delete(f"/api/repos/{mine.repo}/grants/{grant['id']}")
    assert total(developer, group_by="session").items() >= {"session_name": None, "calls": 1}.items()


def test_the_bill_outlives_and_names_what_is_deleted(owner, make_session):
    repo = make_session({"f": "a\n"}).repo
    developer = owner.add_bot("developer", repo, "propose")
    session = developer.open_session(repo)
    cost, was = session.run()["cost"], developer.get(session.path)
    developer.delete(session.path)
    assert total(owner, group_by="session").items() >= {"session_name": None, "session_deleted": True}.items()
    for path in (f"members/{was['member_id']}", f"models/{was['model_id']}", f"repos/{repo}"):
        owner.delete(f"/api/{path}")
    for kind in ("member", "repo", "model"):
        named = {f"{kind}_id": was[f"{kind}_id"], f"{kind}_name": was[f"{kind}_name"], f"{kind}_deleted": True}
        assert total(owner, group_by=kind).items() >= {**named, "cost": cost}.items()


def test_a_list_of_sessions_has_each_last_runs_own_bill(owner, make_session, spend):
    sessions = [first := make_session({"f": "a\n"}), owner.open_session(first.repo)]
    for session, times in zip(sessions, (20, 10), strict=True):
        spend(NOON, 1, payer=Payer(run_id=session.run()["id"]), times=times, estimated=True)
    assert [row["last_run"]["estimated_calls"] for row in owner.list("/api/agent/sessions")] == [10, 20]


def test_an_export_has_every_call_once_keeps_text_as_text_and_is_recorded(owner, spend, monkeypatch):
    monkeypatch.setattr(exporting, "ROWS_AT_ONCE", 2)
    spend("2026-03-01T20:00Z", 1, model='=HYPERLINK("x")', times=3)
    spend("2026-03-02T20:00Z", 0, 1, model='通义, "千问"', prices={"input": "0.02", "output": "1"}, times=2)
    rows = exported(owner, time_zone="Asia/Shanghai")
    assert [(row["day"], row["model"], row["cost"], row["cache_read_price"]) for row in rows] == [
        *[("2026-03-02", '\'=HYPERLINK("x")', "0.000003", "0.3")] * 3,
        *[("2026-03-03", '通义, "千问"', "0.00000002", "0.02")] * 2,
    ]
    assert [row["cost"] for row in exported(owner, group_by="day", since="2026-03-02")] == ["0.00000004"]
    assert [record["detail"].get("group_by") for record in owner.audit(type="usage:export")] == [None, "day"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@a", "\tx", " =1", "＝1", "007", "1/2", "12e3", "TRUE", "'a"])
def test_what_a_spreadsheet_would_run_or_rewrite_is_marked_as_text(text):
    assert as_text(text) == f"'{text}"


def test_ordinary_text_is_left_alone_but_for_a_formula_after_a_semicolon():
    texts = ["Fix a-b = c; then rest", "修复", "4o-mini", "a;=1+1"]
    assert list(map(as_text, texts)) == [*texts[:3], "a;'=1+1"]
