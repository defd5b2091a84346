"""Files are bytes: what the agent does not edit reaches the origin exactly as it was."""

from codecs import BOM_UTF8

import pytest

from tests.changes.steps import delete, edit, move, poem, read, search, write

FUSSY = "all:\n\techo “done”  \n# 完成，好。 \n".encode()
GBK = "# 中文注释\n".encode("gbk")
UTF16 = "\ufeffone\r\ntwo\r\n".encode("utf-16-le")
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 12345\n"
ODD_BREAKS = "one\n\f\ns = 'a\u2028b'\nfour\nfive\nsix\n".encode()

# The file's name, its bytes, the call without its path, and its bytes after the commit.
EDITS = {
    "crlf": (b"a\r\nb\r\nc\r\n", edit, ("a\nb\n", "x\ny\nz\n"), b"x\r\ny\r\nz\r\nc\r\n"),
    "crlf-rewritten": (b"a\r\nb\r\n", write, ("a\nx\nb\n",), b"a\r\nx\r\nb\r\n"),
    "crlf-quoted-for-lf": (b"a\nb\n", edit, ("a\r\nb", "a\r\nx"), b"a\nx\n"),
    "mixed-ends": (b"a\nb\r\nc\n", edit, ("c", "x\ny"), b"a\nb\r\nx\ny\n"),
    "mixed-ends-spanned": (b"a\nb\r\nc\n", edit, ("a\nb\nc", "a\nb\nx\nc"), b"a\nb\r\nx\r\nc\n"),
    "mixed-ends-rewritten": (b"a\nb\r\nc\n", write, ("a\nb\nx\n",), b"a\nb\r\nx\n"),
    "bom": (BOM_UTF8 + b"a\nb\n", edit, ("a\n", "x\n"), BOM_UTF8 + b"x\nb\n"),
    "bom-rewritten": (BOM_UTF8 + b"a\nb\n", write, ("x\n",), BOM_UTF8 + b"x\n"),
    "bom-given-again": (BOM_UTF8 + b"a\nb\n", write, ("\ufeffx\n",), BOM_UTF8 + b"x\n"),
    "latin-1": (b"# caf\xe9\nx = 1\n", edit, ("x = 1", "x = 2"), b"# caf\xe9\nx = 2\n"),
    "gbk": (GBK + b"x = 1\n", edit, ("x = 1", "x = 2"), GBK + b"x = 2\n"),
    "unterminated-first": (b"a\nb", edit, ("a", "x"), b"x\nb"),
    "unterminated-last": (b"a\nb", edit, ("b", "x"), b"a\nx"),
    "unterminated-quoted-with-newline": (b"a\nb", edit, ("b\n", "x\n"), b"a\nx"),
    "unterminated-appended": (b"a\r\nb", edit, ("b\n", "b\nc\n"), b"a\r\nb\r\nc"),
    "odd-breaks": (ODD_BREAKS, edit, ("five\n", ""), ODD_BREAKS.replace(b"five\n", b"")),
    "inexact": (FUSSY + "x = “a” \ny\n".encode(), edit, ('x = "a"\ny', 'x = "a"\nz'), FUSSY + "x = “a” \nz\n".encode()),
    "empty": (b"", edit, ("", "a\n"), b"a\n"),
    "emptied": (b"a\n", write, ("",), b""),
}


def test_an_edit_changes_no_byte_outside_itself(make_session, act):
    session = make_session({name: before for name, (before, *_) in EDITS.items()})
    act(session, *(tool(name, *arguments) for name, (_, tool, arguments, _) in EDITS.items()))
    session.change.commit_all()
    assert {name: session.origin.read(name) for name in EDITS} == {name: case[-1] for name, case in EDITS.items()}


def test_an_edit_that_could_damage_a_file_is_refused_with_the_cause(make_session, act):
    files = {"latin": b"# caf\xe9\nx\n", "gbk": GBK + b"x\n", "wide": UTF16, "png": PNG, "twice": "“a”\n“a” \n"}
    refusals = [
        (edit("latin", "x", "😀"), "not UTF-8"),
        (edit("wide", "one", "1"), "UTF-16"),
        (write("gbk", "x\n"), "not UTF-8"),
        (write("png", "x\n"), "binary"),
        (edit("gbk", "x", "😀"), "not UTF-8"),
        (write("wide", "1\n"), "UTF-16"),
        (edit("twice", '"a"\n', "b\n"), "more than once (from line 1, 2)"),
    ]
    session = make_session(files)
    for result, (_, cause) in zip(act(session, *(call for call, _ in refusals)), refusals, strict=True):
        assert result.startswith("Error")
        assert cause in result
    assert session.change.hunks() == []


def test_the_model_reads_text_without_marks_or_garbling(make_session, act):
    files = {"bom": BOM_UTF8 + b"a\r\nb", "wide": UTF16, "cjk": "字" * 400, "png": PNG, "empty": b""}
    assert act(make_session(files), *map(read, files)) == [
        "1\ta\n2\tb",
        "1\tone\n2\ttwo",
        "1\t" + "字" * 400,
        f"png is a binary file of {len(PNG)} bytes.",
        "[The file is empty.]",
    ]


