"""Go's sumdb/note and sumdb/tlog, which we did not write, accept what the API gives out."""

import json
import os
import shutil
import subprocess
from itertools import combinations_with_replacement
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.audit.steps import add_notes, download, erase, key_of
from tests.support.model import ScriptedModel, call
from tests.support.origins import SUBMODULE, executable

GOPATH = Path("/usr/share/gocode")
pytestmark = [
    pytest.mark.lengthy,
    pytest.mark.skipif(
        not (shutil.which("go") and (GOPATH / "src/golang.org/x/mod").is_dir()),
        reason="Go or Debian's golang.org/x/mod is missing. Run: make interop",
    ),
]

ODD = {
    "floats": [0.1, -0.0, 3.0, 1e-6, 1e-7, 1 / 3, 1e15 + 0.5, 1e21, 5e-324],
    "integers": [-1, 2**53 - 1, 2**53 + 1],
    "\ufb33": "sorts after the next in UTF-16, and before it in UTF-8",
    "\U0001f600": '退款 e\u0301 <&> \u2028\x7f\x1f\x00\b\f\n\r\t\\"/',
    "": [None, True, {}, []],
}
# Each shape of a small tree, and both sides of the larger powers of two.
SIZES = [*range(1, 18), *(2**power + step for power in range(5, 11) for step in (-1, 0, 1))]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("go") / "verifier"
    environment = os.environ | {"GO111MODULE": "off", "GOPATH": str(GOPATH), "GOCACHE": str(built.parent / "cache")}
    subprocess.run(["go", "build", "-o", built], cwd=Path(__file__).parent, env=environment, check=True)
    return built


@pytest.fixture(scope="module")
def log(make_tenant, make_origin):
    """Two commits, a rotation, a revert and an erasure, and then enough records for a deep tree."""
    owner, model = make_tenant(), ScriptedModel()
    origin = make_origin({"a/b": "one\n", "a.txt": "one\n", "run": executable("true\n"), "lib": SUBMODULE})
    owner.add_model(model, prices={"input": "3", "output": "15"})
    session, old_key = owner.open_session(owner.connect(origin)), key_of(owner)
    model.script(
        call("move_file", path="run", new_path="新 [1]"),
        *(call("edit_file", path=path, old_text="one", new_text="één") for path in ("a/b", "a.txt")),
    )
    run, change = session.run("把它改名 🙂")["id"], session.change
    model.close()
    commits = [change.commit_all()["commit"]]
    checkpoints = [download(owner, "/api/audit/checkpoint")]
    new_key = owner.post("/api/audit/keys/rotate", expect=201)["verifier"]
    commits.append(change.revert()["commit"])
    bundles = [download(owner, f"/api/audit/runs/{run}/bundle")]
    erase(owner, session_id=session.id)
    bundles.append(download(owner, f"/api/audit/runs/{run}/bundle"))
    for count in [1] * 20 + [100] * 10:
        add_notes(owner, count, ODD)
        checkpoints.append(download(owner, "/api/audit/checkpoint"))
    latest = [ask(owner, "inclusion", seq=1), ask(owner, "consistency", old_size=7)]
    export = download(owner, "/api/audit/export")
    keys = [old_key, new_key]
    return SimpleNamespace(
        owner=owner,
        origin=origin,
        keys=keys,
        commits=commits,
        checkpoints=checkpoints,
        bundles=bundles,
        latest=latest,
        export=export,
    )


@pytest.fixture
def go(program, log, tmp_path):
    """Gives the number of things accepted, or the cause of a refusal. Bytes are passed as a file."""

    def run(*arguments, keys=log.keys):
        command = [program]
        for number, argument in enumerate(["\n".join(keys).encode(), *arguments]):
            if isinstance(argument, bytes):
                (tmp_path / str(number)).write_bytes(argument)
                argument = tmp_path / str(number)
            command.append(argument)
        done = subprocess.run(command, cwd=log.origin.path, capture_output=True, text=True)
        return done.stderr.strip() if done.returncode else int(done.stdout)

    return run


