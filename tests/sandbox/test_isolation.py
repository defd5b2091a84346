"""What a command can and cannot reach, under real bubblewrap."""

import os
import re
import socket
from pathlib import Path

import pytest

from sandbox import isolation
from sandbox.limits import Limits
from sandbox.mounts import View
from sandbox.running import abilities, view_for
from tenants.problems import Invalid
from tests.sandbox.steps import is_running, new_mark

ROOMY = Limits(seconds=60, memory=2**30)


def test_exit_code_and_both_streams_come_back(shell):
    outcome = shell("echo out; echo err >&2; pwd; exit 3")
    assert (outcome.ending, outcome.exit_code, outcome.output) == ("exited", 3, "out\nerr\n/workspace\n")


def test_a_missing_program_is_named(tmp_path):
    outcome = isolation.run(["no-such-program"], tmp_path, ROOMY)
    assert outcome.exit_code == 127
    assert "no-such-program" in outcome.output


def test_it_sees_usr_and_its_workspace_and_nothing_else_of_the_host(shell, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_SECRET_KEY", "server-only")
    assert set(shell("ls /").output.split()) <= {
        *("bin", "sbin", "lib", "lib32", "lib64", "usr", "etc", "dev", "proc", "tmp", "home", "workspace")
    }
    assert shell("find /tmp ~ -mindepth 1; cat /etc/passwd").output == "agent:x:1000:1000::/home/agent:/bin/sh\n"
    assert "server-only" not in shell("env; cat /proc/*/environ").output
    assert shell("echo /proc/[0-9]*").output == "/proc/1 /proc/2\n"
    assert "CapEff:\t0000000000000000" in shell("cat /proc/self/status").output


@pytest.mark.parametrize("folder", ["/usr", "/", "/etc", "/dev"])
def test_only_the_workspace_home_and_tmp_can_be_written(shell, folder):
    assert shell("touch /workspace/a ~/a /tmp/a").exit_code == 0
    assert "Read-only" in shell(f"touch {folder}/countersign-test").output


def test_the_servers_own_folders_are_hidden_even_under_usr(shell):
    assert shell("ls -A /usr/share").output != ""
    assert shell("ls -A /usr/share", view=View(hidden=[Path("/usr/share")])).output == ""


def test_a_hidden_folder_may_lie_in_another(shell):
    outer = Path("/usr/share")
    inner = next(each for each in outer.iterdir() if each.is_dir())
    outcome = shell(f"ls -A {outer}", view=View(hidden=[inner, outer, inner, outer]))
    assert (outcome.exit_code, outcome.output) == (0, "")


def test_a_root_with_a_folder_for_each_tenant_is_hidden_whole(shell, settings):
    settings.LOCAL_REPO_ROOTS = [Path("/usr/share/of-{tenant}/code")]
    assert shell("ls -A /usr/share", view=view_for(None)).output == ""


def test_a_variable_cannot_become_an_option_of_the_sandbox(shell):
    assert shell('echo "$A"', variables={"A": "a\n--hostname b"}).output == "a\n--hostname b\n"
    with pytest.raises(Invalid, match="NUL"):
        shell("hostname", variables={"A": "a\0--hostname\0other"})


def test_it_has_no_network(shell):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        dial = f"import socket; socket.create_connection({listener.getsockname()!r})"
        assert "ConnectionRefusedError" in shell(f'python3 -c "{dial}"').output


def test_it_cannot_wait_on_input(shell):
    assert shell("cat; tty").output == "not a tty\n"
    committing = shell("git init -q; git -c user.name=a -c user.email=a@b.c commit --allow-empty")
    assert (committing.exit_code, "problem with the editor" in committing.output) == (1, True)


def test_it_reaches_no_socket_or_open_file_of_the_server(shell, tmp_path):
    dial = "python3 -c \"import socket; socket.socket(socket.AF_UNIX).connect('{}')\""
    with socket.socket(socket.AF_UNIX) as named, socket.socket(socket.AF_UNIX) as abstract:
        for each, address in ((named, str(tmp_path / "s")), (abstract, f"\0{tmp_path.name}")):
            each.bind(address)
            each.listen()
            os.set_inheritable(each.fileno(), True)
        assert "FileNotFoundError" in shell(dial.format(tmp_path / "s")).output
        assert "ConnectionRefusedError" in shell(dial.format(rf"\0{tmp_path.name}")).output
        assert shell("ls /proc/$$/fd; true").output.split() == ["0", "1", "2"]


def test_it_can_make_no_namespace_of_its_own(shell):
    assert "unshare failed" in shell("unshare --user --map-root-user --mount true").output


@pytest.mark.parametrize("overlay", [True, False])
def test_layers_show_as_one_and_stay_as_they_were(shell, tmp_path, overlay):
    if overlay and not abilities().overlay:
        pytest.skip("This bubblewrap or kernel has no overlay.")
    under, over, outside = (tmp_path / name for name in ("under", "over", "outside"))
    for path in (under / "both", under / "below", over / "both", over / "d/f", outside / "other"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{path.parent.name} ")
    (under / "d").symlink_to(outside)
    script = "cat both below d/*; echo spoiled > both; rm below"
    assert [shell(script, view=View([under, over], overlay=overlay)).output for _ in "12"] == ["over under d "] * 2
    assert [path.name for path in outside.iterdir()] == ["other"]


@pytest.mark.parametrize(
    ("last", "options", "ending"),
    [
        ("true", {}, "exited"),
        ("wait", {"limits": Limits(0.5, 2**30)}, "timeout"),
        ("wait", {"cancelled": iter([False, False, True]).__next__}, "cancelled"),
    ],
)
def test_no_child_outlives_it(shell, last, options, ending):
    mark = new_mark()
    script = f"sleep {mark} & (trap '' TERM; sleep {mark}) & setsid sleep {mark} & {last}"
    assert shell(script, **options).ending == ending
    assert not is_running(mark)


def test_long_output_keeps_its_start_and_its_end(shell):
    output = shell("echo start; head -c 20000000 /dev/zero | tr '\\0' x; echo end").output
    assert (output[:6], output[-4:]) == ("start\n", "end\n")
    assert "19,976,010 bytes of output left out" in output
    assert len(output) < 2 * isolation.KEPT_OUTPUT + 100


def test_long_output_is_cut_between_words_so_that_no_half_of_a_secret_is_kept(shell):
    outcome = shell("yes a-long-secret | head -n 7000")
    head, gap, tail = re.split(r"\n\[\.\.\. ([\d,]+) bytes.*\n", outcome.output)
    assert set(f"{head} {tail}".split()) == {"a-long-secret"}
    assert len(head) + int(gap.replace(",", "")) + len(tail) == 98000


def test_output_so_far_ends_with_a_whole_line(shell):
    seen = []
    outcome = shell("printf 'whole\\nhalf'; sleep 20", on_output=seen.append, cancelled=lambda: bool(seen))
    assert (seen, outcome.output) == (["whole\n"], "whole\nhalf")
