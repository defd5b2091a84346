from tests.changes.steps import poem
from tests.support.api import Session

FILES = {"poem.txt": poem(), "a.txt": "a\n", "logo.bin": b"\0\1\2", "payroll/pay.csv": "salary\n"}


def fork(session, seq=None):
    made = session.client.post(f"{session.path}/fork", {} if seq is None else {"seq": seq}, expect=201)
    return Session(session.client, made["id"])


def rewind(session, seq, expect=200, **fields):
    return session.client.post(f"{session.path}/rewind", {"seq": seq, **fields}, expect=expect)


def now(session):
    return session.client.get(session.path)["last_seq"]


def seqs(session, type):
    return [event["seq"] for event in session.events(type)]


def staged(session):
    """What stands of each changed file, whatever was decided."""
    standing = (
        (file, [hunk for hunk in file["hunks"] if hunk["decision"] != "rejected"])
        for file in session.change.get()["files"]
    )
    return sorted(
        (file["path"], file["status"], file["blob"], [hunk["modes"] for hunk in hunks if hunk["kind"] == "mode"])
        for file, hunks in standing
        if hunks and (file["status"], file["blob"]) != ("added", "0" * 40)  # added, and deleted again
    )


def decisions(session):
    return [hunk["decision"] for hunk in session.change.hunks()]


def prompts(model):
    """What people said, in the last request."""
    return [message["content"] for message in model.messages if message["role"] == "user"]