def ask(owner, kind, **question):
    return question | owner.get(f"/api/audit/proofs/{kind}", **question)


def parsed(file):
    return [json.loads(line) for line in file.splitlines()]


def joined(lines):
    return "\n".join(map(json.dumps, lines)).encode()


def test_an_export_extends_each_earlier_checkpoint_of_either_key(go, log):
    records = parsed(log.export)[:-1]
    assert None in [record["detail"] for record in records]
    assert records[-2]["detail"]["integers"] == [-1, 2**53 - 1, str(2**53 + 1)]
    assert go("export", log.export, *log.checkpoints) == len(records)
    respelled = b"\xef\xbb\xbf" + joined(parsed(log.export)).replace(b"\n", b"\r\n\r\n")
    assert go("export", respelled) == len(records)
    print(f"{len(records)} records, and {len(set(log.checkpoints))} earlier checkpoints")


def test_a_checkpoint_needs_the_key_of_its_time(go, log):
    old, new = log.keys
    assert "no verifiable signatures" in go("export", log.export, keys=[old])
    assert "no verifiable signatures" in go("export", log.export, log.checkpoints[0], keys=[new])
    assert go("export", log.export, log.checkpoints[1], keys=[new]) == len(parsed(log.export)) - 1
    assert "invalid signature" in go("export", log.export, log.checkpoints[0].replace(b"\n", b"\n1", 1))


def test_the_routes_prove_each_pair_of_sizes(go, log):
    answers = list(log.latest)
    assert all(answer["checkpoint"] for answer in answers)
    for small, size in combinations_with_replacement(SIZES, 2):
        answers.append(ask(log.owner, "inclusion", seq=small, size=size))
        answers.append(ask(log.owner, "consistency", old_size=small, size=size))
    assert go("proofs", log.export, json.dumps(answers).encode()) == len(answers)
    print(f"{len(answers) // 2} inclusion proofs, and as many consistency proofs")


def test_an_altered_proof_is_refused(go, log):
    for answer in log.latest:
        for proof in (answer["proof"][::-1], answer["proof"][:-1]):
            altered = json.dumps([answer | {"proof": proof}]).encode()
            assert go("proofs", log.export, altered) == "invalid transparency proof"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"actor": "other"}, "a wrong actor in record 2"),
        ({"detail": {}}, "a wrong detail in record 2"),
        ({"detail": None, "salt": None}, "no erasure lists record 2"),
        ({"approved": True}, "an unknown field in record 2"),
    ],
)
def test_an_altered_record_is_refused(go, log, change, cause):
    first, second, *rest = parsed(log.export)
    assert go("export", joined([first, second | change, *rest])) == cause


def test_a_shortened_export_is_refused(go, log):
    *records, last = parsed(log.export)
    assert go("export", joined([*records[1:], last])) == "a gap before record 2"
    assert go("export", joined([*records[:-1], last])) == f"the checkpoint is for {len(records)} records"


def test_a_bundle_holds_before_and_after_an_erasure_and_only_whole(go, log):
    assert [parsed(bundle)[0]["detail"] is None for bundle in log.bundles] == [False, True]
    for bundle in log.bundles:
        first, second, *rest = parsed(bundle)
        assert go("bundle", bundle) == len(rest) + 1
        assert go("bundle", joined([second, *rest])) == "the last record lists other records"
        assert go("bundle", joined([first | {"proof": second["proof"]}, second, *rest])) == "invalid transparency proof"
        print(f"{len(rest) + 1} proofs in a bundle")


def test_a_receipt_holds_for_its_own_commit_only(go, log):
    for commit, key in zip(log.commits, log.keys, strict=True):
        proofs = len(parsed(download(log.owner, f"/api/commits/{commit}/receipt"))) - 1
        assert go("receipt", commit, keys=[key]) == proofs
        print(f"{proofs} proofs in a receipt")
    outsider = log.origin.commit({"c": "c\n"})
    log.origin.git("notes", "--ref=countersign", "copy", commit, outsider)
    assert go("receipt", outsider) == f"the receipt is for {commit}"
