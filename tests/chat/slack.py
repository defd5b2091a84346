"""A local Slack: the Web API methods that are used, with Block Kit's limits, and signed deliveries."""

import hmac
import json
import time
from html import escape
from urllib.parse import parse_qsl, urlencode

from slack_sdk.models.blocks import Block

from tests.chat.stand_in import Message, StandIn, View, numbers

TOKEN, SIGNING_SECRET = "local-bot-token-0123456789", "local-signing-secret-0123456789"


def _ts():
    return f"{int(time.time())}.{next(numbers)}"


class Slack(StandIn):
    BOT, GROUP, CLOSED_GROUP = "UBOT", "C0GROUP01", "C0CLOSED1"
    PINGS = r"<[!@#]|@(channel|here|everyone|group)\b"

    def __init__(self):
        super().__init__()
        self.settings = {"name": "Slack", "platform": "slack", "api_url": f"{self.url}/api"}
        self.settings |= {"api_secret": TOKEN, "signing_secret": SIGNING_SECRET}
        self.scopes = ["app_mentions:read", "chat:write", "im:write"]
        self.scopes += [f"{kind}:history" for kind in ("channels", "groups", "im", "mpim")]

    def direct(self, user):
        return f"D{user}"

    def send(self, body, secret=SIGNING_SECRET, age=0, expect=200, type="application/json"):
        body, sent = body if isinstance(body, str) else json.dumps(body), str(int(time.time() - age))
        signature = hmac.new(secret.encode(), f"v0:{sent}:{body}".encode(), "sha256").hexdigest()
        headers = {"X-Slack-Request-Timestamp": sent, "X-Slack-Signature": f"v0={signature}", "Content-Type": type}
        return self.deliver(body.encode(), headers, expect)

    def verify(self, **options):
        return self.send({"type": "url_verification", "token": "unused", "challenge": "a-challenge"}, **options)

    def say(self, user, text, *, root=None, private=False, mention=False, id=None, bot=False, file=False, **options):
        """A mention comes twice, as it may from Slack. An `app_mention` does not say what kind its channel is."""
        to = self.BOT if mention else options.pop("to", None)
        text = (f"<@{to}> " if to else "") + escape(text, quote=False)
        event = {"user": user, "text": text, "ts": id or _ts(), "channel": self.direct(user) if private else self.GROUP}
        event |= ({"thread_ts": root} if root else {}) | ({"bot_id": "B2"} if bot else {})
        event |= {"subtype": "file_share", "files": [{"id": "F1"}]} if file else {}
        kinds = [{"type": "message", "channel_type": "im" if private else "channel"}]
        for kind in [{"type": "app_mention"}, *kinds] if mention else kinds:
            self.send({"type": "event_callback", "event_id": f"Ev{next(numbers)}", "event": event | kind}, **options)
        return event["ts"]

    def press(self, user, value, id=None):
        action = {"type": "button", "action_id": "button-0", "value": value, "action_ts": id or _ts()}
        payload = {"type": "block_actions", "user": {"id": user}, "actions": [action]}
        self.send(urlencode({"payload": json.dumps(payload)}), type="application/x-www-form-urlencoded")

    def too_often(self, _):
        return 429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "1"}

    def answer(self, _, path, headers, body):
        is_json = headers["Content-Type"].startswith("application/json")
        asked = json.loads(body) if is_json else dict(parse_qsl(body.decode()))
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return _no("invalid_auth")
        match path.removeprefix("/api/"):
            case "auth.test":
                who = {"ok": True, "user": "countersign", "user_id": self.BOT, "bot_id": "B1"}
                return 200, who, {"x-oauth-scopes": ",".join(self.scopes)}
            case "chat.postMessage":
                return self.write(lambda: self._post(asked))
            case "chat.update":
                return self.write(lambda: self._update(asked))
            case "conversations.open":
                return _yes(channel={"id": self.direct(asked["users"])})
            case "conversations.history" | "conversations.replies":
                return self._read(asked)
        return _no("unknown_method")

    def _post(self, asked):
        channel = self.direct(asked["channel"]) if asked["channel"].startswith("U") else asked["channel"]
        if channel == self.CLOSED_GROUP:
            return _no("not_in_channel")
        self.keep(message := Message(_ts(), channel, asked.get("thread_ts", "")), asked)
        return _yes(channel=channel, ts=message.id)

    def _update(self, asked):
        message = next(each for each in self.shown(asked["channel"]) if each.id == asked["ts"])
        used = {block.get("block_id") for body in message.bodies for block in body["blocks"]} - {None}
        assert not [block for block in asked["blocks"] if block.get("block_id") in used], "a block's id is used once"
        self.keep(message, asked)
        return _yes()

    def _read(self, asked):
        """One message a page, since Slack may give fewer than were asked for."""
        there = [each for each in self.shown(asked["channel"]) if each.root == asked.get("ts", "")]
        rest = [each for each in there if float(each.id) > float(asked["oldest"])][int(asked.get("cursor", 0)) :]
        page = [{"ts": each.id, "bot_id": "B1", "blocks": each.bodies[-1]["blocks"]} for each in rest[:1]]
        cursor = str(int(asked.get("cursor", 0)) + 1) if rest[1:] else ""
        return _yes(messages=page, response_metadata={"next_cursor": cursor})

    @staticmethod
    def view_of(body):
        for block in body["blocks"]:
            Block.parse(block).validate_json()
        words, *code = body["blocks"][0]["elements"]
        assert all(each["type"] == "text" and each["text"] for part in (words, *code) for each in part["elements"])
        buttons = [each for block in body["blocks"][1:] for each in block["elements"]]
        assert len({each["action_id"] for each in buttons}) == len(buttons) <= 25
        assert all(0 < len(each["text"]["text"]) <= 75 for each in buttons)
        assert all(each.get("url", "http").startswith("http") for each in buttons)
        title, *lines = (each["text"] for each in words["elements"])
        named = {each["text"]["text"]: each.get("value") or each["url"] for each in buttons}
        return View(title, "".join(lines).strip(), code[0]["elements"][0]["text"] if code else "", named)


def _yes(**fields):
    return 200, {"ok": True, **fields}, {}


def _no(error):
    return 200, {"ok": False, "error": error}, {}
