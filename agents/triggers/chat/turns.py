"""A member's message, and the ways to answer it."""

from dataclasses import dataclass

from agents.models import Session
from agents.triggers.chat import outbox, threads
from agents.triggers.chat.cards import Card, shorten
from agents.triggers.chat.interface import Place, Said
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.wording import Voice
from agents.triggers.models import Arrival
from tenants.models import Member
from tenants.problems import Problem
from tenants.vault import tenant_redactor


@dataclass(frozen=True)
class Turn:
    app: ChatApp
    arrival: Arrival
    said: Said
    member: Member
    session: Session | None  # the one that its place belongs to
    voice: Voice

    def reply(self, card: Card) -> None:
        """Where it was said, which may be a group."""
        reply(self.app, f"reply:{self.arrival.id}", self.said, card)

    def confide(self, card: Card) -> None:
        """For the member's eyes alone."""
        place = Place(self.said.channel if self.said.private else "", user=self.said.user)
        outbox.show(self.app, f"direct:{self.arrival.id}", place, card, reader=self.member)
        if not self.said.private:
            self.reply(Card(title=card.title, lines=[self.voice("See your direct messages.")], tone=card.tone))


def reply(app: ChatApp, key: str, said: Said, card: Card) -> None:
    outbox.show(app, key, threads.shown_at(threads.place_of(said)), card)


def refusal(voice: Voice, problem: Problem) -> Card:
    cause = shorten(tenant_redactor().text(voice.problem(problem)), 2000)
    return Card(title=voice("That did not work"), lines=[cause], tone="bad")
