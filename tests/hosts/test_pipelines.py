import pytest

from tests.hosts.conftest import on_both, on_both_at_length
from tests.hosts.desk import fix
from tests.hosts.stand_in import BOT, DEV, STRANGER


def opt_in(desk):
    desk.owner.put(desk.tie, {"git_host_id": desk.row["id"], "fix_pipelines": True})


@on_both_at_length
def test_a_failed_pipeline_starts_one_fix_with_the_end_of_its_log(desk, host, stand_in, model, owner):
    storage, old = stand_in(), host.origin.tip()
    tip = host.origin.commit({"new.txt": "new\n"})
    log = "The start.\n" + "Still going.\n" * 200_000 + f"\x1b[31mAssertionError: 4 != 3\x1b[0m {host.token}\n"
    host.jobs = storage.jobs = {11: ("test", log), 12: ("payroll", 'File "/ci/pay/rates.txt"\n  ceo 900000\n')}
    host.log_url = storage.url
    owner.add_rule(desk.repo, "pay/")
    host.pipeline("main", DEV)
    assert "start no fix in this repository" in desk.settled()["outcome"]

    opt_in(desk)
    for by, options, words in (
        (STRANGER, {}, "not linked"),
        (BOT, {}, "not linked"),
        (DEV, {"fork": True}, "a fork's code"),
        (DEV, {"commit": old}, "no longer the tip"),
    ):
        host.pipeline("main", by, **options)
        assert words in desk.settled()["outcome"]
    host.pipeline("main", DEV)
    session = desk.session()
    storage.close()
    prompt = model.messages[1]["content"]
    assert ("AssertionError: 4 != 3 " in prompt, tip[:12] in prompt, len(prompt) < 15_000) == (True, True, True)
    assert [part for part in ("The start.", "\x1b", host.token, "900000", "job lint") if part in prompt] == []
    assert [request.headers["Authorization"] for request in storage.requests] == [None, None]
    assert owner.get(f"{session.change.path}/commit")["suggest_pull_request"]
    host.pipeline("main", DEV)
    assert "has had a fix already" in desk.settled()["outcome"]


@pytest.mark.lengthy
@on_both
def test_the_committer_stands_behind_the_bots_push_and_fixes_do_not_go_on_for_ever(desk, host, model, owner):
    opt_in(desk)
    host.jobs = {11: ("test", "Failed.\n")}
    session = owner.open_session(desk.repo)
    owner.add_rule(desk.repo, "pay/", role="viewer")
    for number in range(4):
        session.change.stage("new.txt", f"{number}\n")
        branch = session.change.commit_all(pull_request=True)["branch"]
        model.script(*fix("The log said 900000."))
        host.pipeline(branch, BOT)
        if number < 3:
            assert desk.session().change.get()["branch"] == branch
    assert desk.settled()["code"] == "too_many_fixes"
    desk.rest()
    (pull,) = host.pulls
    assert [("only in the workbench" in text, "900000" in text) for text in pull.said] == [(True, False)] * 3
