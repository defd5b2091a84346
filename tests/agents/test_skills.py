"""Skills, templates and slash commands."""

import json

import pytest

from agents.skills import shelf
from agents.skills.format import Heading, read_skill
from agents.skills.slash import fill
from tenants.problems import Problem
from tests.changes.steps import read
from tests.support.model import KEY, Gate, calls, say
from tests.support.origins import link

ROOT = ".agents/skills"


def skill(name, description, body="Body.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}\n"


def use(name, **more):
    return "use_skill", {"name": name, **more}


def commands(client, path):
    return {each["name"]: each for each in client.get(f"{path}/slash-commands")["results"]}


@pytest.mark.parametrize(
    ("content", "name", "description"),
    [
        ("\ufeff---\r\nname: pdf\r\ndescription: Reads PDFs.\r\n---\r\n\r\nBody.\r\n", "pdf", "Reads PDFs."),
        ("---\rname: pdf\rdescription: Reads PDFs.\r---\rBody.\r", "pdf", "Reads PDFs."),
        ("\n--- \nname: pdf\ndescription: >\n  Reads\n  PDFs --- all.\n---\nBody.", "pdf", "Reads PDFs --- all."),
        (skill("pdf", '"处理: PDF"', more="metadata:\n  v: 1.0\nat: 2024-13-45\nx: !odd [1]\n"), "pdf", "处理: PDF"),
        (
            skill("pdf", "Use when: asked\n  about PDFs", more="argument-hint: [a] [b]\n"),
            "pdf",
            "Use when: asked about PDFs",
        ),
        (skill("no", "2024"), "no", "2024"),
        (skill("PDF Tools", "x" * 2000), "folder", "x" * 1024),
        ("---\ndescription: Nameless.\n---\nBody.", "folder", "Nameless."),
    ],
    ids=range(8),
)
def test_ordinary_skill_files_are_read(content, name, description):
    heading, body = read_skill(content, "folder")
    assert (heading.name, heading.description, body) == (name, description, "Body.")


def test_the_keys_of_other_agents_are_understood():
    more = "argument-hint: [file]\ndisable-model-invocation: true\n"
    assert read_skill(skill("a", "B.", more=more))[0] == Heading("a", "B.", "[file]", listed=False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# Secret", "must begin with"),
        ("---\nname: secret\n", "must begin with"),
        ("---\nname: secret\n---\n", "needs a description"),
        ("---\n- secret\n---\n", "must have the keys"),
        (skill("a", "[secret, list]"), "needs a description"),
        (skill("a", "*secret"), "not valid YAML, at line 3"),
        (skill("a", "[" * 1000), "not valid YAML"),
        (skill("a", r'"\UFFFFFFFF"'), "not valid YAML"),
        (skill("a b", "Secret."), "needs a name"),
    ],
    ids=range(9),
)
def test_a_malformed_skill_is_refused_with_its_cause_and_none_of_its_text(content, cause):
    with pytest.raises(Problem, match=cause) as refusal:
        read_skill(content)
    assert "secret" not in refusal.value.detail.lower()


@pytest.mark.parametrize(
    ("template", "arguments", "filled"),
    [
        ("Fix $1 in $2.$3", '12 "my file.py"', "Fix 12 in my file.py."),
        ("$ARGUMENTS | $@ | $2", "don't  C:\\new", "don't  C:\\new | don't  C:\\new | C:\\new"),
        ("$1, $2", "$2 $ARGUMENTS", "$2, $ARGUMENTS"),
        ("审查$1的$ARGUMENTS问题", "“登录 页”\u3000安全", "审查登录 页的“登录 页”\u3000安全问题"),
        ("Review.", "a\nb", "Review.\n\na\nb"),
        ("$100, $5.50, $$, $HOME and $$1", "x", "$100, $5.50, $$, $HOME and $1\n\nx"),
    ],
)
def test_a_template_is_filled(template, arguments, filled):
    assert fill(template, arguments) == filled


