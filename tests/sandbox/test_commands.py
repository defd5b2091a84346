"""`run_command`, as an agent uses it."""

import shutil
from dataclasses import asdict
from types import SimpleNamespace

import pytest
from django.utils import timezone

from changes.git.snapshot import LINK, Entry
from sandbox import isolation, reports, running
from sandbox.abilities import Abilities
from sandbox.commands import run_command
from sandbox.copies import BLOCK, idle_copies, write_files
from sandbox.models import Report
from tenants.problems import Invalid, TooLarge
from tests.sandbox.steps import SH, sh
from tests.support.api import unique
from tests.support.model import call, calls
from tests.support.origins import executable, link


def test_it_runs_on_the_staged_files_and_what_it_writes_is_thrown_away(make_session, model):
    script = executable("#!/bin/sh\nfind . -type f | sort; cat alias; echo spoiled > a.txt; touch made\n")
    files = {"a.txt": "old\n", "gone.txt": "", "from.txt": "", "alias": link("a.txt"), "show": script}
    session = make_session(files, commands={"show": ["./show"]})
    model.script(
        call("write_file", path="a.txt", content="new\n"),
        calls(("delete_file", {"path": "gone.txt"}), ("move_file", {"path": "from.txt", "new_path": "d/to.txt"})),
        calls(*[("run_command", {"name": "show"})] * 2),
    )
    session.run()
    assert model.tool_results[-2:] == ["Exit code 0.\n./a.txt\n./d/to.txt\n./show\nnew"] * 2
    assert session.change.read("a.txt") == "new\n"


def test_the_time_limit_is_120_seconds_by_default_and_300_at_most(make_session, model, monkeypatch):
    session, limits, run = make_session({"a": ""}, commands={"ok": ["true"]}), [], isolation.run

    def spy(command, folder, limit, view, **options):
        limits.extend([limit.seconds] if "cancelled" in options else [])
        return run(command, folder, limit, view, **options)

    monkeypatch.setattr(isolation, "run", spy)
    model.script(call("run_command", name="ok"), call("run_command", name="ok", timeout=9999))
    session.run()
    assert limits == [120, 300]


def report_afresh():
    running._abilities_during.cache_clear()
    reports.report()


@pytest.fixture(params=["missing", "broken"])
def no_sandbox(server, request, monkeypatch, tmp_path):
    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'No permissions to create a new namespace' >&2; exit 1\n")
    broken.chmod(0o755)
    monkeypatch.setattr(shutil, "which", lambda _: None if request.param == "missing" else str(broken))
    report_afresh()
    yield "apt-get install bubblewrap" if request.param == "missing" else "No permissions to create a new namespace"
    monkeypatch.undo()
    report_afresh()


def test_without_a_sandbox_a_command_is_refused_and_the_rest_works(make_session, model, owner, no_sandbox, tmp_path):
    session = make_session({"a": "one\n"}, commands={"touch": ["touch", str(tmp_path / "escaped")]})
    model.script(call("run_command", name="touch"), call("write_file", path="a", content="two\n"))
    session.run()
    assert no_sandbox in model.tool_results[0]
    assert no_sandbox in owner.get("/api/sandbox")["reason"]
    assert owner.post(f"{session.change.path}/checks", {"command": "touch"}, expect=409)["code"] == "no_sandbox"
    assert not (tmp_path / "escaped").exists()
    assert [record["tool"] for record in owner.audit(type="tool:deny")] == ["run_command"]
    session.change.commit_all()
    assert session.origin.read("a") == b"two\n"


def test_a_web_server_goes_by_what_workers_report(owner, no_sandbox):
    assert owner.get("/api/sandbox")["available"] is False
    other = Report.objects.create(id=unique("other"), abilities=asdict(Abilities()), made_at=timezone.now())
    assert owner.get("/api/sandbox") == {"available": True, "reason": None}
    Report.objects.filter(pk=other.pk).update(made_at=other.made_at - reports.FRESH_FOR)
    assert owner.get("/api/sandbox")["available"] is False


def test_a_second_command_writes_only_what_changed_and_finds_nothing_left_by_the_first(make_session, model):
    session = make_session({"same": "1", "edited": "1", "old/gone": "1"}, SH)
    stamps = "stat -c '%n %y' same edited"
    model.script(
        sh(f"{stamps}; echo spoiled > same; touch ~/left /tmp/left"),
        calls(("write_file", {"path": "edited", "content": "2"}), ("delete_file", {"path": "old/gone"})),
        sh(f"{stamps}; cat same edited; find . ~ /tmp -mindepth 1 | sort"),
    )
    session.run()
    (_, same, edited), (_, same_again, edited_again, *rest) = (model.tool_results[n].split("\n") for n in (0, -1))
    assert [copy.size for copy in idle_copies() if copy.repository_id == session.repo] == [2 * BLOCK]
    assert (same == same_again, edited == edited_again, rest) == (True, False, ["12./edited", "./same"])


def test_a_link_in_one_copy_is_not_written_through_in_the_next(make_session, model, tmp_path):
    session = make_session({"d": link(str(tmp_path))}, SH)
    model.script(sh("true"), call("delete_file", path="d"), call("write_file", path="d/f", content="in"), sh("cat d/f"))
    session.run()
    assert (model.tool_results[-1], list(tmp_path.iterdir())) == ("Exit code 0.\nin", [])


def test_a_command_with_no_workspace_gets_its_input_and_no_files(server):
    result = run_command(None, ["sh", "-c", "ls -A; cat"], 30, lambda: False, stdin=b"given")
    assert (result.exit_code, result.output) == (0, "given")


def test_a_path_that_no_disk_can_hold_is_named_to_the_model_who_can_mend_it(make_session, model):
    session, long = make_session({"a": ""}, SH), "/".join(["d" * 254] * 16)
    model.script(call("write_file", path=long, content=""), sh("true"), call("delete_file", path=long), sh("true"))
    session.run()
    assert ("cannot be laid out" in model.tool_results[1], model.tool_results[3]) == (True, "Exit code 0.")


@pytest.mark.parametrize("target", ["", "a\0b"])
def test_a_link_that_no_disk_can_hold_is_named(tmp_path, target):
    workspace = SimpleNamespace(load=lambda *_: SimpleNamespace(data=target.encode()))
    with pytest.raises(Invalid, match="odd cannot be laid out"):
        write_files(workspace, {"odd": Entry(LINK, "")}, tmp_path, lambda: False)


def test_a_command_line_that_the_kernel_would_refuse_is_refused_with_the_limit(server):
    with pytest.raises(TooLarge, match="1 MiB"):
        run_command(None, ["true", *["🙂" * 4000] * 200], 30, lambda: False)


def test_a_command_runs_on_a_python_that_was_built_without_process_descriptors(make_session, model, monkeypatch):
    monkeypatch.delattr("os.pidfd_open", raising=False)
    monkeypatch.delattr("signal.pidfd_send_signal", raising=False)
    model.script(call("run_command", name="hello"))
    make_session({"a": ""}, {"hello": ["echo", "hello"]}).run()
    assert model.tool_results == ["Exit code 0.\nhello"]
