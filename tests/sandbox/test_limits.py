"""Each way past a limit. Every script is bounded by itself, and harmless if its limit should fail."""

import os

import pytest

from sandbox import cgroups
from sandbox.limits import DEEPEST, Limits
from sandbox.mounts import View

MIB = 2**20
HOLD = "import time; time.sleep(20)"


@pytest.fixture
def no_cgroup(monkeypatch):
    monkeypatch.setattr(cgroups, "home", cgroups.Group)


@pytest.fixture(params=["watched", "by cgroup"])
def held(request):
    """Takes the resource that the test is about."""

    def choose(resource):
        if request.param == "watched":
            request.getfixturevalue("no_cgroup")
        elif resource not in cgroups.home().holds:
            pytest.skip(f"This process has no cgroup of its own that can limit {resource}.")

    return choose


@pytest.mark.parametrize(
    "script",
    [
        f"python3 -c 'b = b\"x\" * (80 << 20); {HOLD}'",
        f"for i in 1 2 3; do python3 -c 'b = b\"x\" * (30 << 20); {HOLD}' & done; wait",
        f"python3 -c 'import mmap; m = mmap.mmap(-1, 90 << 20); [m.write(bytes(1 << 20)) for _ in range(90)]; {HOLD}'",
    ],
    ids=["one process", "many processes", "shared memory"],
)
def test_memory(shell, held, script):
    held("memory")
    assert shell(script, Limits(30, 64 * MIB)).ending == "memory"


def test_processes(shell, held):
    held("processes")
    limits, forks = Limits(30, 2**30, processes=16), "for i in $(seq {}); do sleep {} & done; wait"
    assert shell(forks.format(14, 0.2), limits).exit_code == 0
    assert shell(forks.format(24, 20), limits).ending == "processes"


def test_a_commands_cgroup_goes_with_it(shell):
    if not (home := cgroups.home()).folder:
        pytest.skip("This process has no cgroup of its own.")
    seen = []
    shell("echo; sleep 0.3", on_output=lambda _: seen.extend(home.folder.glob(f"*-{os.getpid()}-*")))
    assert seen
    assert not any(folder.exists() for folder in seen)


@pytest.mark.parametrize(
    "script",
    [
        "head -c 20M /dev/zero > big",
        "for place in . ~ /tmp; do head -c 2M /dev/zero > $place/part; done; sleep 20",
        "seq 1500 | xargs touch; sleep 20",
        "exec 3> a 4> b; rm a b; head -c 3M /dev/zero >&3; head -c 3M /dev/zero >&4; sleep 20",
    ],
    ids=["one file", "each writable folder", "empty files", "deleted files"],
)
def test_disk(shell, script):
    assert shell(script, Limits(30, 2**30, disk=4 * MIB)).ending == "disk"


def test_the_files_that_it_was_given_do_not_count(shell, tmp_path):
    (layer := tmp_path / "layer").mkdir()
    (layer / "given").write_bytes(bytes(5 * MIB))
    outcome = shell("head -c 3M given > made", Limits(30, 2**30, disk=4 * MIB), view=View([layer]))
    assert outcome.exit_code == 0


def test_it_may_be_given_folders_too_deep_to_measure(shell, tmp_path):
    (tmp_path / "layer" / ("d/" * (DEEPEST + 2))).mkdir(parents=True)
    assert shell("true", view=View([tmp_path / "layer"])).exit_code == 0


def test_output_kills_only_past_its_limit(shell):
    assert Limits(1, 1).output == 2**30
    limits = Limits(30, 2**30, output=5 * MIB)
    assert shell("head -c 5M /dev/zero", limits).exit_code == 0
    outcome = shell("echo start; head -c 50M /dev/zero", limits)
    assert (outcome.ending, outcome.output[:6]) == ("output", "start\n")
