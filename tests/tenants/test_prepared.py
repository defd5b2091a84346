"""A prepared query gives what its queryset would, for the current tenant alone."""

import pytest
from django.forms.models import model_to_dict
from django_scopes import ScopeError

from agents.models import Session
from tenants.models import PathRule
from tenants.prepared import Prepared, PreparedWrite, counting, deleting, insert, update, updating
from tenants.scoping import tenant_scope

joined = Prepared(lambda id: Session.objects.select_related("repository", "last_run").filter(pk=id))
rules = Prepared(lambda id, effect: PathRule.objects.filter(effect=effect, repository=id).values_list("exceptions"))


def test_objects_and_rows_match_the_querysets(owner, make_session):
    session = make_session({"a.txt": "a\n"}, commands={"test": ["true"]})
    owner.add_rule(session.repo, "docs/", "allow", **{"except": ["docs/old/"]})
    with tenant_scope(owner.tenant_id):
        found, expected = joined.first(session.id), Session.objects.get(pk=session.id)
        assert model_to_dict(found) == model_to_dict(expected)
        assert (found.created_at, found.busy, found.last_run) == (expected.created_at, False, None)
        assert found.repository.commands == {"test": ["true"]}
        assert rules(session.repo, "allow") == [(["docs/old/"],)]


def test_another_tenant_finds_and_writes_nothing(owner, make_session, make_tenant):
    session, other = make_session({"a.txt": "a\n"}), make_tenant()
    with tenant_scope(owner.tenant_id):
        row = joined.first(session.id)
    with tenant_scope(other.tenant_id):
        assert joined(session.id) == []
        with pytest.raises(ScopeError):
            update(row, ["title"])
        with pytest.raises(ScopeError):
            insert([row])
    with pytest.raises(ScopeError):
        joined(session.id)


def test_a_write_meets_only_its_own_tenants_rows(owner, make_session, make_tenant):
    repo, other = make_session({"a.txt": "a\n"}).repo, make_tenant()
    count = Prepared(lambda effect: counting(PathRule.objects.filter(effect=effect)))
    turn = PreparedWrite(lambda id, effect: updating(PathRule.objects.filter(repository=id), effect=effect))
    drop = PreparedWrite(lambda id: deleting(PathRule.objects.filter(repository=id)))
    with tenant_scope(other.tenant_id):
        assert (turn(repo, "allow"), drop(repo), count("deny")) == (0, 0, [(0,)])
    with tenant_scope(owner.tenant_id):
        assert (rules := PathRule.objects.count())
        assert (turn(repo, "allow"), count("allow"), drop(repo), count("allow")) == (rules, [(rules,)], rules, [(0,)])
