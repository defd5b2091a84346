"""What is printed stays text, and what is attached is readable."""

import gzip
import io
import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from countersign.cli.remote import logs
from countersign.cli.remote.escaping import as_json, for_a_log, visible
from countersign.cli.remote.exits import BadInput
from countersign.cli.remote.printing import out_table
from countersign.cli.remote.prompts import LONGEST_PROMPT, duration, read_prompt

PIECES = [*":#[] \t\n\r\x1b\x07\x7f\x9b\x85\xa0\u0640\u200b\u200d\u202e\u2028\ufe0f\ud800é", "::", "##", "vso", "error"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def obeyed(output):
    """As a runner reads it, if it passed over everything outside ASCII."""
    lines = [line.encode("ascii", "ignore").decode() for line in re.split("[\r\n]", output)]
    return [line for line in lines if line.lstrip().startswith("::") or re.search(r"##[a-z]*\[", line)]


@given(texts)
def test_no_text_reaches_a_terminal_or_a_runner_as_a_command(text):
    for shown in (visible(text), for_a_log(text), as_json({"text": text})):
        assert {unicodedata.category(each) for each in shown if each not in "\t\n\u200d"}.isdisjoint({"Cc", "Cf", "Cs"})
    assert obeyed(for_a_log(text)) == obeyed(as_json([text])) == []
    assert json.loads(as_json(text)) == text


def test_ordinary_text_is_left_alone():
    text = "## Plan\n\tstd::move(a[0])  # [1]\n修复　错误：完成 👩\u200d💻\n"
    assert for_a_log(text) == text
    assert for_a_log("a\u202eb\x1b[2J\n ::error::x ##[group]") == "a\\u202eb\\x1b[2J\n : :error::x ## [group]"


def test_a_tables_columns_line_up_under_wide_characters(capsys):
    out_table(("BRANCH", "BY"), [("修复舍入", "a"), ("main", "b")], "")
    assert capsys.readouterr().out == "BRANCH    BY\n修复舍入  a\nmain      b\n"


def test_a_prompt_is_read_as_it_was_written_or_refused(tmp_path):
    def read(data):
        (tmp_path / "prompt").write_bytes(data)
        return read_prompt(None, str(tmp_path / "prompt"))

    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"):
        assert read("Fix 修复\r\n".encode(encoding)) == "Fix 修复"
    for wrong in ("Fix 修复".encode("gbk"), "café".encode("cp1252"), gzip.compress(b"Fix", mtime=0), b"a.txt\0\0\0"):
        with pytest.raises(BadInput, match="Save it as UTF-8"):
            read(wrong)
    with pytest.raises(BadInput, match="200,000 characters"):
        read("修".encode() * 2 * LONGEST_PROMPT)


def fit(data):
    return logs.fit("log", io.BytesIO(data))


def test_a_log_loses_its_colours_and_progress_bars():
    log = "\x1b[1;31mFAILED\x1b[0m é\r\n10%\r50%\r\x1b[K100%\n\x1b]8;;http://a\x1b\\link\x1b]8;;\a\0\x1b(B\n"
    for encoding in ("utf-8", "utf-16"):
        assert fit(log.encode(encoding)) == ("FAILED é\n100%\nlink\n".encode(), 0)
    for other in (b"\x89PNG\r\n\x1a\n\x1b[0m\r", b"%PDF-1.7\r\0", gzip.compress(b"log", mtime=0)):
        assert fit(other).content == other
    for wrong in (b"", b"%PDF-" + bytes(logs.LARGEST)):
        with pytest.raises(BadInput):
            fit(wrong)


def test_a_huge_log_keeps_whole_lines_of_its_start_and_its_end():
    line = b"\x1b[32m" + b"ok " * 300 + b"\x1b[0m\n"
    content, left_out = fit(b"first\n" + line * 20_000 + b"last: FAILED")
    kept = content.split(b"\n")
    assert logs.TAIL < len(content) < logs.LARGEST
    assert (kept[0], kept[-1]) == (b"first", b"last: FAILED")
    assert set(kept[1:-1]) == {b"ok " * 300, b"", f"[... {left_out:,} bytes left out ...]".encode()}
    assert left_out == (20_000 - kept.count(b"ok " * 300)) * 901
    assert logs.TAIL < len(fit(b"x" * 12 * 2**20).content) < logs.LARGEST


def test_a_cut_leaves_no_part_of_a_key(monkeypatch):
    monkeypatch.setattr(logs, "HEAD", 100)
    monkeypatch.setattr(logs, "TAIL", 100)
    key = b"-----BEGIN KEY-----\n" + b"secret\n" * 50 + b"-----END KEY-----\n"
    content = fit(b"first\n" + key + b"last\n").content
    assert (b"secret" in content, content[:6], content[-5:]) == (False, b"first\n", b"last\n")


def test_a_timeout_is_seconds_or_has_units():
    assert [duration(each) for each in ("90", "0.5s", "20m", "1h30m")] == [90, 0.5, 1200, 5400]
    for wrong in ("", "0", "-1", "soon", "1h30", "5ms", "nan", "1e9"):
        with pytest.raises(ValueError, match="Give seconds"):
            duration(wrong)
