"""GitLab's REST API and webhooks, as far as they are used, from GitLab's documentation."""

import base64
import hmac
import time
import uuid
from urllib.parse import quote

from tests.hosts.stand_in import BOT, DEV, PATH, REPO_ID, Answer, StandIn, new_id

PROJECT = {"id": REPO_ID, "path_with_namespace": PATH}
_FLAGS = {"merge_request": "merge_requests", "issue": "issues"}


def _user(who):
    return {"id": who[0], "username": who[1]}


def _note(comment):
    note = {"id": comment["id"], "author": _user(comment["by"]), "body": comment["body"], "system": False}
    if path := comment.get("path"):
        note["position"] = {"new_path": path, "old_path": path, "new_line": comment["line"]}
    return note


def _kind(topic):
    return "merge_request" if topic.branch else "issue"


class GitLab(StandIn):
    kind, api = "gitlab", "/api/v4"
    expired = Answer(401, {"error": "invalid_token", "error_description": "Token is expired."})
    protected = "GitLab: You are not allowed to push code to protected branches on this project."
    signs = True  # older ones know no signing token

    def routes(self):
        project = f"/projects/{REPO_ID}"
        notes = rf"{project}/(issues|merge_requests)/(\d+)/notes"
        return {
            "GET /user": lambda _: Answer(200, _user(BOT)),
            "GET /projects": self._list_projects,
            f"GET /projects/{quote(PATH, safe='')}": lambda _: Answer(200, PROJECT),
            f"GET {project}/hooks": lambda r: self.page(
                [{"id": id, "url": h["url"]} for id, h in self.hooks.items()], r
            ),
            rf"(?:POST|PUT) {project}/hooks/?(\d*)": self._set_hook,
            rf"DELETE {project}/hooks/(\d+)": lambda _, id: Answer(204 if self.hooks.pop(int(id), None) else 404),
            f"GET {project}/merge_requests": self._list_requests,
            f"POST {project}/merge_requests": self._open_request,
            rf"(?:GET|PUT) {project}/merge_requests/(\d+)": self._one_request,
            rf"(?:GET|POST|PUT) {notes}/?(\d*)": self._notes,
            rf"GET {project}/pipelines/\d+/jobs": self._list_jobs,
            rf"GET {project}/jobs/(\d+)/trace": self._trace,
        }

    def _list_projects(self, request):
        assert request.query["min_access_level"] == "30"
        rows = [{"id": id, "path_with_namespace": path} for id, path in enumerate(self.paths, REPO_ID)]
        words = request.query.get("search", "")
        fitting = [row for row in rows if words in (path := row["path_with_namespace"]) and "closed" not in path]
        return self.page(fitting, request)

    def _set_hook(self, request, id):
        hook = self.hooks.setdefault(id := int(id or new_id()), {})
        hook.update({name: value for name, value in request.body.items() if self.signs or name != "signing_token"})
        return Answer(201, {"id": id, **({"signing_token_present": "signing_token" in hook} if self.signs else {})})

    def _topic(self, topic):
        url = f"{self.url}/{PATH}/-/{_FLAGS[_kind(topic)]}/{topic.number}"
        texts = {
            "iid": topic.number,
            "title": topic.title,
            "description": topic.body or None,
            "web_url": url,
            "url": url,
            "author_id": topic.author[0],
        }
        branches = {"source_branch": topic.branch, "target_branch": topic.base}
        projects = {"source_project_id": 99 if topic.fork else REPO_ID, "target_project_id": REPO_ID}
        return {**texts, **branches, **projects, "state": "opened" if topic.open else "merged", "updated_at": self.now}

    def _list_requests(self, request):
        return Answer(200, [self._topic(pull) for pull in self.pulls if pull.branch == request.query["source_branch"]])

    def _open_request(self, request):
        body = request.body
        if any(pull.open and pull.branch == body["source_branch"] for pull in self.pulls):
            return Answer(409, {"message": ["Another open merge request already exists for this source branch"]})
        branches = {"branch": body["source_branch"], "base": body["target_branch"]}
        return Answer(201, self._topic(self.add_topic(body["title"], body["description"], **branches)))

    def _one_request(self, request, number):
        topic = self.topics[int(number)]
        topic.body = request.body["description"] if request.body else topic.body
        return Answer(200, self._topic(topic))

    def _notes(self, request, kind, number, id):
        assert kind == _FLAGS[_kind(self.topics[int(number)])]
        if request.method == "GET":
            topic = self.topics[int(number)]
            notes = list(map(_note, (*topic.comments, *topic.remarks)))
            return self.page(notes if request.query.get("sort") == "asc" else notes[::-1], request)
        comment = self.find_comment(id) if id else self.add_comment(number, "", BOT)
        comment.update(request.body)
        return Answer(200 if id else 201, _note(comment))

    def _list_jobs(self, request):
        assert request.query["scope[]"] == "failed"
        failed = [{"id": id, "name": name, "allow_failure": False} for id, (name, _) in self.jobs.items()]
        return self.page([*({"id": id, "name": "lint", "allow_failure": True} for id in (1, 2)), *failed], request)

    def _trace(self, request, id):
        if self.log_url:  # with object storage
            return Answer(302, None, {"Location": f"{self.log_url}/blobs/{id}"})
        return Answer(200, self.jobs[int(id)][1])

    def sign(self, name, body, hook):
        assert hook.get(f"{_FLAGS.get(name, name)}_events", "secret" in hook)
        id, now = str(uuid.uuid4()), str(int(time.time()))
        if "signing_token" not in hook:
            return {"Idempotency-Key": id, "X-Gitlab-Token": hook.get("secret") or hook["token"]}
        key = base64.b64decode(hook.get("secret", hook["signing_token"]).removeprefix("whsec_"))
        signature = base64.b64encode(hmac.digest(key, f"{id}.{now}.".encode() + body, "sha256")).decode()
        return {"webhook-id": id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}

    def _tell(self, kind, by, attributes, **payload):
        whole = {"object_kind": kind, "user": _user(by), "project": PROJECT, "object_attributes": attributes}
        return self.deliver(kind, {**whole, **payload})

    def push(self):
        self.deliver("push", {"object_kind": "push", "project": PROJECT, "after": self.origin.tip()})

    def label(self, topic, by, name="countersign"):
        changes = {"labels": {"previous": [], "current": [{"title": name}]}}
        self._tell(_kind(topic), by, {**self._topic(topic), "action": "update"}, changes=changes)

    def announce(self, topic, by):
        self._tell("issue", by, {**self._topic(topic), "action": "open"}, labels=[])

    def comment(self, topic, text, by, *, edited=False, **more):
        self._tell_of_note(topic, self.add_comment(topic.number, text, by), edited, more)

    def _tell_of_note(self, topic, comment, edited, more):
        note = {
            "id": (id := comment["id"]),
            "note": comment["body"],
            "noteable_type": "MergeRequest" if topic.branch else "Issue",
            "created_at": self.now.replace("T", " ").replace("Z", " UTC"),
            "action": "update" if edited else "create",
            "url": f"{self._topic(topic)['url']}#note_{id}",
        }
        self._tell("note", comment["by"], {**note, **more}, **{_kind(topic): self._topic(topic)})

    def remark(self, topic, path, line, text, by):
        remark = self.add_remark(topic, path, line, text, by)
        self._tell_of_note(topic, remark, False, {"position": _note(remark)["position"]})

    def merge(self, topic):
        topic.open = False
        self._tell("merge_request", DEV, {**self._topic(topic), "action": "merge"})

    def pipeline(self, branch, by, *, commit=None, fork=False):
        run = {"id": new_id(), "ref": branch, "sha": commit or self.origin.tip(branch), "status": "failed"}
        request = {"source_branch": branch, "source_project_id": 99, "target_project_id": REPO_ID} if fork else None
        self._tell("pipeline", by, {**run, "tag": False, "finished_at": self.now}, merge_request=request)
