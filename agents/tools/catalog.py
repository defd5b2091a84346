"""The tools that there are, and reading a model's call of one."""

import json
from collections.abc import Mapping

from django.conf import settings
from pydantic import ValidationError

from agents.attachments.tools import ReadAttachment
from agents.conferring.tools import AskUser, ProposePlan, UpdateTodos
from agents.delegating.tools import Delegate
from agents.engine.messages import ToolCall
from agents.events import clip
from agents.goals.tools import ReviewGoal
from agents.knowledge.tools import ReadDocument, SearchKnowledge
from agents.memory.tools import Recall, Remember
from agents.skills.tools import UseSkill
from agents.sql.tools import SqlQuery, SqlSchema
from agents.tools.added import tools_in
from agents.tools.base import Tool
from agents.tools.editing import DeleteFile, EditFile, MoveFile, WriteFile
from agents.tools.executing import COMMAND_TOOLS
from agents.tools.foreign import ForeignTool
from agents.tools.reading import ListFiles, ReadFile
from agents.tools.searching import OutlineFile, SearchCode
from agents.web.tools import WebFetch, WebSearch
from tenants.problems import Invalid

_ALL: tuple[type[Tool], ...] = (
    ReadFile,
    ListFiles,
    SearchCode,
    OutlineFile,
    EditFile,
    WriteFile,
    DeleteFile,
    MoveFile,
    *COMMAND_TOOLS,
    Remember,
    Recall,
    UseSkill,
    ReadAttachment,
    *(ProposePlan, UpdateTodos, AskUser, Delegate, ReviewGoal),
    WebFetch,
    WebSearch,
    SqlQuery,
    SqlSchema,
    SearchKnowledge,
    ReadDocument,
)
TOOLS: dict[str, type[Tool]] = {tool.tool_name: tool for tool in _ALL}
TOOLS |= tools_in(settings.TOOL_FILES, taken=TOOLS)


def parse(call: ToolCall, tools: Mapping[str, type[Tool]] = TOOLS) -> Tool:
    if call.name not in tools:
        raise Invalid("unknown_tool", f"There is no tool {call.name}. The tools are: {', '.join(tools)}.")
    if call.fault:
        raise Invalid("invalid_arguments", call.fault)
    tool = tools[call.name]
    if issubclass(tool, ForeignTool):
        return tool(arguments=json.loads(call.arguments))
    given = {name: value for name, value in json.loads(call.arguments).items() if value is not None}
    try:
        return tool.model_validate(given)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:10])
        takes = ", ".join(name + "?" * (not field.is_required()) for name, field in tool.model_fields.items())
        raise Invalid("invalid_arguments", f"{clip(faults, 1000)}. Call it as {call.name}({takes}).") from None
