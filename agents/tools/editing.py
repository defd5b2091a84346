"""Tools that change files. They only say what the change is; the toolbox stages it."""

from pydantic import Field

from agents.engine.guard import Attempt
from agents.tools.base import Output, Surroundings, Tool
from changes import edits, text
from changes.edits import Edit
from changes.hunks import ABSENT
from changes.syntax.errors import new_error
from changes.syntax.languages import language_of
from tenants.paths import spell
from tenants.problems import Invalid


class EditingTool(Tool):
    capability = "write"

    path: str = Field(description="From the repository's root.")

    def attempt(self) -> Attempt:
        return Attempt(self.capability, [self.path])


def _staged(edit: Edit, verb: str) -> Output:
    paths = tuple(dict.fromkeys(spell(version.path) for version in (edit.before, edit.after)))
    if edit.before == edit.after:
        return Output(f"{paths[0]} is like that already. Nothing was staged.", read=paths)
    report = f"{verb} {' to '.join(paths)}. The change is staged for review.{_syntax_warning(edit)}"
    return Output(report, read=paths, edit=edit)


def _syntax_warning(edit: Edit) -> str:
    language = language_of(edit.after.path)
    before, after = (text.readable(version.data) or b"" for version in (edit.before, edit.after))
    if not language or before == after or not (line := new_error(language, before, after)):
        return ""
    doubt = ", unless a macro explains it" if language in ("C", "C++") else ""
    return f"\nWarning: it has a new {language} syntax error, at or near line {line}. Read that and mend it{doubt}."


class EditFile(EditingTool):
    """Replace one piece of a file. The rest, and the file's line ends, stay as they are."""

    tool_name = "edit_file"

    old_text: str = Field(description="Copied exactly, without line numbers, and long enough to occur once.")
    new_text: str
    replace_all: bool = Field(default=False, description="Replace every occurrence.")

    def run(self, around: Surroundings) -> Output:
        edit = edits.replace(
            around.workspace,
            self.path,
            self.old_text,
            self.new_text,
            everywhere=self.replace_all,
            masked_by=around.redactor,
        )
        return _staged(edit, "Edited")


class WriteFile(EditingTool):
    """Create a file, with any folders that it needs, or replace all of one. Prefer edit_file for a file
    that exists."""

    tool_name = "write_file"

    content: str
    executable: bool | None = Field(default=None, description="Set or clear the executable bit.")

    def run(self, around: Surroundings) -> Output:
        edit = edits.write(
            around.workspace, self.path, self.content, executable=self.executable, masked_by=around.redactor
        )
        if edit.before.mode != ABSENT and around.history.saw_only_part_of(spell(edit.before.path)):
            raise Invalid(
                "partly_read",
                f"You have seen only part of {self.path}, so rewriting it would lose the rest. Use edit_file.",
            )
        return _staged(edit, "Created" if edit.before.mode == ABSENT else "Rewrote")


class DeleteFile(EditingTool):
    """Delete one file."""

    tool_name = "delete_file"

    def run(self, around: Surroundings) -> Output:
        return _staged(edits.delete(around.workspace, self.path), "Deleted")


class MoveFile(EditingTool):
    """Move or rename one file."""

    tool_name = "move_file"

    new_path: str

    def attempt(self) -> Attempt:
        return Attempt(self.capability, [self.path, self.new_path])

    def run(self, around: Surroundings) -> Output:
        return _staged(edits.move(around.workspace, self.path, self.new_path), "Moved")