@pytest.mark.parametrize(("arguments", "code"), [("", "arguments_missing"), ("x" * 1000, "text_too_long")], ids=[0, 1])
def test_a_template_may_not_come_out_empty_or_huge(arguments, code):
    with pytest.raises(Problem) as refusal:
        fill("$@" * 1000, arguments)
    assert refusal.value.code == code


def test_only_names_and_descriptions_are_in_the_prompt_and_the_body_loads_on_use(make_session, owner, model):
    files = {
        f"{ROOT}/release/SKILL.md": skill("release", "Cuts a release.", "Bump the version."),
        f"{ROOT}/release/references/steps.md": "Then tag it.\n",
        f"{ROOT}/manual/SKILL.md": skill("manual", "By name.", "Quietly.", "disable-model-invocation: true\n"),
        f"{ROOT}/linked": link("../../tools/lint"),
        "tools/lint/SKILL.md": skill("linked", "Lints.", "Run the linter."),
        f"{ROOT}/broken/SKILL.md": "---\nname: [broken\n---\n",
        f"{ROOT}/outside": link("/nowhere/skill"),
        f"{ROOT}/twin/SKILL.md": skill("release", "Again."),
        f"{ROOT}/README.md": "Not a skill.\n",
    }
    session = make_session(files)
    owner.post("/api/skills", {"content": skill("release", "The library's.")})
    style = {"content": skill("style", "House style.", f"Be brief. {KEY}"), "files": {"refs/words.md": "Plain words."}}
    assert KEY not in owner.post("/api/skills", style)["content"]
    wanted = [use("release"), read(f"{ROOT}/release/references/steps.md"), use("linked"), use("manual"), use("style")]
    model.script(calls(*wanted, use("style", file="refs/words.md"), use("nothing")))
    session.run()

    catalog = model.messages[0]["content"].partition("# Skills\n")[2].partition("\n\n")[0].splitlines()[1:]
    assert catalog == ["- linked: Lints.", "- release: Cuts a release.", "- style: House style."]
    assert "Bump" not in json.dumps(model.requests[0])
    expected = ["Bump the", "Then tag", "the linter", "Quietly", "Be brief", "Plain words", "linked, release, style"]
    assert all(words in result for words, result in zip(expected, model.tool_results, strict=True)), model.tool_results
    assert f"{ROOT}/release/references/steps.md" in model.tool_results[0]
    assert "refs/words.md" in model.tool_results[4]
    skipped = [f"{ROOT}/{name}/SKILL.md" for name in ("broken", "outside", "twin")]
    assert [event["data"]["detail"].split()[2] for event in session.events("warning")] == skipped
    assert [each["path"] for each in owner.get(f"/api/repos/{session.repo}/slash-commands")["skipped"]] == skipped

    session.wait(owner.post(f"{session.path}/compact")["run_id"])
    assert "You loaded the skill release." in session.events("compacted")[0]["data"]["recap"]


def test_a_denied_skill_is_like_one_that_is_not_there(make_session, owner, model):
    files = {
        f"{ROOT}/pay/SKILL.md": skill("pay", "The chief earns 90210."),
        f"{ROOT}/pay-broken/SKILL.md": "90210",
        f"{ROOT}/link/SKILL.md": link("../../../payroll/notes.md"),
        "payroll/notes.md": skill("link", "Also 90210."),
    }
    session = make_session(files)
    guest = owner.add_bot("developer", session.repo, "commit")
    for pattern in (f"{ROOT}/pay*/", "payroll/"):
        owner.add_rule(session.repo, pattern, member_id=guest.id)
    own = guest.open_session(session.repo)
    model.script(calls(use("pay")))
    own.run("/pay")
    assert model.messages[1]["content"] == "/pay"
    assert "use_skill" not in json.dumps(model.requests[0])
    assert "90210" not in model.everything_sent
    assert own.events("warning") == []
    assert guest.get(f"{own.path}/slash-commands") == {"results": [], "next": None, "skipped": []}

    # Its description is in the prompt, and so counts as read.
    session.run()
    assert "Also 90210" in model.messages[0]["content"]
    read_for_prompt = owner.audit(type="agent.context", run_id=owner.get(session.path)["last_run"]["id"])[0]
    assert {f"{ROOT}/pay/SKILL.md", "payroll/notes.md"} <= {*read_for_prompt["detail"]["files_read"]}
    owner.patch(session.path, {"shared": True})
    assert guest.get(session.path, expect=403)["code"] == "session_reads_more"


