"""Runs and streams keep what they know of rights until its version moves, so no write may leave the version behind."""

from contextlib import contextmanager

from tenants.models import Member, MemberGrant, PathRule, Repository, Secret, Team, TeamGrant, Tenant, Token
from tenants.remembering import rights_version
from tenants.scoping import tenant_scope


def remembered(tenant_id):
    with tenant_scope(tenant_id):
        tables = (
            Tenant.objects.filter(pk=tenant_id).values_list(),
            Member.objects.values_list("id", "role", "removed", "user", "user__password"),
            Token.objects.values_list("id", "scopes", "expires_at"),
            Team.objects.values_list("id", "group__user"),
            Repository.objects.values_list("id", "commands"),
            MemberGrant.objects.filter(content_object__tenant=tenant_id).values_list(),
            TeamGrant.objects.filter(content_object__tenant=tenant_id).values_list(),
            PathRule.objects.values_list(),
            Secret.objects.values_list(),
        )
        return [sorted(map(repr, rows)) for rows in tables], Member.objects.values_list(rights_version()).first()


@contextmanager
def under_a_new_version_if_changed(tenant_id):
    rows, version = remembered(tenant_id)
    yield
    later_rows, later_version = remembered(tenant_id)
    assert later_rows == rows or later_version > version, "It changed rights, and wrote no record outside a run."
