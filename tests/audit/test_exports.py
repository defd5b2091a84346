"""What leaves the server proves itself, and no change to it goes unseen."""

import csv
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.models import Record
from audit.verifier.leaf import NO_PREVIOUS, Leaf, digest_detail
from audit.verifier.lines import write_record
from audit.verifier.links import ERASURE, RESTORE, Entry, named_by
from audit.verifier.notes import Checkpoint, decode, encode
from tests.audit.steps import add_notes, download, erase, holds, key_of, keys_of, rejection, rewrite
from tests.support.model import ScriptedModel, call

ODD = {"\ufb33": [0.25, 1e-7, 3.0], "\U0001f600": '退款\u2028\x1f\\"', "": None}
KINDS = st.sampled_from(["export", "bundle", "receipt"])


@pytest.fixture(scope="module")
def sample(make_tenant, make_origin):
    owner, model = make_tenant(), ScriptedModel()
    owner.add_model(model)
    repo = owner.connect(make_origin({"a.txt": "one\n"}))
    erase(owner, session_id=owner.open_session(repo).id)
    model.script(call("write_file", path="b.txt", content="two\n"))
    session = owner.open_session(repo)
    run, commit = session.run("Add b.")["id"], session.change.commit_all()["commit"]
    model.close()
    add_notes(owner, detail=ODD)
    paths = {"bundle": f"audit/runs/{run}/bundle", "receipt": f"commits/{commit}/receipt", "export": "audit/export"}
    made = {kind: download(owner, f"/api/{path}") for kind, path in paths.items()}
    return SimpleNamespace(owner=owner, keys=keys_of(owner), run=run, files=made)


def lines_of(sample, kind="export"):
    return sample.files[kind].split(b"\n")[:-1]


def test_an_export_is_the_whole_log_as_the_api_describes_it(sample):
    *records, last = map(json.loads, lines_of(sample))
    verified = holds(sample.files["export"], sample.keys)
    assert (verified.records, verified.erased, records[-1]["type"]) == (len(records), 1, "audit:export")
    assert Checkpoint.open(last["checkpoint"], sample.keys).size == len(records)
    for line, listed in zip(records, sample.owner.audit(), strict=False):
        assert line.keys() - listed.keys() == {"salt", "leaf"}
        assert listed.items() <= line.items()
        assert json.loads(decode(line["leaf"]))["prev_hash"] == line["prev_hash"]
    assert ODD in [record["detail"] for record in records]
    assert records[0]["detail"]["verifier"] == str(sample.keys[0])


def test_a_bundle_has_the_run_and_what_became_of_its_work_and_nothing_else(sample):
    types = [entry.leaf.type for entry in holds(sample.files["bundle"], sample.keys).extract]
    assert types[0] == "agent.prompt"
    assert types[types.index("agent.end") + 1 :] == ["change:decide", "change:commit", "change:receipt", "audit:bundle"]


@settings(max_examples=900)
@given(kind=KINDS, data=st.data(), bits=st.integers(1, 255))
def test_no_byte_can_be_changed(sample, kind, data, bits):
    whole = bytearray(sample.files[kind])
    at = data.draw(st.integers(0, len(whole) - 2))  # the last is the line end that a file may also lack
    number = whole.count(b"\n", 0, at) + 1
    whole[at] ^= bits
    try:  # JSON has two spellings for a few things, as in \u001f and \u001F
        same = [*map(json.loads, whole.split(b"\n")[:-1])] == [*map(json.loads, lines_of(sample, kind))]
    except ValueError:
        same = False
    if not same:
        cause = rejection(bytes(whole), sample.keys)
        assert cause.startswith(f"Line {number}: ") or kind != "export", cause


