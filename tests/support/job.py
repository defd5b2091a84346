"""The main job through the public API, for any installation to pass."""

from tests.support.model import Gate, call, calls, say

FILLER = "".join(f"# line {number}\n" for number in range(12))
CALC = f"def add(a, b):\n    return a - b\n{FILLER}NAME = 'calc'\n"
FILES = {
    "calc.py": CALC,
    "check.py": "from calc import add\nprint('NUL:\\0')\nassert add(2, 2) == 4\n",
    "AGENTS.md": "Keep functions short.\n",
    "vault/plans.txt": "launch on the ninth\n",
}


def do_the_main_job(owner, model, origin, **connection):
    owner.add_model(model, prices={"input": "3", "output": "15"})
    repo = owner.connect(origin, commands={"test": ["python3", "check.py"]}, **connection)
    owner.add_rule(repo, "vault/")
    developer, gate, base = owner.add_bot("developer", repo, "commit"), Gate(), origin.tip()
    model.script(
        calls(("run_command", {"name": "test"}), ("read_file", {"path": "vault/plans.txt"}), text="Half: \ud83d"),
        call("edit_file", path="calc.py", old_text="a - b", new_text="a + b").held_by(gate),
        call("edit_file", path="calc.py", old_text="'calc'", new_text="'sums'"),
        call("run_command", name="test"),
        say("Fixed ", "`add`."),
    )

    session = developer.open_session(repo)
    with session.stream("POST", "run", json={"prompt": "Fix add."}) as stream:
        gate.wait_until_reached()
        session.steer("Rename it too.", focus=["calc.py"])
        gate.open()
        events = [event.json() for event in stream]
    assert events[-1]["data"].items() >= {"status": "succeeded", "error": None}.items(), events[-1]
    failing, denied, _, _, passing = model.tool_results
    assert failing.startswith("Exit code 1.")
    assert denied.startswith("Denied")
    assert passing.startswith("Exit code 0.\nNUL:\ufffd\n\n[This failed before your edits."), passing
    assert "Keep functions short." in model.messages[0]["content"]
    assert "ninth" not in model.everything_sent
    assert origin.tip() == base

    change = session.change
    fix, rename = change.hunks()
    change.decide([fix], "accepted")
    change.decide([rename], "rejected")
    commit = change.commit("Fix add")["commit"]
    assert origin.text("log", "--format=%H %P %s", "-1") == f"{commit} {base} Fix add"
    assert origin.read("calc.py") == CALC.replace("a - b", "a + b").encode()
    assert origin.changed() == ["calc.py"]

    session.run("Anything else?")  # its history comes back from the database byte for byte
    assert model.bodies[-1].startswith(model.bodies[-2].rsplit(b'],"stream"', 1)[0])
    change.revert()
    assert origin.read("calc.py") == CALC.encode()

    types = {record["type"] for record in owner.audit(run_id=events[0]["run_id"])}
    assert types >= {"agent.prompt", "agent.steer", "model:call", "tool:call", "tool:deny", "change:stage"}
    assert types >= {"change:commit", "change:revert"}
    assert owner.get("/api/audit/verify")["ok"]
