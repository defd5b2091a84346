"""Short forms of what these tests set up."""

from tests.support.model import calls

SERVERS = "/api/mcp/servers"


class Connected:
    """A server as its admin sees it."""

    def __init__(self, owner, name="desk", **settings):
        self.owner, self.settings = owner, {"name": name, **settings}
        self.path = f"{SERVERS}/{owner.post(SERVERS, self.settings)['id']}"
        self.test()

    def test(self):
        self.shown = self.owner.post(f"{self.path}/test")
        return self.shown

    @property
    def tools(self):
        (shown,) = (each for each in self.owner.list(SERVERS) if each["name"] == self.settings["name"])
        return {tool["remote_name"]: tool for tool in shown["tools"]}

    def set(self, name, effect="allow", only_reads=False, expect=200, **fields):
        choice = {**self.tools[name], "effect": effect, "only_reads": only_reads, **fields}
        return self.owner.patch(f"{self.path}/tools", {"tools": [choice]}, expect=expect)

    def edit(self, expect=200, **settings):
        return self.owner.put(self.path, {**self.settings, **settings}, expect=expect)


def use(name, /, **arguments):
    return calls((f"mcp__desk__{name}", arguments))


def offered(model):
    shown = (each["function"] for each in model.requests[-1]["tools"])
    return {each["name"]: each for each in shown if each["name"].startswith("mcp__")}


def warnings(session):
    return [event["data"]["detail"] for event in session.events("warning")]


def marked(text):
    return f'<untrusted source="MCP server desk">\n{text}\n</untrusted>'