def test_slash_commands_are_expanded_on_the_server_and_a_path_is_left_alone(make_session, owner, model):
    session, colleague = make_session({"a.txt": "a\n"}), owner.add_bot("developer")
    session.change.stage(f"{ROOT}/release/SKILL.md", skill("release", "Cuts a release."))
    owner.post("/api/templates", {"name": "fix", "text": "The tenant's $1", "shared": True})
    owner.post("/api/templates", {"name": "审查", "text": "请审查 $ARGUMENTS", "shared": True})
    mine = owner.post("/api/templates", {"name": "fix", "text": "Fix $2 of $1.", "hint": "<file> <bug>"})["id"]
    colleague.post("/api/templates", {"name": "theirs", "text": "Private."})
    colleague.delete(f"/api/templates/{mine}", expect=404)
    owner.post("/api/templates", {"name": "fix", "text": "Twice."}, expect=409)
    owner.post("/api/templates", {"name": "a/b", "text": "A path."}, expect=400)
    offered = {name: (each["kind"], each["hint"]) for name, each in commands(owner, session.path).items()}
    assert offered == {"fix": ("template", "<file> <bug>"), "release": ("skill", ""), "审查": ("template", "")}

    model.script(say("Done.").held_by(gate := Gate()))
    run = session.start("/fix a.txt 'the typo'")
    gate.wait_until_reached()
    untouched = ["/fix/a.txt is missing", "/theirs", "/tmp is full", "See /fix"]
    for message in ("/release 1.2", *untouched):
        session.steer(message)
    owner.patch(f"{session.path}/steers/{session.steer('Later.')['id']}", {"message": "/审查 登录"})
    gate.open()
    session.wait(run)
    said = [each["content"] for each in model.messages if each["role"] == "user"]
    assert said[-7:] == ["Fix the typo of a.txt.", "Use the skill release.\n\n1.2", *untouched, "请审查 登录"]
    assert owner.audit(type="agent.prompt")[0]["detail"]["prompt"] == "Fix the typo of a.txt."
    before = session.events("agent_start")[0]["seq"] - 1
    session.wait(owner.post(f"{session.path}/rewind", {"seq": before, "prompt": "/fix b c"})["run_id"])
    assert model.messages[-1]["content"] == "Fix c of b."


def test_malformed_skills_count_against_the_limit(make_session, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_IN_A_REPOSITORY", 2)
    session = make_session({f"{ROOT}/{name}/SKILL.md": "?" for name in "abcde"})
    skipped = session.client.get(f"{session.path}/slash-commands")["skipped"]
    assert ["the rest are left out" in each["detail"] for each in skipped] == [False, False, True]


@pytest.mark.parametrize("nest", ["[" * 200 + "]" * 200, "\n" + "- " * 7000])
def test_deep_front_matter_is_refused_before_it_is_built(nest):
    with pytest.raises(Problem, match="nested"):
        read_skill(skill("a", "b", more=f"metadata: {nest}\n"))


def test_the_library_refuses_what_it_could_not_use(owner):
    def refusal(content, status=400, **files):
        return owner.post("/api/skills", {"content": content, "files": files}, expect=status)["code"]

    path = "/api/skills/" + owner.post("/api/skills", {"content": skill("a", "B.")})["id"]
    assert refusal(skill("a", "Again."), 409) == "name_taken"
    assert refusal("No front matter.") == "skill_malformed"
    assert {refusal(skill("b", "B."), **{name: ""}) for name in ("../x", "/x", "x\0", "SKILL.md")} == {"invalid_path"}
    assert owner.put(path, {"content": skill("c", "D.")})["name"] == "c"
    assert [each["detail"]["name"] for each in owner.audit(type="skill:update")] == ["c"]
