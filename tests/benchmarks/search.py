"""`make bench`: search on 50,000 files of real Python, through the API of `countersign up`, beside plain ripgrep."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

from tests.benchmarks.turns import report
from tests.support.model import ScriptedModel
from tests.support.origins import Origin
from tests.support.process import Installation

ROUNDS = 7
FILE_BYTES = 3000
# Each matches too seldom to be cut short at 100 lines, so all is searched.
TEXTS = [("marker_4321(", False), ("NoSuchName", False), (r"def marker_\d+7777\b", True), (r"[A-Z]\w+_zq\d", True)]


def pieces():
    """The installed packages' modules, cut between definitions."""
    for path in sorted(Path(sysconfig.get_path("purelib")).rglob("*.py")):
        piece = b""
        for part in re.split(rb"(?<=\n\n\n)(?=\S)", path.read_bytes()):
            if len(piece := piece + part) > FILE_BYTES / 2:
                yield from [piece] * (len(piece) < 5 * FILE_BYTES)
                piece = b""


def corpus(count):
    texts = enumerate(islice(cycle(pieces()), count))
    return {f"p{n // 1000}/m{n // 50 % 20}/f{n}.py": b"%b\ndef marker_%d(): ...\n" % (text, n) for n, text in texts}


def timed(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return (time.perf_counter() - started) * 1000


def memory(process):
    """In MB, with its children."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 2**20


def watch_indexing(owner, url, server):
    started, peak, answers = time.perf_counter(), 0, []
    while (progress := owner.get(f"{url}/index"))["indexed"] < progress["files"]:
        answers.append(timed(owner.get, "/api/me"))
        for _ in range(25):
            time.sleep(0.2)
            peak = max(peak, memory(server))
    print(f"Indexed in {time.perf_counter() - started:.0f} s. The server and its indexer took at most {peak:.0f} MB.")
    report("Another request meanwhile", answers or [0], "ms")


def compare_text(owner, url, checkout):
    for q, regex in TEXTS:
        command = ["rg", "--no-config", "-n", "--smart-case", *([] if regex else ["-F"]), q, "."]
        ours, theirs = [], []
        for _ in range(ROUNDS):
            ours.append(timed(owner.get, f"{url}/search", q=q, regex=regex))
            theirs.append(timed(subprocess.run, command, cwd=checkout, capture_output=True, check=False))
        ours, theirs = statistics.median(ours), statistics.median(theirs)
        print(f"Text {q:<43}{ours:6.1f} ms  ({ours / theirs:.2f} times ripgrep's {theirs:.0f} ms)")


def time_modes(owner, url, count):
    def each(mode, queries):
        return [timed(owner.get, f"{url}/search", q=q, mode=mode) for q in queries]

    names = [f"marker_{n}" for n in range(0, count, count // 20)]
    report("A definition, of a name defined once", each("definitions", names), "ms")
    report("A definition, of __init__", each("definitions", ["__init__"] * ROUNDS), "ms")
    report("References", each("references", ["ValueError", "cached_property", "urlsplit", *names[:4]]), "ms")
    report("Keywords", each("keywords", ["parse the date of an http header", "retry a failed request"] * 3), "ms")


def time_commits(owner, url, origin):
    def find(name):
        found = owner.get(f"{url}/search", q=name, mode="definitions")
        assert len(found["results"]) == 1, found

    for number in range(ROUNDS):
        origin.commit({f"p{number}/m0/f{number * 1000}.py": f"def fresh_{number}(): ...\n"})
        yield timed(find, f"fresh_{number}")


def time_edits(owner, change):
    for number in range(ROUNDS):
        change.stage("p0/m0/f1.py", f"def staged_{number}(): ...\n")
        yield timed(owner.get, f"{change.path}/search", q=f"staged_{number}", mode="definitions")


def time_first_turns(owner, repo, model):
    for _ in range(ROUNDS):
        session, started = owner.open_session(repo), time.perf_counter()
        session.run()
        assert "# Most used definitions" in model.messages[0]["content"]
        yield (model.arrived_at[-1] - started) * 1000


def main(count=50_000):
    with tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), corpus(int(count))
        origin = Origin(folder / "repos" / "large", files, checkout=True)
        print(f"{os.cpu_count()} cores, {len(files):,} files, {sum(map(len, files.values())) >> 20} MB. Medians.")
        installation = Installation(folder / "server", LOCAL_REPO_ROOTS=folder / "repos")
        try:
            owner = installation.up().create_tenant()
            owner.add_model(model := ScriptedModel())
            url = f"/api/repos/{(repo := owner.connect(origin))}"
            watch_indexing(owner, url, psutil.Process(installation.process.pid))
            kept = sum(path.stat().st_size for path in folder.glob("server/data/mirrors/*/*/search/*/*"))
            print(f"The index takes {kept >> 20} MB of disk.")
            change = owner.open_session(repo).change
            report("Prompt to first request, with the map", list(time_first_turns(owner, repo, model)), "ms")
            compare_text(owner, change.path, origin.path)
            time_modes(owner, change.path, len(files))
            report("Fetch, index and find after a one-file commit", list(time_commits(owner, url, origin)), "ms")
            report("Index and find after a staged edit", list(time_edits(owner, change)), "ms")
        finally:
            installation.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
