"""A label or a comment starts a session, or reaches the one that its issue or pull request has."""

from django.db.models import Q

from agents.models import LONGEST_TITLE, Session
from agents.review import acts
from agents.triggers import launching, linking, links
from agents.triggers.arrivals import settling
from agents.triggers.hosts import accounts, prompts, replying
from agents.triggers.hosts.models import Thread
from agents.triggers.hosts.wording import link
from agents.triggers.models import Arrival
from changes.hosts import mentions, pulls
from changes.hosts.base import Client
from changes.hosts.facts import Commented, Labelled, Pull, Topic
from changes.hosts.models import PullCommit, PullRequest, Tie
from changes.hosts.posting import code, inert, is_tagged
from changes.review import access_change, level_to_decide
from tenants.access import policy_of
from tenants.models import Level, Member
from tenants.paths import refuse_path
from tenants.problems import Conflict, Forbidden, Problem
from tenants.vault import tenant_redactor

# The words of any other refusal might name a path, or an admin's setting.
_SAID_OPENLY = (
    "grant_missing",
    "no_model",
    "queue_full",
    "prompt_too_long",
    "empty_prompt",
    "from_fork",
    "pull_closed",
)
_SAID_OPENLY_OF_LINKS = ("link_code_unknown", "link_code_withdrawn", "account_linked")
_HEARD = "The agent reads them when that member next writes."
_NOT_HEARD = "People see them in the workbench. The agent is told only those of members who may commit."


def take_up(arrival: Arrival, event: Labelled | Commented, tie: Tie, client: Client) -> str | None:
    """Returns why it is ignored, if it is."""
    host, called = tie.host, True
    if isinstance(event, Commented) and accounts.link_by(arrival, event, tie):
        return None
    if event.actor.id == host.account_id:
        return f"{host.account_name} did this, and that is the bot's own account."
    if isinstance(event, Commented):
        readings = list(map(mentions.read, event.texts))
        mentioned = [name for each in readings for name in each.mentioned]
        called = host.account_name.lower() in mentioned
        if is_tagged(event.text):
            return "A Countersign wrote it."
        if not (called or _reviews_our_work(event, tie, readings)):
            return f"It does not mention @{host.account_name}, other than in a quotation or in code."
    if (member := linking.member_for(host.id, str(event.actor.id))) is None:
        if called:
            _invite(event, tie)
        raise Forbidden("account_not_linked", f"{event.actor.name} is not linked to a member, so nothing was started.")
    arrival.member = member
    sessions = _sessions_on(tie, event.topic)
    own = next((session for session in sessions if session.member_id == member.id), None)
    if isinstance(event, Commented) and sessions:
        _continue(arrival, event, tie, own or sessions[0], member)
    elif own and own.busy:
        return "That member's run on it is still going."
    elif not called:
        return "Its session has been archived or deleted. A mention starts another."
    else:
        _start(arrival, event, tie, client, member)
    return None


def explain_refusal(problem: Problem, event: Labelled | Commented, tie: Tie, member: Member | None) -> None:
    if member or problem.code in _SAID_OPENLY_OF_LINKS:
        is_open = problem.code in (*_SAID_OPENLY, *_SAID_OPENLY_OF_LINKS)
        why = inert(problem.detail) if is_open else f"An admin can see why in the delivery log ({code(problem.code)})."
        replying.give_notice(tie, event.cause, event.topic, f"Nothing was done. {why}", member)


def _reviews_our_work(event: Commented, tie: Tie, readings: list[mentions.Reading]) -> bool:
    """On a pull request that was opened from here, words need no mention, unless they approve or are for another."""
    words = [each.own for each in readings if each.own]
    if not event.topic.is_pull or event.form == "approval" or all(each.startswith("@") for each in words):
        return False
    return PullRequest.objects.filter(tie=tie, number=event.topic.number, ours=True, closed=False).exists()


def _invite(event: Labelled | Commented, tie: Tie) -> None:
    page, command = link(tie, "your Account page", links.page_url("/settings/account")), "`link CODE`"
    text = (
        f"Only members of Countersign can start a run, and {code(event.actor.name)} is not linked to one. "
        f"If you are a member, make a code on {page}, and mention this account here with {command}."
    )
    replying.give_notice(tie, f"stranger:{_key_of(event)}", event.topic, text, None)


