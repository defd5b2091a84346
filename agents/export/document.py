"""Writes out what a client could read in a session's events, and nothing more."""

import json
from collections.abc import Iterator
from typing import Any

from django.utils.text import slugify

from agents.export.markdown import code, plain, quoted
from agents.models import Event, Session
from agents.rewinding.course import Course
from tenants.models import Member
from tenants.recording import record


def export_session(session: Session, *, actor: Member) -> str:
    """It ends at `session.last_seq`, which is as far as the actor was cleared to read."""
    record("session:export", {"session_id": session.id, "last_seq": session.last_seq}, actor=actor)
    facts = {
        "Repository": session.repository.name,
        "Branch": session.change.branch,
        "Member": session.member.username,
        "Started": f"{session.created_at:%Y-%m-%d %H:%M} UTC",
    }
    blocks = [
        f"# {plain(session.title) or 'New session'}",
        "\n".join(f"- {name}: {plain(fact)}" for name, fact in facts.items()),
    ]
    events = Event.objects.filter(session=session, seq__lte=session.last_seq).order_by("seq")
    course, rewound = Course.load(session.id, session.last_seq), list[str]()
    for seq, type, data in events.values_list("seq", "type", "data"):
        (blocks if seq in course else rewound).extend(_blocks(type, json.loads(data)))
    blocks += ["# Rewound steps", *rewound] if rewound else []
    return "\n\n".join(blocks) + "\n"


def file_name(session: Session) -> str:
    return f"{slugify(session.title, allow_unicode=True)[:60] or 'session'}.md"


def _blocks(type: str, data: dict[str, Any]) -> Iterator[str]:
    match type:
        case "agent_start" if data["prompt"]:
            yield from ("## Prompt", quoted(data["prompt"]))
        case "steer":
            yield from ("### Steer", quoted(data["message"]))
        case "message" if data["text"].strip():
            yield from ("### Agent (scripted)" if data["scripted"] else "### Agent", quoted(data["text"]))
        case "note":
            yield from (f"### {data['kind'].title()}", code(data["text"]))
        case "model_switch":
            new, old = plain(data["model_name"]), plain(data["old_model_name"])
            yield f"*Model: {new}, in place of {old} ({data['cause']}).*"
        case "lesson_proposed":
            yield from ("### Proposed lesson", quoted(data["text"]))
        case "plan_proposed":
            yield from ("### Plan", quoted(data["plan"]))
        case "question_closed":
            yield from (f"*The question was {data['outcome']}.*", *[quoted(data["answer"])] * bool(data["answer"]))
        case "goal_set":
            yield from ("### Goal", quoted(data["text"]))
        case "compacted":
            yield from ("### Compacted", code(data["recap"]))
        case "tool_call":
            yield f"**Tool: {plain(data['tool'])}**"
            yield code(json.dumps(data["args"], indent=2, ensure_ascii=False), "json")
        case "tool_result":
            yield from ("Denied:" if data["denied"] else "Result:" if data["ok"] else "Failed:", code(data["preview"]))
        case "approval_decided":
            by = f" by {plain(data['actor_name'])}" if data["actor"] else ""
            yield f"*Approval: {data['decision']}{by}.*"
            if data["comment"]:
                yield quoted(data["comment"])
        case "change" if data["commit"]:
            who, branch = plain(data["actor_name"]), plain(data["branch"] or "")
            yield f"*{who} {data['action']}: {data['commit'][:12]} on {branch}.*"
        case "rewound":
            yield "*Rewound to here.*"
        case "forked":
            yield f"*Forked here from session {data['origin_id']}.*"
        case "session_end":
            yield f"*The run {data['status']}.*"
            if data["error"]:
                yield code(data["error"]["detail"])
    if data.get("attachments") and type in ("agent_start", "steer"):
        yield f"Attached: {plain(', '.join(file['name'] for file in data['attachments']))}"
    if data.get("focus") and type in ("agent_start", "steer"):
        yield f"Focus: {plain(', '.join(data['focus']))}"
