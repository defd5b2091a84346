"""Starts and continues a member's sessions for what they did elsewhere, with the rights that they have here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.db import transaction

from agents import runs
from agents.access import speak_in
from agents.events import LONGEST_TEXT
from agents.models import InboxItem, Run, Session
from agents.profiles.models import Profile
from agents.review import acts
from agents.sessions import Opening, columns_for, create_session, plan_opening
from audit.redaction import clean_text
from changes.review import access_change
from tenants.access import find, rights_of
from tenants.models import Level, Member, Repository
from tenants.problems import Invalid, TooLarge


@dataclass(frozen=True)
class Trigger:
    """What began a session. Erasure does not reach it, so it names a place and quotes nothing."""

    kind: Literal["git_host", "automation", "chat"]
    label: str
    url: str = ""  # HTTP, or a path of the workbench
    follower: str = ""  # see `following`


@dataclass(frozen=True)
class Launch:
    opening: Opening

    @transaction.atomic
    def start(
        self, prompt: str, *, attachments: Sequence[str] = (), unattended: bool = True, read: Sequence[str] = ()
    ) -> Run:
        """Once. The prompt is taken as it is: a slash command is not expanded."""
        session, terms = create_session(self.opening), runs.Terms(unattended)
        return runs.start_run(session.id, _checked(prompt), attachments=attachments, terms=terms, read=read)


def prepare(
    member: Member,
    repository: Repository,
    trigger: Trigger,
    *,
    branch: str = "",
    profile: Profile | None = None,
    model_id: str | None = None,
) -> Launch:
    """Fetches the repository, so call it outside any transaction."""
    rights = rights_of(member, repository).require(Level.PROPOSE)
    columns = columns_for(repository, profile, {"model_id": model_id})
    url = trigger.url if trigger.url.startswith(("https://", "http://", "/")) else ""
    shown = {"kind": trigger.kind, "label": clean_text(trigger.label)[:300], "url": clean_text(url)[:2000]}
    return Launch(plan_opening(rights, branch, {**columns, "trigger": shown, "follower": trigger.follower}))


@transaction.atomic
def speak(session_id: str, member: Member, text: str, *, unattended: bool = True) -> str | None:
    """Returns the run that takes it up, or None if it is another member's word and so a review comment."""
    session, text = find(Session.objects.filter(deleted=False), session_id, "session"), _checked(text)
    if session.member_id != member.id:
        change, rights = access_change(member, session.change_id, Level.READ)
        acts.send_review(change, text, (), False, rights=rights)
        return None
    _, run_id = runs.steer(speak_in(member, session_id).id, text, InboxItem.When.NEXT_STEP, (), None)
    if run_id != session.last_run_id:
        Run.objects.filter(pk=run_id).update(unattended=unattended)
    return run_id


def _checked(text: str) -> str:
    if not text.strip():
        raise Invalid("empty_prompt", "There is nothing in it to do. Say what you want.")
    if len(text) > LONGEST_TEXT:
        raise TooLarge("prompt_too_long", f"A prompt may have {LONGEST_TEXT:,} characters. Say it in fewer.")
    return clean_text(text)