@given(kind=KINDS, data=st.data(), how=st.sampled_from(["drop", "swap", "repeat", "cut"]))
def test_no_line_can_be_dropped_swapped_or_repeated_and_no_end_cut_off(sample, kind, data, how):
    lines = lines_of(sample, kind)
    first, second = sorted(data.draw(st.lists(st.integers(0, len(lines) - 1), min_size=2, max_size=2, unique=True)))
    if how == "swap":
        lines[first], lines[second] = lines[second], lines[first]
    elif how == "repeat":
        lines.insert(first, lines[second])
    else:
        del lines[first : first + 1 if how == "drop" else None]
    cause = rejection(b"\n".join(lines), sample.keys)
    assert kind != "export" or cause.startswith((f"Line {first + 1}: ", f"Line {first + 2}: "))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"actor": "other"}, "Record 2 was changed: its actor is not what its leaf holds"),
        ({"seq": 2.0}, "its seq is not what its leaf holds"),
        ({"detail": {}}, "Record 2 was changed: its detail does not match"),
        ({"detail": None, "salt": None}, "Record 2 has lost its detail, and no erasure"),
        ({"detail": None}, "Record 2 was changed"),
        ({"approved": True}, "'approved' is missing or unknown"),
    ],
)
def test_each_readable_field_is_checked_and_the_cause_is_named(sample, change, cause):
    lines = lines_of(sample)
    lines[1] = json.dumps(json.loads(lines[1]) | change).encode()
    said = rejection(b"\n" + b"\n".join(lines), sample.keys)
    assert (said[:8], cause in said) == ("Line 3: ", True), said


def test_a_second_field_of_one_name_cannot_show_a_reader_something_else(sample):
    forged = sample.files["export"].replace(b'{"seq":2,', b'{"detail":{"role":"viewer"},"seq":2,')
    assert rejection(forged, sample.keys) == "Line 2: It has two fields of one name."


def made_up(type, detail, seq=1):
    leaf = Leaf("t", seq, "now", type, "a", None, None, digest_detail("salt", detail), NO_PREVIOUS)
    return Entry(leaf, leaf.hash(), "salt", detail)


def test_a_hostile_line_gets_a_short_answer_and_no_traceback(sample):
    first = json.loads(lines_of(sample)[0])
    leaf = json.loads(decode(first["leaf"]))
    rows = [first | {"seq": "9" * 10_000, "leaf": ""}, first | {"9" * 10_000: 1}]
    for name in leaf:
        for value in ("[" * 300 + "]" * 300, "[" * 1020 + "]" * 1020, f'"{"9" * 10_000}"'):
            rows.append(first | {"leaf": encode(json.dumps(leaf | {name: "?"}).replace('"?"', value).encode())})
    lines = [json.dumps(row).encode() for row in rows]
    lines += [write_record(made_up(RESTORE, detail)) for detail in ("5", '"taken_at"')]
    for line in lines:
        said = rejection(line, sample.keys, Checkpoint("origin", 9, b""))
        assert (said[:8], len(said) < 200) == ("Line 1: ", True), said


def test_a_list_of_records_costs_no_more_than_the_log_is_long():
    entry = made_up(ERASURE, json.dumps({"records": [[1, 10**15]] * 50}), seq=100)
    assert sum(map(len, named_by(entry))) == 99


def test_a_proof_cannot_carry_words_of_its_own(sample):
    first, *rest = lines_of(sample, "receipt")
    row = json.loads(first)
    row["proof"] = dict.fromkeys(row["proof"], "Approved by the board")
    assert "no proof that can be read" in rejection(b"\n".join([json.dumps(row).encode(), *rest]), sample.keys)


def test_a_bundle_cannot_have_a_detail_withheld(sample):
    first, *rest = lines_of(sample, "bundle")
    bare = {name: value for name, value in json.loads(first).items() if name not in ("detail", "salt")}
    for line in (bare, bare | {"detail": None, "salt": None}):
        assert "has lost its detail" in rejection(b"\n".join([json.dumps(line).encode(), *rest]), sample.keys)


