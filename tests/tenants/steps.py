"""What the tenants' tests share."""

from tenants.members import add_member
from tenants.models import Member, Role
from tenants.scoping import tenant_scope
from tenants.tokens import create_token
from tests.support.api import Client, unique


def add_owner(owner):
    """A client for another person who owns the same tenant."""
    with tenant_scope(owner.tenant_id):
        member = add_member(unique("owner"), Role.OWNER, Member.Kind.PERSON, actor=None)
        return Client(owner.url, create_token(member, "test", actor=None)[1])


def logged_in(person):
    browser = Client(person.url)
    browser.log_in(person.username)
    return browser
