from agents.triggers.chat.feishu.platform import FEISHU
from agents.triggers.chat.interface import Bot, Client, Platform
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.slack.platform import SLACK
from tenants.problems import Conflict

_PLATFORMS: dict[str, Platform] = {ChatApp.Platform.SLACK: SLACK, ChatApp.Platform.FEISHU: FEISHU}


def platform_of(app: ChatApp) -> Platform:
    return _PLATFORMS[app.platform]


def load_app(id: str) -> ChatApp | None:
    return ChatApp.objects.select_related("api_secret", "signing_secret").filter(pk=id).first()


def connect(app: ChatApp) -> Client:
    if not app.is_ready:
        raise Conflict("chat_incomplete", "This app lacks a credential. An admin can add it under Integrations.")
    return platform_of(app).connect(app)


def identify(app: ChatApp) -> Bot:
    """Asks who the bot is, and keeps the answer unless the credentials changed meanwhile."""
    bot = connect(app).bot()
    ChatApp.objects.filter(pk=app.pk, api_secret=app.api_secret_id).update(bot_id=bot.id)
    app.bot_id = bot.id
    return bot