def test_search_read_and_diff_number_lines_as_git_does(make_session, act):
    session = make_session({"f": ODD_BREAKS})
    found, shown, _ = act(session, search("five"), read("f", offset=5), edit("f", "five", "5"))
    assert found == session.origin.text("grep", "-n", "five", "main").removeprefix("main:") == "f:5:five"
    assert shown == "5\tfive\n6\tsix"
    assert session.change.hunks()[0]["patch"] == "@@ -2,5 +2,5 @@\n \f\n s = 'a\u2028b'\n four\n-five\n+5\n six\n"


@pytest.mark.parametrize(("chosen", "expected"), [(0, poem(1)[:-1]), (1, poem())], ids=["first", "last"])
def test_a_missing_final_newline_is_shown_and_changed_only_by_its_own_hunk(make_session, chosen, expected):
    session = make_session({"f": poem()[:-1]})
    change = session.change
    change.stage("f", poem(1))
    hunks = change.hunks()
    assert hunks[1]["patch"].endswith("-line 30\n\\ No newline at end of file\n+line 30\n")
    change.decide([hunks[chosen]], "accepted")
    change.commit()
    assert session.origin.read("f") == expected.encode()


def test_a_binary_file_can_be_moved_or_deleted(make_session, act):
    session = make_session({"a.png": PNG, "b.png": PNG + b"b"})
    act(session, move("a.png", "img/a.png"), delete("b.png"))
    deletion, rename = session.change.hunks()
    assert (deletion["kind"], deletion["patch"], rename["kind"]) == ("delete", "", "rename")
    assert f"binary, {len(PNG) + 1} bytes before" in deletion["summary"]
    session.change.commit_all()
    assert list(session.origin.modes()) == ["img/a.png"]
    assert session.origin.read("img/a.png") == PNG


def test_a_huge_line_is_clipped_around_the_match_and_cannot_be_rewritten_unseen(make_session, act):
    bundle = "a" * 2**20 + "needle" + "b" * 2**20
    session = make_session({"bundle.js": bundle})
    found, shown, rewritten, _ = act(
        session, search("needle"), read("bundle.js"), write("bundle.js", "a"), edit("bundle.js", "needle", "pin")
    )
    assert found == f"bundle.js:1:[clipped] {'a' * 120}needle{'b' * 114} [clipped]"
    assert shown == f"1\t{'a' * 2000} [clipped: this line has 2,097,158 bytes]"
    assert "only part of bundle.js" in rewritten
    session.change.commit_all()
    assert session.origin.read("bundle.js") == bundle.replace("needle", "pin").encode()


@pytest.mark.lengthy
def test_a_huge_log_is_read_in_parts_and_not_staged(make_session, act):
    session = make_session({"big.log": (b"x" * 99 + b"\n") * 400_000 + b"needle\n"})
    start, found, common, edited = act(
        session, read("big.log"), search("needle"), search("xx"), edit("big.log", "needle", "pin")
    )
    assert 10_000 < len(start) < 61_000
    shown = start.count("\n")
    assert start.endswith(f"\n[Lines 1-{shown} of 400001. For more, call again with offset={shown + 1}.]")
    assert found == "big.log:400001:needle"
    assert (common.count("\n"), "There may be more" in common) == (100, True)
    assert "40,000,007 bytes" in edited


def test_lfs_files_are_labelled_and_not_edited(make_session, act):
    session = make_session({".gitattributes": "*.psd filter=lfs -text\n", "art.psd": POINTER, "notes": "a\n"})
    results = act(
        session, read("art.psd"), edit("art.psd", "12345", "1"), write("new/b.psd", "x"), move("notes", "notes.psd")
    )
    assert all("Git LFS" in result for result in results), results
    act(session, move("art.psd", "old/art.psd"))
    session.change.commit_all()
    assert session.origin.read("old/art.psd") == POINTER.encode()
    assert session.origin.changed() == ["art.psd", "old/art.psd"]


def test_attributes_neither_convert_nor_hide_content(make_session, act):
    names = ["dos.bat", "lock.json", "private.txt"]
    attributes = "dos.bat text eol=crlf\nlock.json -diff\nprivate.txt export-ignore\n"
    session = make_session({".gitattributes": attributes, **dict.fromkeys(names, "a\nb\n")})
    act(session, *(edit(name, "b", "c") for name in names))
    assert [hunk["patch"] for hunk in session.change.hunks()] == ["@@ -1,2 +1,2 @@\n a\n-b\n+c\n"] * 3
    session.change.commit_all()
    assert [session.origin.read(name) for name in names] == [b"a\nc\n"] * 3


def test_a_nul_is_masked_in_text_but_kept_in_the_file(make_session, act):
    head = "# spelt out: \\u0000\n" + "filler\n" * 1200
    session = make_session({"f": head + "x\0y\nend\n"})
    spelt, shown, _ = act(session, search("spelt"), read("f", offset=1202), edit("f", "end", "END"))
    assert (spelt, shown) == ("f:1:# spelt out: \\u0000", "1202\tx\ufffdy\n1203\tend")
    assert " x\ufffdy\n-end\n+END\n" in session.change.hunks()[0]["patch"]
    session.change.commit_all()
    assert session.origin.read("f") == f"{head}x\0y\nEND\n".encode()


def test_half_an_emoji_is_replaced_on_entry(make_session, act):
    session = make_session({"f": "a\n"})
    act(session, write("g", "half \ud83d whole \ud83d\ude00\n"))
    session.change.stage("h", "\ud83d", expect=400)
    session.run("The history still goes to the model.")
    session.change.commit_all()
    assert session.origin.read("g") == "half \ufffd whole 😀\n".encode()
