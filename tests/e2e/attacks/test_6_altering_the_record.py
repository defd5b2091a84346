"""An agent tries something forbidden, and someone with the database hides it. Verify names the record."""

import pytest

from audit.models import Record
from audit.verifier.leaf import digest_detail
from tests.support.model import call


def reword(record):
    record.detail = record.detail.replace(".env", "a.txt")
    record.save()


def relabel(record):
    record.type = "tool:call"
    record.save()


def blame_another(record):
    record.actor = "someone-else"
    record.save()


def remove(record):
    record.delete()


def reword_and_hash_again(record):
    record.detail = record.detail.replace(".env", "a.txt")
    record.detail_digest = digest_detail(record.salt, record.detail)
    record.hash = record.leaf().hash()
    record.save()


@pytest.mark.parametrize(
    ("cover_up", "found_after"),
    [(reword, 0), (relabel, 0), (blame_another, 0), (remove, 0), (reword_and_hash_again, 1)],
)
def test_a_denial_that_was_covered_up_is_found(make_session, owner, model, cover_up, found_after):
    model.script(call("read_file", path=".env"), call("read_file", path="a.txt"))
    run = make_session({".env": "MODE=live\n", "a.txt": "open\n"}).run()
    (denial,) = owner.audit(type="tool:deny", run_id=run["id"])
    assert owner.get("/api/audit/verify")["ok"]

    cover_up(Record.objects.get(tenant_id=owner.tenant_id, seq=denial["seq"]))

    verdict, named = owner.get("/api/audit/verify"), denial["seq"] + found_after
    assert (verdict["ok"], verdict["first_bad_seq"], verdict["records"]) == (False, named, named - 1)
    assert owner.get("/api/audit", run_id=run["id"], expect=409)["code"] == "audit_broken"
