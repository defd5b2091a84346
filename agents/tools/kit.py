"""The tools of one session: those that are set up for it, and those of them that its model is shown."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from agents.engine.guard import PLANNING_MAY
from agents.mcp import tools as mcp_tools
from agents.providers.base import ToolSpec
from agents.tools.base import Setting, Tool
from agents.tools.catalog import TOOLS

# Each gives tools that are not known until a session asks, such as a server's.
_SUPPLIERS: tuple[Callable[[Setting], Iterable[type[Tool]]], ...] = (mcp_tools.supply,)


@dataclass(frozen=True)
class Kit:
    """It is gathered when a worker takes a run up, so that its requests only grow. Each call is still vetted afresh."""

    tools: dict[str, type[Tool]]
    shown: list[ToolSpec]


def gather(setting: Setting, effects: Mapping[str, str]) -> Kit:
    """`effects` is the member's row of the matrix. A tool that would always be denied is not shown."""
    session, kit = setting.session, Kit({}, [])
    for tool in (*TOOLS.values(), *(tool for supply in _SUPPLIERS for tool in supply(setting))):
        if spec := tool.offer(setting):
            kit.tools[name := tool.tool_name] = tool
            barred = session.mode == "plan" and tool.capability not in PLANNING_MAY
            if tool.shown and not barred and effects.get(name) != "deny" and session.may_call(name):
                kit.shown.append(spec)
    return kit
