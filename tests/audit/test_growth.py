"""What concerns one commit or run is found without a walk over the tenant's record."""

import re

from django.db import connection
from django.db.backends.sqlite3.base import DatabaseWrapper

from agents.erasing.holding import of_sessions
from agents.models import Run, Session
from audit.erasing import erasable
from audit.models import Record
from changes.models import Change
from tenants.scoping import tenant_scope
from tests.support.model import call
from tests.support.queries import noting_queries
from tests.tenants.world import in_process

MODELS = (Record, Run, Session, Change)


def steps_on_sqlite(queries):
    """It keeps no statistics, so its plans on an empty table are those on a full one."""
    empty = DatabaseWrapper({**connection.settings_dict, "NAME": ":memory:", "OPTIONS": {}}, alias="empty")
    editor = empty.schema_editor(atomic=False)
    with editor:
        for model in MODELS:
            editor.create_model(model)
    tables = {model._meta.db_table for model in MODELS}
    with empty.cursor() as cursor:
        for sql, values in queries:
            if sql.startswith('SELECT "audit_record"') and set(re.findall(r'FROM "(\w+)"', sql)) <= tables:
                plan = cursor.execute(f"EXPLAIN QUERY PLAN {sql.replace('::text', '')}", values)
                yield from (row[-1] for row in plan.fetchall())
    empty.connection.close()


def test_a_commit_its_story_and_an_erasure_read_only_their_own_records(make_session, owner, model):
    model.script(call("write_file", path="new", content="new\n"))
    session = make_session({"a": "a\n"})
    run_id = session.run()["id"]
    in_process(owner)
    with noting_queries() as queries:
        commit = session.change.commit_all()["commit"]
        for path in (f"commits/{commit}", f"audit/commits/{commit}", f"audit/runs/{run_id}/bundle"):
            owner.send("GET", f"/api/{path}").raise_for_status()
        with tenant_scope(owner.tenant_id):
            for way in of_sessions(Session.objects.filter(pk=session.id)):
                list(erasable(owner.tenant_id, way).order_by("seq")[:10])
    steps = set(steps_on_sqlite(queries))
    assert any("audit_by_subject" in step for step in steps)
    assert not [step for step in steps if re.search(r"^SCAN|\(tenant_id=\?( AND type=\?)?\)", step)]
