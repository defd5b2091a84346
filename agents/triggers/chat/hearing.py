"""What becomes of a message: a link, a command, a prompt, a steer, an answer, a comment or nothing."""

from agents.access import speak_in
from agents.conferring import questions
from agents.models import Session
from agents.triggers import launching, linking
from agents.triggers.arrivals import settling
from agents.triggers.chat import asking, commands, outbox, parsing, threads, turns
from agents.triggers.chat.cards import Card
from agents.triggers.chat.interface import Place, Said
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.turns import Turn
from agents.triggers.chat.waking import TELL_JOB
from agents.triggers.chat.wording import Voice
from agents.triggers.links import page_url
from agents.triggers.models import Arrival
from changes.review import level_to_decide
from tenants.access import rights_of
from tenants.models import Member
from tenants.problems import Problem
from tenants.queue import jobs

STRANGER = "Its sender is linked to no member."


def hear(app: ChatApp, arrival: Arrival, said: Said) -> str | None:
    """Returns why it is ignored, if it is."""
    if said.user == app.bot_id:
        return "It is the bot's own."
    text, addressed = said.words(app.bot_id), said.private or said.mentions(app.bot_id)
    if addressed and (code := linking.code_in(parsing.unquoted(text))):
        _link(app, arrival, said, code)
        return None
    if (member := linking.member_for(app.id, said.user)) is None:
        if addressed:
            hint(app, arrival, said.user, threads.shown_at(threads.place_of(said)))
        return STRANGER
    arrival.member = member
    turn = Turn(app, arrival, said, member, threads.session_at(app, said, member), Voice(app))
    own = bool(turn.session and turn.session.member_id == member.id)
    invited = addressed or (own and not said.begins_with_mention)
    if not (addressed or (turn.session and text and (invited or not own))):
        return "It is not for the bot."
    try:
        _obey(turn, text, invited)
    except Problem as problem:
        if invited:  # someone who only chats in a thread is not told off
            turn.confide(turns.refusal(turn.voice, problem))
        raise
    if said.has_files and invited:
        note = Card(title=turn.voice("I read only text. Attach files and pictures in the workbench."), tone="warn")
        turns.reply(app, f"files:{arrival.id}", said, note)
    return None


def _obey(turn: Turn, text: str, invited: bool) -> None:
    if invited and (command := parsing.command_in(text or "help")):
        commands.COMMANDS[command.name](turn, command.argument)
    elif session := _asker(turn) or turn.session:
        _speak(turn, session, text, invited)
    else:
        commands.start(turn, text)


def _asker(turn: Turn) -> Session | None:
    """What is written under a question answers it, even if it is not sent as a reply."""
    session = threads.last_asked_in(turn.app, turn.said)
    return session if session and session.member_id == turn.member.id and asking.open_question(session) else None


def _speak(turn: Turn, session: Session, text: str, invited: bool) -> None:
    arrival, own = turn.arrival, session.member_id == turn.member.id
    with settling(arrival, "It was passed to the agent."):
        arrival.session_id = session.id
        if own and (question := asking.open_question(session)):
            questions.answer(speak_in(turn.member, session.id).id, question.question_id, text)
            arrival.outcome = "It answered the agent's question."
        elif launching.speak(session.id, turn.member, text, unattended=False):
            jobs.poke(TELL_JOB, session.id)
        else:
            arrival.outcome = "It was kept as a review comment."
            if invited:
                turn.reply(_kept(turn.voice, turn.member, session))


def _kept(voice: Voice, member: Member, session: Session) -> Card:
    if rights_of(member, session.repository).reaches(level_to_decide(session.change, member)):
        fate = voice("The agent reads it at its next step.")
    else:
        fate = voice("The agent is not told, since you may not decide on this change.")
    return Card(title=voice("Only its own member steers a session, so I kept this as a review comment."), lines=[fate])


def _link(app: ChatApp, arrival: Arrival, said: Said, code: str) -> None:
    voice, key = Voice(app), f"reply:{arrival.id}"
    try:
        with settling(arrival, "An account was linked."):
            arrival.member = member = linking.redeem(code, app.id, app.name, said.user, said.user)
            title = voice("You are linked to {member}.", member=member.username)
            turns.reply(app, key, said, commands.help_card(voice).model_copy(update={"title": title, "tone": "good"}))
    except Problem as problem:
        turns.reply(app, _once_a_minute("code", arrival, said.user), said, turns.refusal(voice, problem))
        raise


def hint(app: ChatApp, arrival: Arrival, user: str, place: Place) -> None:
    voice = Voice(app)
    card = Card(
        title=voice("Link your account first"),
        lines=[voice("Make a code on your Account page in the workbench, and send it to me directly: link CODE")],
        buttons=[voice.link(voice("Open the Account page"), page_url("/settings/account"))],
    )
    outbox.show(app, _once_a_minute("hint" if place.user else "group hint", arrival, user), place, card)


def _once_a_minute(kind: str, arrival: Arrival, user: str) -> str:
    """A stranger cannot make the bot flood a conversation."""
    return f"{kind}:{user}:{int(arrival.created_at.timestamp()) // 60}"
