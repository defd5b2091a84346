"""A local Feishu: tokens, the bot, scopes and cards, and deliveries that are encrypted and signed."""

import json
import os
import time
from base64 import b64encode
from hashlib import sha256

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.chat.stand_in import Message, StandIn, View, numbers

APP_ID, APP_SECRET, ENCRYPT_KEY = "cli_local", "local-app-secret-0123456789", "local-encrypt-key-0123456789"


def sealed(value, secret=ENCRYPT_KEY):
    """The body and the headers."""
    plain, start = json.dumps(value).encode(), os.urandom(16)
    cipher = Cipher(algorithms.AES(sha256(secret.encode()).digest()), modes.CBC(start)).encryptor()
    short = 16 - len(plain) % 16
    body = json.dumps({"encrypt": b64encode(start + cipher.update(plain + bytes([short]) * short)).decode()}).encode()
    sent, nonce = str(int(time.time())), str(next(numbers))
    signature = sha256(f"{sent}{nonce}{secret}".encode() + body).hexdigest()
    return body, {"X-Lark-Request-Timestamp": sent, "X-Lark-Request-Nonce": nonce, "X-Lark-Signature": signature}


def envelope(type, event, age=0, id=None):
    a_second = 10**6 if type == "card.action.trigger" else 1000
    header = {"event_id": id or f"e{next(numbers)}", "event_type": type, "app_id": APP_ID, "token": "unused"}
    return {
        "schema": "2.0",
        "header": {**header, "create_time": str(int((time.time() - age) * a_second))},
        "event": event,
    }


def message_event(user, content, type="text", sender="user", **fields):
    message = {"message_id": f"om_{next(numbers)}", "chat_id": Feishu.GROUP, "chat_type": "group", **fields}
    message |= {"message_type": type, "content": json.dumps(content)}
    return {"sender": {"sender_type": sender, "sender_id": {"open_id": user}}, "message": message}


