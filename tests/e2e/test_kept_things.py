import shutil

import pytest

from tests.agents.test_skills import skill
from tests.changes.steps import write
from tests.rewinding.steps import fork, now, prompts, rewind
from tests.support.files import upload
from tests.support.model import calls


@pytest.mark.lengthy
def test_memories_skills_documents_attachments_and_forks_outlive_the_server_and_its_caches(install, model, make_origin):
    server = install().up()
    owner = server.create_tenant()
    owner.add_model(model)
    files = {"a.txt": "one\n", ".agents/skills/release/SKILL.md": skill("release", "Cuts one.", "Tag it first.")}
    session = owner.open_session(owner.connect(make_origin(files)))
    owner.post("/api/skills", {"content": skill("style", "House style.", "Use plain words.")})
    owner.post("/api/templates", {"name": "again", "text": "Look again at $1."})
    upload(owner, "/api/knowledge/documents", "handbook.md", b"# Refunds\n\nThey need two approvals.\n")
    log = upload(owner, "/api/attachments", "build.log", b"The linker failed.\n")["id"]
    model.script(calls(("remember", {"text": "Deploy on Mondays."}), ("search_knowledge", {"query": "refund"})))
    model.script(calls(write("a.txt", "two\n")))
    session.wait(owner.post(f"{session.path}/run", {"prompt": "First", "attachment_ids": [log]})["id"])
    point = now(session)
    model.script(calls(write("a.txt", "three\n")))
    session.run("Second")
    branch = fork(session)
    undone = now(branch)
    rewind(branch, point)

    server.kill()
    for cache in ("mirrors", "knowledge"):
        shutil.rmtree(server.folder / "data" / cache)
    server.up(port=server.port)

    wanted = {
        "Deploy on Mondays.": ("recall", {"query": "deploy"}),
        "Tag it first.": ("use_skill", {"name": "release"}),
        "Use plain words.": ("use_skill", {"name": "style"}),
        "They need two approvals.": ("search_knowledge", {"query": "refund"}),
        "The linker failed.": ("read_attachment", {"id": log}),
        "two": ("read_file", {"path": "a.txt"}),
    }
    model.script(calls(*wanted.values()))
    branch.run("/again a.txt")
    for words, result in zip(wanted, model.tool_results[-len(wanted) :], strict=True):
        assert words in result
    first, second = prompts(model)
    assert ("The linker failed." in str(first), second) == (True, "Look again at a.txt.")
    assert "-two\n+three\n" in owner.get(f"{branch.path}/compare/{session.id}")["files"][0]["patch"]
    rewind(branch, undone)
    assert branch.change.read("a.txt") == "three\n"
