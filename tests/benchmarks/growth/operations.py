"""What is timed, and the operations that several dimensions bear on."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.support.api import unique
from tests.support.model import call

TURNS = 10


@dataclass
class Operation:
    """`needs` is how its job grows with the dimension. `prepare` is not timed, and `act` gets what it returns."""

    label: str
    needs: str
    act: Callable
    prepare: Callable | None = None
    rounds: int = 5


def flat(label, *rest, **options):
    return Operation(label, "flat", *rest, **options)


def linear(label, *rest, **options):
    return Operation(label, "linear", *rest, **options)


def get(client, path, /, **query):
    return lambda: client.get(path, **query)


def run(session, model, replies):
    model.script(*replies)
    with session.stream("POST", "run", json={"prompt": "Go on."}) as events:
        assert [event.json() for event in events][-1]["data"]["status"] == "succeeded"
    model.bodies.clear()


def reading(model):
    return lambda session: run(session, model, [call("read_file", path=f"d0/f{n}.py") for n in range(TURNS)])


def writing(model):
    def write(session):
        run(session, model, [call("write_file", path=unique("d0/new"), content="new\n") for _ in range(TURNS)])

    return write


def add_file(change):
    """Returns its hunk's id, from an answer that holds only what is new."""
    since = change.client.get(change.path, first=1)["revision"] if not hasattr(change, "revision") else change.revision
    answer = change.client.put(f"{change.path}/files", {"path": unique("d0/new"), "content": "new\n"}, since=since)
    change.revision = answer["revision"]
    return answer["files"][-1]["hunks"][0]["id"]


def accept(change, *ids):
    body = {"hunks": ids, "decision": "accepted"}
    answer = change.client.post(f"{change.path}/decisions", body, since=change.revision)
    change.revision = answer["revision"]
    return {"message": "Apply", "version": answer["version"], "branch": unique("branch")}


def commit_of_a_file(member, repo):
    def prepare():
        change = member.open_session(repo).change
        return f"{change.path}/commit", accept(change, add_file(change))

    return flat("Commit a file", lambda ready: member.post(*ready), prepare, rounds=3)


def everyday(site, member, repo):
    """None of these needs to grow with anything but its own session."""
    yield flat("Open a session", lambda: member.open_session(repo))
    yield flat(f"A run of {TURNS} reads", reading(site.model), lambda: member.open_session(repo), rounds=3)
    yield commit_of_a_file(member, repo)
