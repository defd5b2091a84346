"""A folder's own AGENTS.md reaches the model once it has touched that folder."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from agents.engine.messages import Text, ToolCall
from agents.engine.weights import shorten
from agents.events import Context
from agents.history import Private
from agents.journal import Journal
from agents.running.log import RunLog
from agents.running.prompt import GUIDE
from agents.tools.catalog import TOOLS
from changes import text
from changes.layout import folders_of
from changes.workspace import Workspace
from tenants.paths import clean_path, spell
from tenants.problems import Problem

_ON_FILES = frozenset(name for name, tool in TOOLS.items() if tool.capability in ("read", "write"))


def load_guides(log: RunLog, calls: Iterable[ToolCall]) -> None:
    """For the calls that succeeded in a turn. Outer folders come first."""
    named = [(json.loads(call.arguments), call.name == "list_files") for call in calls if call.name in _ON_FILES]
    paths = [(args.get(name), lists) for args, lists in named for name in ("path", "new_path")]
    if not (nested := [path for path, lists in paths if path and ("/" in path or lists)]):
        return
    sight = log.recall()
    workspace = sight.workspace(log.mirror)
    over = dict.fromkeys(name for path in nested for name in _guides_over(workspace, path))
    names = [name for name in over if spell(name) not in log.history.guides]
    for name in names:
        with suppress(Problem):  # one that is denied is like one that is not there
            guide = workspace.read(name)
            if content := text.readable(guide.data):
                folder, files = spell(name).removesuffix(GUIDE), tuple(dict.fromkeys(map(spell, (name, guide.path))))
                body = shorten(sight.redactor.for_model(text.show(content)), log.longest_result // 2 // len(names))
                heading = f"# {spell(name)}\nThe repository's guidance for the files in {folder}."
                message = Text("user", f"{heading} Follow it there, unless the member says otherwise.\n\n{body}")
                told = Private(message, files, guide=spell(name))
                log.hold(partial(_write, log, told), told)


def _guides_over(workspace: Workspace, path: str) -> list[str]:
    try:
        real = workspace.resolve(clean_path(path))
    except Problem:
        return []
    names = (f"{folder}/{GUIDE}" for folder in sorted(folders_of(f"{real}/{GUIDE}"), key=len) if folder)
    return [name for name in names if name != real and workspace.entry(name)]


def _write(log: RunLog, told: Private, journal: Journal) -> None:
    journal.add(Context(files=list(told.read)), told)
    journal.record("agent.context", {"files_read": told.read}, actor=log.member)