class Feishu(StandIn):
    BOT, GROUP, CLOSED_GROUP = "ou_bot", "oc_group01", "oc_closed01"
    PINGS = r"<\s*at\b|@_all\b"
    has_threads = True

    def __init__(self):
        super().__init__()
        self.settings = {"name": "Feishu", "platform": "feishu", "api_url": self.url, "app_id": APP_ID}
        self.settings |= {"api_secret": APP_SECRET, "signing_secret": ENCRYPT_KEY}
        self.scopes = ["im:message", "im:message.p2p_msg:readonly", "im:message.group_msg"]
        self.tokens, self._channels, self._by_uuid = [], {}, {}

    def direct(self, user):
        return f"oc_{user}"

    def send(self, value, secret=ENCRYPT_KEY, expect=200):
        return self.deliver(*sealed(value, secret), expect)

    def verify(self, secret=ENCRYPT_KEY, expect=200):
        body, _ = sealed({"type": "url_verification", "token": "unused", "challenge": "a-challenge"}, secret)
        return self.deliver(body, {"Content-Type": "application/json"}, expect)

    def say(self, user, text, *, root=None, private=False, mention=False, id=None, bot=False, file=False, **options):
        fields = {"message_id": id or f"om_{next(numbers)}", **({"root_id": root} if root else {})}
        fields |= {"chat_id": self.direct(user), "chat_type": "p2p"} if private else {"chat_id": self.GROUP}
        if to := self.BOT if mention else options.pop("to", None):
            text = f"@_user_1 {text}"
            fields["mentions"] = [{"key": "@_user_1", "id": {"open_id": to}, "name": "A name"}]
        rich = {"title": "", "content": [[{"tag": "text", "text": text}, {"tag": "img", "image_key": "img_1"}]]}
        content, type = (rich, "post") if file else ({"text": text}, "text")
        event = message_event(user, content, type, "app" if bot else "user", **fields)
        self._channels[fields["message_id"]] = event["message"]["chat_id"]
        self.send(envelope("im.message.receive_v1", event, options.pop("age", 0)), **options)
        return fields["message_id"]

    def press(self, user, value, id=None):
        event = {"operator": {"open_id": user}, "action": {"tag": "button", "value": {"action": value}}}
        self.send(envelope("card.action.trigger", event, id=id))

    def too_often(self, _):
        return 429, {"code": 99991400, "msg": "request trigger frequency limit"}, {"x-ogw-ratelimit-reset": "1"}

    def answer(self, method, path, headers, body):
        asked, route = json.loads(body or "{}"), path.removeprefix("/open-apis/")
        if route == "auth/v3/tenant_access_token/internal":
            if asked != {"app_id": APP_ID, "app_secret": APP_SECRET}:
                return 200, {"code": 10014, "msg": "app secret invalid"}, {}
            self.tokens.append(f"t-{next(numbers)}")
            return _yes(tenant_access_token=self.tokens[-1], expire=7200)
        if headers["Authorization"].removeprefix("Bearer ") not in self.tokens:
            return _no(99991663, "Invalid access token for authorization")
        match method, route.replace("?", "/").split("/"):
            case "GET", ["bot", "v3", "info"]:
                return _yes(bot={"activate_status": 2, "app_name": "countersign", "open_id": self.BOT})
            case "GET", ["application", "v6", "scopes"]:
                scopes = [{"scope_name": each, "grant_status": 1, "scope_type": "tenant"} for each in self.scopes]
                return _yes(data={"scopes": [*scopes, {"scope_name": "im:message.group_msg", "grant_status": 2}]})
            case "POST", ["im", "v1", "messages", "receive_id_type=chat_id"]:
                return self.write(lambda: self._post(asked, asked["receive_id"], ""))
            case "POST", ["im", "v1", "messages", "receive_id_type=open_id"]:
                return self.write(lambda: self._post(asked, self.direct(asked["receive_id"]), ""))
            case "POST", ["im", "v1", "messages", root, "reply"]:
                if asked["reply_in_thread"] and not self.has_threads:
                    return _no(230071, "The group to which the message belongs does not support reply in thread.")
                assert asked["reply_in_thread"] == self.has_threads
                return self.write(lambda: self._post(asked, self._channels[root], root))
            case "PATCH", ["im", "v1", "messages", id]:
                return self.write(lambda: self._update(asked, id))
        raise AssertionError(f"There is no {method} {path}")

    def _post(self, asked, channel, root):
        assert asked["msg_type"] == "interactive"
        assert len(asked["uuid"]) <= 50
        if channel == self.CLOSED_GROUP:
            return _no(230002, "Bot/User can NOT be out of the chat.")
        if (message := self._by_uuid.get(asked["uuid"])) is None:
            self._by_uuid[asked["uuid"]] = message = Message(f"om_{next(numbers)}", channel, root)
            self._channels[message.id] = channel
            self.keep(message, json.loads(asked["content"]))
        return _yes(data={"message_id": message.id, "chat_id": channel})

    def _update(self, asked, id):
        self.keep(next(each for each in self.messages if each.id == id), json.loads(asked["content"]))
        return _yes(data={})

    @staticmethod
    def view_of(card):
        assert (card["schema"], card["config"]["update_multi"]) == ("2.0", True)
        assert len(json.dumps(json.dumps(card, ensure_ascii=False), ensure_ascii=False).encode()) < 30_000
        assert card["config"]["summary"]["content"]
        elements = card["body"]["elements"]
        buttons = [column["elements"][0] for each in elements for column in each.get("columns", [])]
        texts = [card["header"]["title"]] if "header" in card else []
        texts += [each["text"] for each in elements if each["tag"] == "div"]
        assert {each["tag"] for each in (*texts, *(button["text"] for button in buttons))} == {"plain_text"}
        does = [each["behaviors"][0] for each in buttons]
        values = [each.get("default_url") or each["value"]["action"] for each in does]
        title, lines, code, *_ = (*(each["content"] for each in texts), "", "")
        return View(title, lines, code, dict(zip((each["text"]["content"] for each in buttons), values, strict=True)))


def _yes(**fields):
    return 200, {"code": 0, "msg": "ok", **fields}, {}


def _no(code, message):
    return 400, {"code": code, "msg": message}, {}