@pytest.mark.parametrize("kind", ["export", "bundle"])
def test_it_verifies_however_it_was_saved(sample, kind):
    whole, lines = sample.files[kind], lines_of(sample, kind)
    rewritten = b"\n".join(json.dumps(json.loads(line), sort_keys=True).encode() for line in lines)
    for saved in (b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"), whole.strip(), whole + b"\r\n\n", rewritten):
        assert holds(saved, sample.keys).records == len(lines) - 1
    assert "not JSON in UTF-8" in rejection(whole.decode().encode("utf-16"), sample.keys)
    assert "cut short" in rejection(whole[:-20], sample.keys)


def test_the_command_needs_no_django_no_settings_and_no_folder(sample, tmp_path):
    (tmp_path / "log.jsonl").write_bytes(sample.files["export"])
    script = "import sys; sys.modules['django'] = None; from countersign.cli import app; app()"
    command = [sys.executable, "-c", script, "audit", "verify", "--file", "log.jsonl", "--key", str(sample.keys[0])]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "COUNTERSIGN_DATABASE_URL": "nonsense"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout[:20], done.stderr) == (0, "The export is whole:", "")
    assert [each.name for each in tmp_path.iterdir()] == ["log.jsonl"]


def test_an_earlier_checkpoint_shows_a_rewrite_or_a_cut_that_the_export_alone_cannot(owner, sample, operator, tmp_path):
    log, earlier, key = tmp_path / "log", tmp_path / "earlier", key_of(owner)

    def check(*more, key=key):
        done = operator("audit", "verify", "--file", str(log), "--key", key, *more)
        assert isinstance(done.exception, SystemExit | None)
        return done.exit_code, done.output

    add_notes(owner, 6)
    earlier.write_bytes(b"\xef\xbb\xbf" + download(owner, "/api/audit/checkpoint").replace(b"\n", b"\r\n").strip())
    assert "cannot be read" in check()[1]
    for spoil, cause in (({}, "begins with the 9 records"), ({"seq": 5}, "rewritten"), ({"keep": 6}, "cut to 7")):
        rewrite(owner, **spoil)
        log.write_bytes(download(owner, "/api/audit/export"))
        code, output = check("--checkpoint", str(earlier))
        assert (check()[0], code, cause in output) == (0, bool(spoil), True), output
    assert "Line 8: The checkpoint is signed by another key" in check(key=str(sample.keys[0]))[1]
    assert check(key="nonsense")[0] == 1


def test_a_broken_chain_is_exported_as_it_is_for_the_verifier_to_name(owner):
    add_notes(owner, 4)
    Record.objects.filter(tenant_id=owner.tenant_id, seq=5).delete()
    cause = rejection(download(owner, "/api/audit/export"), keys_of(owner))
    assert cause == "Line 5: Record 5 was removed or moved."


def test_the_table_is_filtered_proved_and_safe_in_a_spreadsheet(owner, monkeypatch):
    monkeypatch.setattr("tenants.proving.table.AT_ONCE", 2)
    owner.post("/api/teams", {"name": "a;=1+1"})
    add_notes(owner, 3, {"text": "é" * 40_000})

    def table(**filters):
        return list(csv.DictReader(download(owner, "/api/audit/csv", **filters).decode("utf-8-sig").splitlines()))

    assert [(row["seq"], len(row["detail"]) < 32_767) for row in table(type="note")] == [(seq, True) for seq in "567"]
    (team,) = table(type="team:create")
    assert (team["actor_name"], "a;'=1+1" in team["detail"]) == (owner.username, True)
    assert owner.audit(type="audit:export")[-1]["detail"] == {"format": "csv", "filters": {"type": "team:create"}}
    Record.objects.filter(tenant_id=owner.tenant_id, seq=7).update(detail="{}")
    assert "Record 7 was changed" in table(type="note")[-1]["seq"]
    owner.get("/api/audit/csv", since="soon", expect=400)


def test_a_feed_gives_each_record_once_and_says_when_the_log_has_diverged(owner):
    seen, query = [], {"limit": 3}
    for added in (4, 0, 2, 0):
        add_notes(owner, added) if added else None
        while True:
            page = owner.get("/api/audit/feed", **query)
            seen += [record["seq"] for record in page["results"]]
            query["cursor"] = page["cursor"]
            if not page["results"]:
                break
    assert seen == list(range(1, owner.get("/api/audit/status")["records"] + 1))
    rewrite(owner, keep=5)
    add_notes(owner, 20)
    assert owner.get("/api/audit/feed", **query, expect=409)["code"] == "cursor_diverged"
