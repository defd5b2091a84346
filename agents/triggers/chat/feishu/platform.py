import re
from importlib.util import find_spec
from typing import Any

from agents.triggers.chat.feishu import deliveries
from agents.triggers.chat.interface import Client, Platform
from agents.triggers.chat.models import ChatApp
from tenants.problems import Conflict

# Each with the wider or older scopes that include it.
SCOPES = {
    "im:message:send_as_bot": ["im:message"],
    "im:message.p2p_msg:readonly": ["im:message.p2p_msg"],
    "im:message.group_at_msg:readonly": ["im:message.group_at_msg", "im:message.group_msg"],
    "im:message.group_msg": ["im:message.group_msg:readonly"],
}


def connect(app: ChatApp) -> Client:
    if find_spec("lark_oapi") is None:
        next_step = "The operator installs Countersign again with it, and restarts."
        raise Conflict("feishu_not_installed", f"Feishu needs the extra `feishu`. {next_step}")
    from agents.triggers.chat.feishu.client import FeishuClient  # noqa: PLC0415 - the SDK takes seconds to load

    return FeishuClient(app, SCOPES)


def manifest(_request_url: str) -> dict[str, Any]:
    """The console imports scopes, but not events."""
    return {"scopes": {"tenant": list(SCOPES), "user": []}}


FEISHU = Platform(deliveries.read, connect, manifest, re.compile(r"oc_[A-Za-z0-9]{6,90}"), "oc_a0553eda9014c201")
