"""Countersign as shipped, used by developers under path rules and a budget."""

from itertools import cycle

from tests.benchmarks.peers.driving import Commands, Watcher, answers, close_stream, open_stream, wait_until
from tests.support.cluster import Cluster
from tests.support.process import Installation
from tests.support.services import free_port

DEVELOPERS = 4  # one may have ten runs going
ENDED = b'"session_end"'


class Session:
    def __init__(self, port, developer, repo):
        token = {"Authorization": f"Bearer {developer.token}"}
        self.commands = Commands(port, token)
        self.path = f"/api/agent/sessions/{self.commands.post('/api/agent/sessions', {'repo_id': repo})['id']}"
        self.stream = open_stream(port, f"{self.path}/events", {"Accept": "text/event-stream", **token})
        self.watcher = Watcher(self.stream.recv, ENDED)

    def prompt(self, text):
        self.commands.post(f"{self.path}/run", {"prompt": text})

    def stop(self):
        self.commands.post(f"{self.path}/stop")

    def wait(self):
        self.watcher.wait(ENDED)

    def close(self):
        self.commands.close()
        close_stream(self.stream)


class _Countersign:
    """The first node serves the API."""

    def __init__(self, nodes, model, origin):
        self.nodes, self.model, self.origin, self.port, self.repo = nodes, model, origin, free_port(), None
        for node, _ in nodes:
            del node.environment["COUNTERSIGN_REQUEST_RATE"]

    def start(self):
        (web, role), *others = self.nodes
        web.launch(role, "--port", self.port)
        for node, role in others:
            node.launch(role)
        wait_until(lambda: answers(self.port, "/health/ready"), web.process, web.folder / "output")
        for node, _ in self.nodes:
            wait_until(lambda node=node: "is running" in node.output, node.process, node.folder / "output")

    def set_up(self):
        owner = self.nodes[0][0].wait_until_running().create_tenant()
        owner.add_model(self.model, context_window=10_000_000, prices={"input": "3", "output": "15"})
        owner.post("/api/budgets", {"scope": "tenant", "period": "month", "limit": "100000"})
        self.repo = owner.connect(self.origin)
        owner.add_rule(self.repo, "payroll/")
        owner.add_rule(self.repo, "src/**/*.key", role="developer")
        owner.add_rule(self.repo, "deploy/", access="write")
        self.developers = cycle([owner.add_bot("developer", self.repo, "propose") for _ in range(DEVELOPERS)])

    def open(self):
        return Session(self.port, next(self.developers), self.repo)

    def read_call(self, path):
        return "read_file", {"path": path}

    def roots(self):
        return [node.process for node, _ in self.nodes]

    def end(self):
        for node, _ in self.nodes:
            if node.process:
                node.process.terminate()
        for node, _ in self.nodes:
            if node.process:
                node.process.wait()


class Embedded(_Countersign):
    label = "Embedded"

    def __init__(self, folder, model, origin, stack):
        super().__init__([(Installation(folder, LOCAL_REPO_ROOTS=origin.path.parent), "up")], model, origin)


class Clustered(_Countersign):
    """A web server, a worker and a scheduler. PostgreSQL syncs to disk, and it and Redis count towards the memory."""

    label = "Cluster"

    def __init__(self, folder, model, origin, stack):
        self.cluster = stack.enter_context(Cluster(folder, durable=True, LOCAL_REPO_ROOTS=origin.path.parent))
        super().__init__([(self.cluster.node(role), role) for role in ("web", "worker", "scheduler")], model, origin)

    def roots(self):
        return [*super().roots(), self.cluster.postgres.process, self.cluster.redis.process]
