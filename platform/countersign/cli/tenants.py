import json
import secrets
from typing import TYPE_CHECKING

import click

from countersign.cli.database import database, fail, storable

if TYPE_CHECKING:
    from tenants.models import User

tenant = click.Group("tenant", help="Manage tenants.")
user = click.Group("user", help="Manage people's accounts.")


def _account(username: str) -> "User":
    from tenants.accounts.memberships import find_account

    if (account := find_account(username)) is None:
        fail(f"Nobody has the username {username}.")
    return account


def new_password(username: str) -> str:
    from tenants.accounts.passwords import reset_password

    password = secrets.token_urlsafe(15)
    reset_password(_account(username), password)
    return password


@tenant.command()
@click.argument("slug", type=storable)
@click.option(
    "--owner", type=storable, required=True, metavar="USERNAME", help="The owner. The account is made if need be."
)
@click.option("--json", "as_json", is_flag=True, help="Print only the tenant and the token, as JSON.")
def create(slug: str, owner: str, as_json: bool) -> None:
    """Create a tenant, and print an API token of its owner."""
    with database(records=True):
        from django.db import transaction

        from tenants.members import create_tenant
        from tenants.scoping import tenant_scope
        from tenants.tokens import create_token

        with transaction.atomic():
            member = create_tenant(slug, owner)
            with tenant_scope(member.tenant_id):
                _, token = create_token(member, "Made with the tenant", actor=None)
        if member.user.has_usable_password():
            login = f"{owner} has an account already, and logs in with its password."
        elif as_json:
            login = f"To let {owner} log in to the workbench, run: countersign user password {owner}"
        else:
            login = f"Username:  {owner}\nPassword:  {new_password(owner)}"
    if as_json:
        click.echo(json.dumps({"tenant": slug, "token": token}))
        click.echo(login, err=True)
    else:
        click.echo(f"Created the tenant {slug}. These are shown only once.\nAPI token: {token}\n{login}")


@tenant.command()
@click.argument("slug", type=storable)
@click.option(
    "--owner", type=storable, default="", metavar="USERNAME", help="Also add this new owner, and print a password."
)
def unlock(slug: str, owner: str) -> None:
    """Stop requiring single sign-on, for a tenant that its provider has locked out."""
    with database(records=True):
        from tenants.sso.providers import unlock_tenant

        unlock_tenant(slug, owner)
        login = f"\nUsername:  {owner}\nPassword:  {new_password(owner)}" if owner else ""
    click.echo(f"Passwords open the tenant {slug} again.{login}")


@user.command()
@click.argument("username", type=storable)
def remove_second_factor(username: str) -> None:
    """Turn off an account's second factor, for someone who has lost it and the recovery codes."""
    with database(records=True):
        from tenants.accounts import second_factor

        second_factor.remove_second_factor(_account(username), by_operator=True)
    click.echo(f"{username} now logs in with the password alone.")


@user.command()
@click.argument("username", type=storable)
def password(username: str) -> None:
    """Give an account a new random password, and print it."""
    with database(records=True):
        click.echo(new_password(username))
