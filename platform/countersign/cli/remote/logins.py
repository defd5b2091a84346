import sys
from urllib.parse import urlsplit

import click

from countersign.cli.remote import credentials, prompts
from countersign.cli.remote.calling import remote, reporting
from countersign.cli.remote.exits import BadInput
from countersign.cli.remote.printing import note, out, out_json
from countersign.client import Client, Identity
from countersign.client.dialling import server_url


def _describe(me: Identity, url: str) -> str:
    return f"{me.member.username} ({me.member.role}) of {me.tenant.name} at {url}"


def _chosen(url: str | None, logins: credentials.Logins) -> str:
    if not (url := url or credentials.variable("URL") or logins["current"]):
        raise BadInput("No server is known. Give its URL, such as https://countersign.example.com.")
    return server_url(url)


@click.command()
@click.argument("url", required=False)
def login(url: str | None) -> None:
    """Keep a token for a server, so that the other commands need no variables.

    The token is asked for, or read from standard input. It is kept in a file that only you can read.
    """
    with reporting():
        url = _chosen(url, credentials.read())
        if url.startswith("http:") and urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
            note(f"Warning: {url} is not HTTPS, so others on the network can read the token.", "yellow")
        if sys.stdin and sys.stdin.isatty():
            note(f"Make a token at {url}/settings/tokens, and paste it here.")
            token = click.prompt("Token", hide_input=True, err=True).strip()
        else:
            token = prompts.read_text("-").strip()
        me, logins = Client(url, token, patience=10).me(), credentials.read()
        credentials.write({"current": url, "tokens": {**logins["tokens"], url: token}})
        out(f"Logged in as {_describe(me, url)}. The token is in {credentials.path()}.")
        if credentials.variable("TOKEN"):
            note("Warning: COUNTERSIGN_TOKEN is set, and is used in its place.", "yellow")


@click.command()
@click.argument("url", required=False)
def logout(url: str | None) -> None:
    """Forget the token that is kept for a server."""
    with reporting():
        logins = credentials.read()
        if not logins["tokens"] or (url := _chosen(url, logins)) not in logins["tokens"]:
            out(f"No token is kept{f' for {url}' if logins['tokens'] else ''}.")
            return
        tokens = {each: token for each, token in logins["tokens"].items() if each != url}
        # No other server becomes the current one unasked, or the next prompt would go there.
        credentials.write({"current": "" if logins["current"] == url else logins["current"], "tokens": tokens})
        out(f"Forgot the token for {url}. It stays valid until it is revoked at {url}/settings/tokens.")


@click.command()
@remote
def whoami(client: Client, as_json: bool) -> None:
    """Say which server the commands talk to, and as whom."""
    me = client.me()
    if as_json:
        out_json({**me.raw, "url": client.url})
    else:
        out(_describe(me, client.url))
