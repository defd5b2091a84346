"""The bot's words in its app's language, and its links."""

from django.conf import settings

from agents.triggers import links
from agents.triggers.chat.cards import Button
from agents.triggers.chat.chinese import PROBLEMS, WORDS
from agents.triggers.chat.models import ChatApp
from tenants.problems import Problem


class Voice:
    def __init__(self, app: ChatApp) -> None:
        self._chinese = app.language == ChatApp.Language.CHINESE
        self._origin = "" if settings.PUBLIC_URL else app.saved_from

    def __call__(self, english: str, **values: object) -> str:
        return (WORDS[english] if self._chinese else english).format(**values)

    def problem(self, problem: Problem) -> str:
        return PROBLEMS.get(problem.code, problem.detail) if self._chinese else problem.detail

    def link(self, label: str, url: str) -> Button:
        return Button(label=label, url=self._origin + url)

    def session_link(self, session_id: str) -> Button:
        return self.link(self("Open the session"), links.session_url(session_id))
