"""A tenant with one git host, and one repository on it."""

from tenants.models import Job
from tenants.queue import jobs
from tenants.scoping import tenant_scope
from tests.hosts.stand_in import PATH
from tests.support.api import Session
from tests.support.model import call, say
from tests.support.waiting import wait_for, wait_for_job

FILES = {"total.py": "def total(a, b):\n    return a + b + 1\n", "pay/rates.txt": "ceo 900000\n"}


def fix(text="I took the extra one out."):
    return call("edit_file", path="total.py", old_text=" + 1", new_text=""), say(text)


class Desk:
    def __init__(self, owner, kind, url, token):
        self.owner, self.url = owner, url
        self.row = owner.post("/api/git-hosts", {"kind": kind, "name": "The host", "url": url, "token": token})
        self.path = f"/api/git-hosts/{self.row['id']}"

    def connect(self, path=PATH, **fields):
        self.repo = self.owner.connect(f"{self.url}/{path}.git", git_host_id=self.row["id"], **fields)
        self.tie = f"/api/repos/{self.repo}/git-host"
        return self

    def link(self, host, who, client):
        host.comment(host.add_topic(), f"@helper-bot link {self.code_for(client)}", who)
        assert self.settled()["outcome"] == f"{who[1]} is now linked."

    def code_for(self, client):
        return self.owner.post("/api/linked-accounts/codes", {"member_id": client.id})["code"]

    def deliveries(self):
        return self.owner.list(f"{self.path}/deliveries")

    def settled(self):
        """The newest delivery, once none is pending."""

        def newest():
            rows = self.owner.get(f"{self.path}/deliveries")["results"]
            return rows and all(row["status"] != "pending" for row in rows) and rows[0]

        return wait_for(newest, "the delivery", pause=0.04)

    def session(self, client=None, expect="succeeded"):
        """That which the newest delivery reached, once its run has ended."""
        delivery = self.settled()
        assert delivery["status"] == "done", delivery
        return self.ended(Session(client or self.owner, delivery["session_id"]), expect)

    def ended(self, session, expect="succeeded"):
        run = session.wait(session.events("agent_start")[-1]["run_id"])
        assert run["status"] == expect, run
        return session

    def rest(self):
        """Has whatever waits to be tried again tried now, and waits until no job is left."""

        def idle():
            with tenant_scope(self.owner.tenant_id):
                subjects = list(Job.objects.values_list("subject_id", flat=True))
                for subject in subjects:
                    jobs.hasten(subject)
                return not subjects

        wait_for_job(idle, "the queue to empty")
