"""What each command does."""

from collections.abc import Callable

from django.db.models import QuerySet

from agents import runs
from agents.access import halt_in, speak_in
from agents.models import Session
from agents.sessions import update_session
from agents.triggers import launching
from agents.triggers.arrivals import settling
from agents.triggers.chat import parsing, threads
from agents.triggers.chat.cards import Card
from agents.triggers.chat.models import ChatThread
from agents.triggers.chat.telling import standing
from agents.triggers.chat.turns import Turn
from agents.triggers.chat.waking import TELL_JOB
from agents.triggers.chat.wording import Voice
from tenants.access import require, usable_repositories
from tenants.models import Repository
from tenants.problems import Conflict, Invalid, NotFound

SHORT_ID = 8
MOST_SESSIONS = 15
MOST_REPOSITORIES = 25


def help_card(voice: Voice) -> Card:
    lines = [
        voice("Mention me, or write to me directly, with what you want done. Reply in the thread to steer."),
        voice("in REPO: TASK — work in that repository. Also: in REPO on BRANCH: TASK"),
        voice("new: TASK — start another session. Also: new in REPO: TASK"),
        voice("list — your sessions"),
        voice("switch ID — go on with that session here"),
        voice("archive — put this session away. Also: archive ID"),
        voice("stop — stop this session's run"),
        voice("repos — the repositories open to you"),
        voice("link CODE — link this account, with a code from your Account page"),
    ]
    return Card(title=voice("What I can do"), lines=lines)


def show_help(turn: Turn, _: str) -> None:
    with settling(turn.arrival, "Help was sent."):
        turn.reply(help_card(turn.voice))


def start(turn: Turn, text: str) -> None:
    require(turn.member, "work")
    _check_place_is_free(turn)
    if not text:
        with settling(turn.arrival, "The next message starts a session."):
            threads.leave(turn.app, threads.place_of(turn.said))
            turn.reply(Card(title=turn.voice("Your next message to me starts a new session.")))
        return
    task = parsing.task_in(text)
    repository, branch = _repository(turn, task.where)
    launch = launching.prepare(turn.member, repository, launching.Trigger("chat", turn.app.name), branch=branch)
    with settling(turn.arrival, "A session was started."):
        turn.arrival.session_id = launch.start(task.prompt, unattended=False).session_id
        threads.attach(turn.app, threads.place_of(turn.said), turn.arrival.session_id)


def _check_place_is_free(turn: Turn) -> None:
    if turn.session and turn.session.member_id != turn.member.id and not turn.said.private:
        raise Conflict("thread_taken", "This thread is another member's session. Mention me outside it.")


def _repository(turn: Turn, where: str) -> tuple[Repository, str]:
    usable = usable_repositories(turn.member)
    if not where:
        only = list(usable[:2])
        if repository := turn.app.default_repo or (only[0] if len(only) == 1 else None):
            return repository, ""
        raise Invalid("repository_needed", "Name the repository, as in `in REPO: TASK`. `repos` lists yours.")
    for name, branch in parsing.readings_of(where):
        if repository := usable.filter(name=name).first() or usable.filter(name__iexact=name).first():
            return repository, branch
    cause = "A task that begins `in NAME:` names a repository, and none of that name is open to you."
    raise NotFound("repository_unknown", f"{cause} `repos` lists those that are.")


def list_repositories(turn: Turn, _: str) -> None:
    usable, voice = usable_repositories(turn.member).order_by("name"), turn.voice
    lines = [
        voice("{name} (the default)", name=each.name) if each.id == turn.app.default_repo_id else each.name
        for each in usable[:MOST_REPOSITORIES]
    ]
    _send_list(turn, voice("Your repositories"), lines, usable.count())


def _own(turn: Turn) -> QuerySet[Session]:
    return Session.objects.filter(member=turn.member, deleted=False, parent=None)


def list_sessions(turn: Turn, _: str) -> None:
    sessions = _own(turn).filter(archived=False, repository__in=usable_repositories(turn.member))
    lines = []
    for session in sessions.select_related("repository", "last_run").order_by("-updated_at")[:MOST_SESSIONS]:
        state = standing(turn.voice, session.last_run.status)[0] if session.last_run else ""
        facts = filter(None, [session.id[:SHORT_ID], session.repository.name, state, session.title])
        lines.append(" · ".join(facts) + (" ←" if session == turn.session else ""))
    _send_list(turn, turn.voice("Your sessions"), lines, sessions.count())


def _send_list(turn: Turn, title: str, lines: list[str], count: int) -> None:
    more = [turn.voice("{count} more are in the workbench.", count=count - len(lines))] if count > len(lines) else []
    with settling(turn.arrival, "A list was sent."):
        turn.confide(Card(title=title, lines=[*lines, *more] or [turn.voice("There are none.")]))


def _named(turn: Turn, start_of_id: str) -> Session:
    found = list(_own(turn).filter(id__startswith=start_of_id.lower())[:2]) if start_of_id else []
    if len(found) != 1:
        raise NotFound("session_unknown", "Give the id of one of your sessions. `list` shows them.")
    return found[0]


def _here(turn: Turn) -> Session:
    if turn.session is None:
        raise NotFound("no_session_here", "There is no session here. Say this in its thread, or switch to it first.")
    return turn.session


def switch(turn: Turn, start_of_id: str) -> None:
    _check_place_is_free(turn)
    session, voice = speak_in(turn.member, _named(turn, start_of_id).id), turn.voice
    if session.follower not in ("", TELL_JOB):
        raise Conflict("session_followed", "That session reports to the place where it began. Go on with it there.")
    with settling(turn.arrival, "The session was switched."):
        turn.arrival.session_id = session.id
        update_session(session.id, {"archived": False}, {}, actor=turn.member)
        threads.attach(turn.app, threads.place_of(turn.said), session.id)
        title = voice("What you say here now goes to session {id}.", id=session.id[:SHORT_ID])
        turn.reply(Card(title=title, buttons=[voice.session_link(session.id)]))


def archive(turn: Turn, start_of_id: str) -> None:
    session = speak_in(turn.member, (_named(turn, start_of_id) if start_of_id else _here(turn)).id)
    with settling(turn.arrival, "The session was archived."):
        turn.arrival.session_id = session.id
        update_session(session.id, {"archived": True}, {}, actor=turn.member)
        ChatThread.objects.filter(session=session).update(current=False)
        turn.reply(Card(title=turn.voice("Session {id} is archived.", id=session.id[:SHORT_ID])))


def stop(turn: Turn, _: str) -> None:
    session = halt_in(turn.member, _here(turn).id)
    with settling(turn.arrival, "The run was stopped."):
        turn.arrival.session_id = session.id
        if not runs.stop(session.id, actor=turn.member):
            raise Conflict("run_ended", "That run has ended.")


COMMANDS: dict[str, Callable[[Turn, str], None]] = {
    "help": show_help,
    "new": start,
    "list": list_sessions,
    "repos": list_repositories,
    "switch": switch,
    "archive": archive,
    "stop": stop,
}
