"""Shows an automation's runs in a channel. Each becomes a thread, as if it had been asked for there."""

from agents.triggers.chat import threads
from agents.triggers.chat.interface import Place
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.platforms import platform_of
from tenants.access import find, require
from tenants.models import Member
from tenants.problems import Invalid


def check_target(member: Member, chat_id: str, channel: str) -> None:
    """Calls no server. A channel is shown only status and links, so whoever may run agents may name any."""
    require(member, "work")
    platform = platform_of(find(ChatApp.objects.all(), chat_id, "chat app"))
    if not platform.channel.fullmatch(channel):
        raise Invalid("invalid_channel", f"Give the channel's id, such as {platform.channel_example}, not its name.")


def report_to(session_id: str, chat_id: str, channel: str) -> None:
    """In the transaction that starts the run. If the app has been removed, the run goes on unreported."""
    if app := ChatApp.objects.filter(pk=chat_id).first():
        threads.attach(app, Place(channel), session_id)