def _key_of(event: Labelled | Commented) -> str:
    return f"{event.actor.id}:{event.topic.is_pull}:{event.topic.number}"


def _sessions_on(tie: Tie, topic: Topic) -> list[Session]:
    """Newest first: those that began there, and those that committed to it."""
    begun = Thread.objects.filter(tie=tie, number=topic.number, is_pull=topic.is_pull).values("session")
    fitting = Q(pk__in=begun)
    if topic.is_pull:
        commits = PullCommit.objects.filter(pull_request__tie=tie, pull_request__number=topic.number)
        fitting |= Q(pk__in=commits.values("change__session_id"))
    return list(Session.objects.filter(fitting, deleted=False, archived=False).order_by("-created_at"))


def _check_paths(event: Labelled | Commented, tie: Tie, member: Member) -> None:
    if isinstance(event, Commented):
        policy = policy_of(member, tie.repository)
        if hidden := next((each.path for each in event.remarks if not policy.can_read(each.path)), None):
            raise refuse_path(hidden, "read")


def _continue(arrival: Arrival, event: Commented, tie: Tie, session: Session, member: Member) -> None:
    _check_paths(event, tie, member)
    if session.member_id == member.id:
        words = prompts.words_of(event, tie) or f"Go on with {prompts.name_of(event.topic)}."
        with settling(arrival, "It continued its session."):
            arrival.session_id = session.id
            if run_id := launching.speak(session.id, member, words):
                replying.follow_run(tie, event.cause, event.topic, run_id, member)
        return
    # Each remark keeps its path, so that one on a file which is hidden from the session's member is withheld.
    remarks = [
        {"path": each.path, "hunk": None, "row": None, "text": _at(each.line, prompts.own_words(each.text, tie))}
        for each in event.remarks
    ]
    with settling(arrival, "The session is another member's, so this is kept as a review comment."):
        arrival.session_id = session.id
        change, rights = access_change(member, session.change_id, Level.READ)
        acts.send_review(change, prompts.own_words(event.text, tie), remarks, False, rights=rights)
        replying.note_taken_up(tie, event.cause)
        is_heard = rights.reaches(level_to_decide(change, member))
        text = (
            f"What {code(event.actor.name)} writes here is kept as review comments, since the session is another "
            f"member's. {_HEARD if is_heard else _NOT_HEARD}"
        )
        if rights.reaches(Level.PROPOSE):
            text += f" The label {code(tie.host.label)} starts a session of one's own."
        replying.give_notice(tie, f"guest:{_key_of(event)}", event.topic, text, member)


def _at(line: int | None, text: str) -> str:
    return f"Line {line}: {text}" if line else text


def _start(arrival: Arrival, event: Labelled | Commented, tie: Tie, client: Client, member: Member) -> None:
    _check_paths(event, tie, member)
    topic = event.topic
    pull = _workable(client.pull(tie, topic.number)) if topic.is_pull else None
    trigger = launching.Trigger("git_host", f"{tie.path} {prompts.name_of(topic)}", topic.url, replying.REPLY_JOB)
    launch = launching.prepare(member, tie.repository, trigger, branch=pull.branch if pull else "")
    prompt, paths = prompts.for_topic(event, tie, client, policy_of(member, tie.repository))
    with settling(arrival, "It started a run."):
        run = launch.start(prompt, read=paths)
        arrival.session_id = run.session_id
        if title := " ".join(tenant_redactor().text(topic.title).split())[:LONGEST_TITLE]:
            Session.objects.filter(pk=run.session_id).update(title=title)
        Thread.objects.create(tie=tie, session_id=run.session_id, number=topic.number, is_pull=topic.is_pull)
        if pull:
            pulls.adopt(tie, pull, member)
        replying.follow_run(tie, event.cause, topic, run.id, member)


def _workable(pull: Pull) -> Pull:
    if pull.from_fork:
        raise Conflict(
            "from_fork", "This pull request's branch is in a fork. Push it to this repository, and ask there."
        )
    if not pull.open:
        raise Conflict("pull_closed", "This pull request is closed. Open it again, or ask on an issue.")
    return pull
