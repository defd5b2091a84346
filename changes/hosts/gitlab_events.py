"""Reads GitLab's objects and webhook payloads."""

from typing import Any

from changes.hosts import facts
from changes.hosts.facts import Account, Closed, Commented, Event, Labelled, Remark, Remote, Topic

_NOTED = {"Issue": "issue", "MergeRequest": "merge_request"}
_CONFIDENTIAL = facts.Ignored(reason="It is confidential, and a reply or a pull request would not be.")


def account_in(data: Any) -> Account:
    return Account(id=data["id"], name=data["username"])


def remote_in(data: Any) -> Remote:
    return Remote(id=data["id"], path=data["path_with_namespace"])


def remark_in(note: Any, author: Account, text: str) -> Remark | None:
    """If the note is on a file."""
    place = note.get("position") or {}
    path = place.get("new_path") or place.get("old_path")
    return Remark(author=author, path=path, line=place.get("new_line"), text=text) if path else None


def _act_in(payload: Any, time: str, cause: str) -> dict[str, Any]:
    return {"remote": remote_in(payload["project"]), "actor": account_in(payload["user"]), "time": time, "cause": cause}


def _topic_in(data: Any, kind: str, url: str) -> Topic:
    is_pull = kind == "merge_request"
    return Topic(number=data["iid"], is_pull=is_pull, title=data["title"], body=data["description"], url=url)


def _has(labels: Any, label: str) -> bool:
    return any(each["title"].casefold() == label.casefold() for each in labels or ())


def name_of(payload: Any) -> str:
    action = payload.get("object_attributes", {}).get("action")
    return f"{payload['object_kind']}.{action}" if action else str(payload["object_kind"])


def parse(payload: Any, label: str) -> Event:
    match payload["object_kind"]:
        case "push" | "tag_push":
            return facts.Pushed(remote=remote_in(payload["project"]))
        case "issue" | "merge_request":
            return _changed(payload, label)
        case "note":
            return _noted(payload)
        case "pipeline":
            return _ran(payload)
    return facts.NOT_USED


def _changed(payload: Any, label: str) -> Event:
    kind, subject = payload["object_kind"], payload["object_attributes"]
    if subject.get("confidential"):
        return _CONFIDENTIAL
    action, time, topic = subject.get("action"), subject["updated_at"], _topic_in(subject, kind, subject["url"])
    if topic.is_pull and action in ("close", "merge", "reopen"):
        return Closed(remote=remote_in(payload["project"]), number=topic.number, closed=action != "reopen", time=time)
    if action == "open" and subject["author_id"] != payload["user"]["id"]:
        return facts.MOVED
    labels = (payload.get("changes") or {}).get("labels") or {}
    added = _has(labels.get("current"), label) and not _has(labels.get("previous"), label)
    if _has(payload.get("labels"), label) if action == "open" else added:
        return Labelled(**_act_in(payload, time, f"label:{kind}:{topic.number}:{time}"), topic=topic)
    if action == "open":
        act = _act_in(payload, time, f"opened:{kind}:{topic.number}")
        return Commented(**act, topic=topic, form="opening", text=topic.body)
    return facts.OTHER_LABEL if labels else facts.NOT_USED


def _noted(payload: Any) -> Event:
    note = payload["object_attributes"]
    if note.get("system") or not (kind := _NOTED.get(note["noteable_type"])):
        return facts.NOT_USED
    if note.get("action", "create") != "create":
        return facts.EDITED
    if payload.get("event_type") == "confidential_note" or note.get("internal"):
        return _CONFIDENTIAL
    topic = _topic_in(payload[kind], kind, note["url"].partition("#")[0])
    act = _act_in(payload, note["created_at"], f"note:{note['id']}")
    if remark := remark_in(note, act["actor"], note["note"]):
        return Commented(**act, topic=topic, form="review", remarks=(remark,))
    return Commented(**act, topic=topic, text=note["note"])


def _ran(payload: Any) -> Event:
    pipeline, request = payload["object_attributes"], payload.get("merge_request")
    if pipeline["status"] != "failed":
        return facts.NOT_FAILED
    if request and request["source_project_id"] != request["target_project_id"]:
        return facts.FROM_FORK
    if pipeline.get("tag"):
        return facts.Ignored(reason="The pipeline is a tag's, which takes no commit.")
    return facts.PipelineFailed(
        **_act_in(payload, pipeline.get("finished_at") or pipeline["created_at"], f"pipeline:{pipeline['sha']}"),
        id=pipeline["id"],
        branch=request["source_branch"] if request else pipeline["ref"],
        commit=pipeline["sha"],
        url=pipeline.get("url"),
    )
