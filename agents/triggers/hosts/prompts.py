"""Turns what happened on a host into a prompt. Only the member's own words stand outside an untrusted block."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from agents.tools.outside import untrusted
from changes.hosts import mentions
from changes.hosts.base import Client
from changes.hosts.facts import Commented, Labelled, PipelineFailed, Remark, Topic
from changes.hosts.models import Tie
from tenants.paths import PathPolicy
from tenants.problems import Problem
from tenants.vault import tenant_redactor

MOST_COMMENTS = 20
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|section_(?:start|end):\d+:[^\r\n]*\r|[\x00-\x08\x0b-\x1f]")
_STAGES = "What you change is staged for a person to review. Your final answer may be posted there."
_Said = TypeVar("_Said")


def name_of(topic: Topic) -> str:
    return f"{'pull request' if topic.is_pull else 'issue'} #{topic.number}"


def own_words(text: str, tie: Tie) -> str:
    reading = mentions.read(text)
    quotation = reading.quoted and untrusted("quoted in the comment", reading.quoted, tenant_redactor(), 1000)
    return _join(mentions.without_greeting(reading.own, tie.host.account_name), quotation)


def _place(remark: Remark) -> str:
    path = re.sub(r"[\s<>]+", " ", remark.path)[:500]  # whoever made the file chose its name
    return f"{path}, line {remark.line}" if remark.line else path


def words_of(event: Commented, tie: Tie) -> str:
    remarks = (f"On {_place(each)}:\n{own_words(each.text, tie)}" for each in event.remarks)
    return _join(own_words(event.text, tie), *remarks)


def for_topic(event: Labelled | Commented, tie: Tie, client: Client, policy: PathPolicy) -> tuple[str, list[str]]:
    """Also gives the paths whose comments it holds."""
    topic = event.topic
    name, redactor = name_of(topic), tenant_redactor()
    words, own = (words_of(event, tie), event.remarks) if isinstance(event, Commented) else ("", ())
    task = f"Address the discussion on {name}." if topic.is_pull else f"Resolve {name}."
    where = f"This was asked on {name} of {tie.path}, which follows. {_STAGES}"
    comments = _last(each for each in client.comments(tie, topic) if each.author.id != tie.host.account_id)
    on_files = client.remarks(tie, topic.number) if topic.is_pull else ()
    remarks = _last(each for each in on_files if each not in own and policy.can_read(each.path))
    discussion = _join(*(f"{each.author.name}: {each.text[:2000]}" for each in comments))
    review = _join(*(f"{each.author.name}, on {_place(each)}: {each.text[:2000]}" for each in remarks))
    prompt = _join(
        words or task,
        where,
        untrusted(name, f"{topic.title}\n\n{topic.body}", redactor, 4000),
        discussion and untrusted(f"the last comments on {name}", discussion, redactor, 4000),
        review and untrusted(f"the last comments on the files of {name}", review, redactor, 4000),
    )
    return prompt, sorted({each.path for each in (*own, *remarks)})


def _last(comments: Iterable[_Said]) -> Sequence[_Said]:
    with suppress(Problem):  # the run can do without
        return deque(comments, MOST_COMMENTS)
    return ()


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
