"""Reads GitHub's objects and webhook payloads. Gitea's have the same shape, but for labels and reviews."""

from typing import Any

from changes.hosts import facts
from changes.hosts.facts import Account, Closed, Commented, Event, Labelled, Pull, Remark, Remote, Topic

FAILURES = ("failure", "timed_out")


def account_in(data: Any) -> Account:
    return Account(id=data["id"], name=data["login"])


def author_of(data: Any) -> Account:
    return account_in(data["user"]) if data["user"] else Account(id=0, name="ghost")


def remark_in(data: Any) -> Remark:
    return Remark(author=author_of(data), path=data["path"], line=data.get("line"), text=data["body"])


def remote_in(data: Any) -> Remote:
    return Remote(id=data["id"], path=data["full_name"])


def _texts_in(data: Any) -> dict[str, Any]:
    return {"number": data["number"], "title": data["title"], "body": data["body"], "url": data["html_url"]}


def pull_in(data: Any) -> Pull:
    head, base = data["head"], data["base"]
    from_fork = (head["repo"] or {}).get("id") != base["repo"]["id"]  # a fork that was deleted is null
    branch = head["label"] if head["ref"].startswith("refs/pull/") else head["ref"]  # Gitea's, once the branch has gone
    return Pull(**_texts_in(data), branch=branch, base=base["ref"], open=data["state"] == "open", from_fork=from_fork)


def subject_of(payload: Any) -> Any:
    return payload.get("issue") or payload["pull_request"]


def act_in(payload: Any, time: str, cause: str) -> dict[str, Any]:
    subject = subject_of(payload)
    return {
        "remote": remote_in(payload["repository"]),
        "actor": account_in(payload["sender"]),
        "topic": Topic(**_texts_in(subject), is_pull=bool(payload.get("pull_request") or subject.get("pull_request"))),
        "time": time,
        "cause": cause,
    }


def has_label(subject: Any, label: str) -> bool:
    return any(each["name"].casefold() == label.casefold() for each in subject.get("labels") or ())


def name_of(name: str, payload: Any) -> str:
    return f"{name}.{payload['action']}" if payload.get("action") else name


def parse(name: str, payload: Any, label: str) -> Event:
    match name:
        case "ping":
            return facts.Ignored(reason="The webhook works.")
        case "push":
            return facts.Pushed(remote=remote_in(payload["repository"]))
        case "issues" | "pull_request":
            return _changed(payload, label)
        case "issue_comment" | "pull_request_review_comment":
            return _commented(name, payload) if payload["action"] == "created" else facts.EDITED
        case "pull_request_review":
            return _reviewed(payload) if payload["action"] == "submitted" else facts.EDITED
        case "workflow_run":
            return _ran(payload)
    return facts.NOT_USED


def _changed(payload: Any, label: str) -> Event:
    action, subject = payload["action"], subject_of(payload)
    number, time = subject["number"], subject["updated_at"]
    if action == "labeled":
        if payload["label"]["name"].casefold() != label.casefold():
            return facts.OTHER_LABEL
        return Labelled(**act_in(payload, time, f"label:{number}:{time}"))
    if action == "opened":
        if author_of(subject).id != payload["sender"]["id"]:
            return facts.MOVED
        if has_label(subject, label):
            return facts.Ignored(reason="Its label comes in a delivery of its own.")
        return Commented(**act_in(payload, time, f"opened:{number}"), form="opening", text=subject["body"])
    if action in ("closed", "reopened") and "issue" not in payload:
        return Closed(remote=remote_in(payload["repository"]), number=number, closed=action == "closed", time=time)
    return facts.NOT_USED


def _commented(name: str, payload: Any) -> Event:
    comment = payload["comment"]
    act = act_in(payload, comment["created_at"], f"{name}:{comment['id']}")
    if name == "issue_comment":
        return Commented(**act, text=comment["body"])
    return Commented(**act, form="review", remarks=(remark_in(comment),))


def _reviewed(payload: Any) -> Event:
    """Each of its comments on a file has a delivery of its own."""
    review = payload["review"]
    act = act_in(payload, review["submitted_at"], f"review:{review['id']}")
    return Commented(**act, form="approval" if review["state"] == "approved" else "review", text=review["body"])


def _ran(payload: Any) -> Event:
    run, remote = payload["workflow_run"], remote_in(payload["repository"])
    if payload["action"] != "completed" or run.get("conclusion") not in FAILURES:
        return facts.NOT_FAILED
    if (run.get("head_repository") or {"id": remote.id})["id"] != remote.id:
        return facts.FROM_FORK
    return facts.PipelineFailed(
        remote=remote,
        actor=account_in(run.get("triggering_actor") or run.get("trigger_actor") or payload["sender"]),
        time=run.get("updated_at") or run["completed_at"],
        cause=f"pipeline:{run['head_sha']}",
        id=run["id"],
        branch=run.get("head_branch"),
        commit=run["head_sha"],
        url=run["html_url"],
    )
