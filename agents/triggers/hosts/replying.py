"""Answers on the host: one comment for a run, kept up to date, or a notice."""

from datetime import timedelta
from hashlib import sha256

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agents.models import Run, Session
from agents.triggers.arrivals import KEPT_FOR
from agents.triggers.hosts.models import Reply
from agents.triggers.hosts.wording import describe_run
from changes.hosts.clients import client_for
from changes.hosts.facts import Topic
from changes.hosts.models import Tie
from changes.hosts.posting import post_once
from changes.hosts.wire import pause_after
from tenants.models import Member
from tenants.problems import Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.recording import record

REPLY_JOB = "host_reply"  # its subject is a session, or the reply that is a notice
MOST_NOTICES_AN_HOUR = 30  # in one repository, or strangers could have the bot flood it
MOST_FAILURES = 30
LOOK_SECONDS = 15


def is_known(tie: Tie, cause: str) -> bool:
    return Reply.objects.filter(tie=tie, cause=cause).exists()


def _add(tie: Tie, cause: str, topic: Topic | None, **fields: object) -> Reply:
    Reply.objects.filter(tie=tie, created_at__lt=timezone.now() - KEPT_FOR).delete()
    place = {"number": topic.number, "is_pull": topic.is_pull} if topic else {}
    return Reply.objects.create(tie=tie, cause=cause, **place, **fields)


def note_taken_up(tie: Tie, cause: str) -> None:
    _add(tie, cause, None, done=True)


@transaction.atomic
def give_notice(tie: Tie, cause: str, topic: Topic, text: str, member: Member | None) -> None:
    """Once for each cause."""
    if is_known(tie, cause):
        return
    recent = Reply.objects.filter(tie=tie, created_at__gt=timezone.now() - timedelta(hours=1)).exclude(notice="")
    if recent.count() >= MOST_NOTICES_AN_HOUR:
        note_taken_up(tie, cause)
    else:
        jobs.poke(REPLY_JOB, _add(tie, cause, topic, notice=text, member=member).id)


def follow_run(tie: Tie, cause: str, topic: Topic | None, run_id: str, member: Member) -> None:
    """In the transaction that starts or steers it. The many comments of one review get one answer."""
    if topic is None or Reply.objects.filter(run=run_id, number=topic.number, is_pull=topic.is_pull).exists():
        note_taken_up(tie, cause)
        return
    _add(tie, cause, topic, run_id=run_id, member=member)
    session_id = Run.objects.values_list("session", flat=True).get(pk=run_id)
    Session.objects.filter(pk=session_id, follower="").update(follower=REPLY_JOB)
    jobs.poke(REPLY_JOB, session_id)


@handles(REPLY_JOB)
def tell_the_host(lease: Lease) -> None:
    subject = lease.job.subject_id
    runs = Run.objects.filter(session=subject).values("id")
    owed = Reply.objects.filter(Q(pk=subject) | Q(run__in=runs), done=False)
    if lease.exhausted:
        owed.update(done=True)
    pauses = []
    for reply in owed.select_related("tie__host__secret", "tie__repository", "run", "member").order_by("created_at"):
        lease.check()
        try:
            _tell(reply)
        except Problem as problem:
            failures = reply.failures + 1
            owed.filter(pk=reply.pk).update(failures=failures, done=failures >= MOST_FAILURES)
            pauses.append(pause_after(problem, failures))
    if pauses:
        raise Postponed(min(pauses))
    if owed.exists() and not Session.objects.filter(pk=subject, follower=REPLY_JOB).exists():
        raise Postponed(LOOK_SECONDS)  # a chat or an automation follows it, and nothing will poke this


def _tell(reply: Reply) -> None:
    run, row, tie = reply.run, Reply.objects.filter(pk=reply.pk), reply.tie
    text = describe_run(run, tie) if run else reply.notice
    digest = sha256(text.encode()).hexdigest()
    if digest != reply.attempted:
        with transaction.atomic():
            detail = {"repo_id": tie.repository_id, "number": reply.number, "is_pull": reply.is_pull, "text": text}
            detail |= {"session_id": run.session_id} if run else {}
            record("git_host:comment", detail, actor=reply.member, run_id=reply.run_id)
            row.update(attempted=digest)
    if not digest == reply.told == reply.attempted:
        topic, tried = Topic(number=reply.number or 0, is_pull=reply.is_pull), bool(reply.attempted)
        id = post_once(client_for(tie.host), tie, topic, reply.id, text, reply.comment_id, maybe_posted=tried)
        row.update(comment_id=id, told=digest)
    row.update(failures=0, done=run is None or run.ended_at is not None)
