"""GitHub Enterprise Server's REST API and webhooks, as far as they are used, from GitHub's documentation."""

import hmac
import uuid

from tests.hosts.stand_in import BOT, DEV, PATH, REPO_ID, Answer, StandIn, new_id

REPOSITORY = {"id": REPO_ID, "full_name": PATH}


def _user(who):
    return {"id": who[0], "login": who[1]}


def _comment(comment):
    return {"id": comment["id"], "user": _user(comment["by"]), "body": comment["body"]}


def _remark(remark):
    return {**_comment(remark), "path": remark["path"], "line": remark["line"]}


class GitHub(StandIn):
    kind, api = "github", "/api/v3"
    expired = Answer(401, {"message": "Bad credentials"})
    protected = "error: GH006: Protected branch update failed for refs/heads/main."

    def routes(self):
        repo = f"/repos/{PATH}"
        return {
            "GET /user": lambda _: Answer(200, _user(BOT)),
            "GET /user/repos": lambda request: self.page(self._repositories(), request),
            f"GET {repo}": lambda _: Answer(200, REPOSITORY),
            f"GET {repo}/hooks": self._list_hooks,
            f"POST {repo}/hooks": self._add_hook,
            rf"DELETE {repo}/hooks/(\d+)": lambda _, id: Answer(204 if self.hooks.pop(int(id), None) else 404),
            f"GET {repo}/pulls": self._list_pulls,
            f"POST {repo}/pulls": self._open_pull,
            rf"(?:GET|PATCH) {repo}/pulls/(\d+)": self._one_pull,
            rf"GET {repo}/pulls/(\d+)/comments": self._list_remarks,
            rf"GET {repo}/issues/(\d+)/comments": self._list_comments,
            rf"POST {repo}/issues/(\d+)/comments": self._post_comment,
            rf"PATCH {repo}/issues/comments/(\d+)": self._edit_comment,
            rf"GET {repo}/actions/runs/\d+/jobs": self._list_jobs,
            rf"GET {repo}/actions/jobs/(\d+)/logs": self._log,
        }

    def _repositories(self):
        rows = enumerate(self.paths, REPO_ID)
        return [{"id": id, "full_name": path, "permissions": {"push": "closed" not in path}} for id, path in rows]

    def _list_hooks(self, request):
        return self.page([{"id": id, "config": {"url": hook["url"]}} for id, hook in self.hooks.items()], request)

    def _add_hook(self, request):
        assert (request.body["name"], request.body["config"]["content_type"]) == ("web", "json")
        self.hooks[id := new_id()] = {**request.body["config"], "events": request.body["events"]}
        return Answer(201, {"id": id})

    def _topic(self, topic):
        url = f"{self.url}/{PATH}/{'pull' if topic.branch else 'issues'}/{topic.number}"
        texts = {"number": topic.number, "title": topic.title, "body": topic.body or None, "html_url": url}
        state = {"state": "open" if topic.open else "closed", "updated_at": self.now, "labels": []}
        return {**texts, **state, "user": _user(topic.author)}

    def _pull(self, topic):
        head = {"ref": topic.branch, "label": f"team:{topic.branch}", "repo": {"id": 99} if topic.fork else REPOSITORY}
        return {**self._topic(topic), "head": head, "base": {"ref": topic.base, "repo": REPOSITORY}}

    def _list_pulls(self, request):
        wanted = [pull for pull in self.pulls if f"team:{pull.branch}" == request.query["head"] and not pull.fork]
        return Answer(200, [self._pull(pull) for pull in wanted if pull.open or request.query.get("state") == "all"])

    def _open_pull(self, request):
        body = request.body
        if any(pull.open and pull.branch == body["head"] for pull in self.pulls):
            errors = [{"code": "custom", "message": f"A pull request already exists for team:{body['head']}."}]
            return Answer(422, {"message": "Validation Failed", "errors": errors})
        assert self.origin.tip(body["head"])
        return Answer(
            201, self._pull(self.add_topic(body["title"], body["body"], branch=body["head"], base=body["base"]))
        )

    def _one_pull(self, request, number):
        vars(self.topics[int(number)]).update(request.body or {})
        return Answer(200, self._pull(self.topics[int(number)]))

    def _list_comments(self, request, number):
        return self.page(list(map(_comment, self.topics[int(number)].comments)), request)

    def _list_remarks(self, request, number):
        return self.page(list(map(_remark, self.topics[int(number)].remarks)), request)

    def _post_comment(self, request, number):
        return Answer(201, _comment(self.add_comment(number, request.body["body"], BOT)))

    def _edit_comment(self, request, id):
        self.find_comment(id).update(request.body)
        return Answer(200, _comment(self.find_comment(id)))

    def _list_jobs(self, request):
        failed = [{"id": id, "name": name, "conclusion": "failure"} for id, (name, _) in self.jobs.items()]
        answer = self.page([*({"id": id, "name": "lint", "conclusion": "success"} for id in (1, 2)), *failed], request)
        return Answer(200, {"jobs": answer.body}, answer.headers)

    def _log(self, request, id):
        return Answer(302, None, {"Location": f"{self.log_url or self.url}/blobs/{id}"})

    def sign(self, name, body, hook):
        assert name in hook.get("events", [name])
        digest = hmac.new(hook["secret"].encode(), body, "sha256").hexdigest()
        return {
            "X-GitHub-Event": name,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": f"sha256={digest}",
        }

    def _tell(self, name, by, **payload):
        return self.deliver(name, {**payload, "repository": REPOSITORY, "sender": _user(by)})

    def push(self):
        self._tell("push", DEV, ref="refs/heads/main", after=self.origin.tip())

    def label(self, topic, by, name="countersign"):
        subject = {"pull_request": self._pull(topic)} if topic.branch else {"issue": self._topic(topic)}
        self._tell("pull_request" if topic.branch else "issues", by, action="labeled", label={"name": name}, **subject)

    def announce(self, topic, by):
        self._tell("issues", by, action="opened", issue=self._topic(topic))

    def comment(self, topic, text, by, *, edited=False):
        comment = {**_comment(self.add_comment(topic.number, text, by)), "created_at": self.now}
        issue = {**self._topic(topic), **({"pull_request": {"url": self.url}} if topic.branch else {})}
        self._tell("issue_comment", by, action="edited" if edited else "created", issue=issue, comment=comment)

    def remark(self, topic, path, line, text, by):
        comment = {**_remark(self.add_remark(topic, path, line, text, by)), "created_at": self.now}
        self._tell("pull_request_review_comment", by, action="created", pull_request=self._pull(topic), comment=comment)

    def review(self, topic, state, text, by):
        review = {"id": new_id(), "state": state, "body": text, "submitted_at": self.now}
        self._tell("pull_request_review", by, action="submitted", pull_request=self._pull(topic), review=review)

    def merge(self, topic):
        topic.open = False
        self._tell("pull_request", DEV, action="closed", pull_request=self._pull(topic))

    def pipeline(self, branch, by, *, commit=None, fork=False):
        run = {
            "id": (id := new_id()),
            "conclusion": "failure",
            "head_branch": branch,
            "head_sha": commit or self.origin.tip(branch),
            "head_repository": {"id": 99} if fork else REPOSITORY,
            "html_url": f"{self.url}/{PATH}/actions/runs/{id}",
            "updated_at": self.now,
            "triggering_actor": _user(by),
        }
        self._tell("workflow_run", by, action="completed", workflow_run=run)
