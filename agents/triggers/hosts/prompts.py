"""Turns what happened on a host into a prompt. Only the member's own words stand outside an untrusted block."""

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from agents.tools.outside import untrusted
from changes.hosts import mentions
from changes.hosts.base import Client
from changes.hosts.facts import Commented, Labelled, PipelineFailed, Remark, Topic
from changes.hosts.models import Tie
from tenants.problems import Problem
from tenants.vault import tenant_redactor

MOST_COMMENTS = 20
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|section_(?:start|end):\d+:[^\r\n]*\r|[\x00-\x08\x0b-\x1f]")
_STAGES = "What you change is staged for a person to review. Your final answer may be posted there."


def name_of(topic: Topic) -> str:
    return f"{'pull request' if topic.is_pull else 'issue'} #{topic.number}"


def own_words(text: str, tie: Tie) -> str:
    reading = mentions.read(text)
    quotation = reading.quoted and untrusted("quoted in the comment", reading.quoted, tenant_redactor(), 1000)
    return _join(mentions.without_greeting(reading.own, tie.host.account_name), quotation)


def words_of(event: Commented, tie: Tie) -> str:
    def place(remark: Remark) -> str:
        path = re.sub(r"[\s<>]+", " ", remark.path)[:500]  # whoever made the file chose its name
        return f"On {path}{f', line {remark.line}' if remark.line else ''}:\n{own_words(remark.text, tie)}"

    return _join(own_words(event.text, tie), *map(place, event.remarks))


def for_topic(event: Labelled | Commented, tie: Tie, client: Client) -> str:
    topic = event.topic
    name, redactor = name_of(topic), tenant_redactor()
    words = words_of(event, tie) if isinstance(event, Commented) else ""
    task = f"Address the discussion on {name}." if topic.is_pull else f"Resolve {name}."
    where = f"This was asked on {name} of {tie.path}, which follows. {_STAGES}"
    discussion = _discussion(topic, tie, client)
    return _join(
        words or task,
        where,
        untrusted(name, f"{topic.title}\n\n{topic.body}", redactor, 4000),
        discussion and untrusted(f"the last comments on {name}", discussion, redactor, 4000),
    )


def _discussion(topic: Topic, tie: Tie, client: Client) -> str:
    with suppress(Problem):  # the run can do without
        others = (each for each in client.comments(tie, topic) if each.author.id != tie.host.account_id)
        return _join(*(f"{each.author.name}: {each.text[:2000]}" for each in deque(others, MOST_COMMENTS)))
    return ""


def plain_log(log: str) -> str:
    return _TERMINAL_CODE.sub("", log)


def for_pipeline(event: PipelineFailed, tie: Tie, logs: Sequence[tuple[str, str]]) -> str:
    """`logs` has each failed job's name and the end of its log."""
    redactor = tenant_redactor()
    return _join(
        "Fix the failed pipeline.",
        f"It ran on commit {event.commit[:12]} of {tie.path}, from which you start. Find the cause and mend it. "
        f"If it does not lie in the code, say so and change nothing. {_STAGES}",
        *(untrusted(f"the end of the log of the job {name}", log, redactor, 5000) for name, log in logs),
        "" if logs else "The host named no failed job, so there is no log.",
    )


def _join(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
