"""Which server a command talks to, and with which token. A stored token goes only to the URL that it is stored for."""

import json
import os
from pathlib import Path
from typing import TypedDict

import click

from countersign.client import Misconfigured
from countersign.client.dialling import server_url


class Logins(TypedDict):
    current: str
    tokens: dict[str, str]


def path() -> Path:
    return Path(click.get_app_dir("countersign")) / "credentials.json"


def read() -> Logins:
    try:
        stored = json.loads(path().read_bytes())
        return Logins(current=str(stored["current"]), tokens={url: str(it) for url, it in stored["tokens"].items()})
    except (FileNotFoundError, NotADirectoryError):
        return Logins(current="", tokens={})
    except OSError as error:
        raise Misconfigured(f"{path()} cannot be read: {error.strerror}.") from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Misconfigured(f"{path()} is damaged. Delete it, and run: countersign login") from None


def write(logins: Logins) -> None:
    from countersign import durable

    try:
        path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with durable.writing(path()) as file:
            file.write(json.dumps(logins, indent=2).encode())
    except OSError as error:
        raise Misconfigured(f"{path()} cannot be written: {error.strerror}.") from None


def variable(name: str) -> str:
    return os.environ.get(f"COUNTERSIGN_{name}", "").strip()


def find() -> tuple[str, str]:
    """The URL and the token."""
    url, token = variable("URL"), variable("TOKEN")
    if token:
        if not url:
            raise Misconfigured("COUNTERSIGN_TOKEN is set, so set COUNTERSIGN_URL to the server that it is for.")
        return url, token
    logins = read()
    if not (url := server_url(url) if url else logins["current"]):
        raise Misconfigured("Set COUNTERSIGN_URL and COUNTERSIGN_TOKEN, or run: countersign login")
    if url not in logins["tokens"]:
        raise Misconfigured(f"There is no token for {url}. Set COUNTERSIGN_TOKEN, or run: countersign login {url}")
    return url, logins["tokens"][url]
