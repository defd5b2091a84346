from contextlib import suppress
from dataclasses import replace

from pydantic import Field

from agents.engine.weights import share_out
from agents.providers.base import ToolSpec
from agents.skills.format import read_skill
from agents.skills.models import LibrarySkill
from agents.skills.shelf import SKILL_FILE, Skill, shelf_of
from agents.tools.base import Briefing, Output, Setting, Surroundings, Tool
from changes.workspace import Workspace
from tenants.paths import spell
from tenants.problems import Invalid, NotFound, Problem
from tenants.vault import tenant_redactor

MOST_WARNINGS = 10
MOST_FILES_NAMED = 60
DESCRIPTION_TOKENS = 4000  # for all of them together
_CATALOG = """\
# Skills
When a task fits one of these, load it with use_skill first, and follow it unless the member says otherwise."""


class UseSkill(Tool):
    """Load a skill's instructions."""

    tool_name = "use_skill"
    capability = "read"

    name: str = Field(max_length=200)
    file: str = Field(default="", max_length=1000, description="One of a library skill's other files, in their place.")

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        try:
            shelf = shelf_of(setting.workspace())
        except Problem:  # the code is out of reach, which the tools that need it will say
            return None
        for path, cause in list(shelf.skipped.items())[:MOST_WARNINGS]:
            setting.warn("skill_skipped", f"The skill {path} was skipped. {cause}")
        return cls.spec() if shelf.skills else None

    @classmethod
    def brief(cls, setting: Setting) -> Briefing | None:
        if not (listed := [each for each in shelf_of(setting.workspace()).skills.values() if each.heading.listed]):
            return None
        mask = tenant_redactor().for_model  # first, or shortening could leave half a secret
        descriptions = share_out([mask(skill.heading.description) for skill in listed], DESCRIPTION_TOKENS, 1)
        rows = (f"- {skill.heading.name}: {words}" for skill, words in zip(listed, descriptions, strict=True))
        return Briefing("\n".join((_CATALOG, *rows)), tuple(path for skill in listed for path in skill.read))

    def run(self, around: Surroundings) -> Output:
        skills = shelf_of(around.workspace).skills
        if (skill := skills.get(self.name)) is None:
            listed = [each for each in skills.values() if each.heading.listed]
            names = ", ".join(each.heading.name for each in listed) or "none"
            read = tuple(path for each in listed for path in each.read)
            return Output(f"Error: There is no skill {self.name}. The skills are: {names}.", ok=False, read=read)
        output = self._from_repository(skill, around.workspace) if skill.folder else self._from_library()
        reminder = f"You loaded the skill {self.name}. Load it again if the work still needs it."
        return output if self.file else replace(output, keep=("skill", reminder))  # compaction may drop the body

    def _from_repository(self, skill: Skill, workspace: Workspace) -> Output:
        if self.file:  # so that every rule on reading binds them
            raise Invalid("invalid_arguments", f"Its files are in {skill.folder}. Read them with read_file.")
        others = list[str]()
        with suppress(Problem):
            real = workspace.resolve(skill.folder)
            others = [path for path in workspace.beneath(skill.folder) if path != f"{real}/{SKILL_FILE}"]
        named = [spell(path) for path in others[:MOST_FILES_NAMED]]
        where = f"Its paths go from {skill.folder}/. Read its other files with read_file when you need them"
        return Output(self._present(skill.body, where, named, len(others)), read=(*skill.read, *named))

    def _from_library(self) -> Output:
        if (row := LibrarySkill.objects.filter(name=self.name).first()) is None:
            raise NotFound("skill_not_found", f"The skill {self.name} has just been removed.")
        facts = {"skill_id": row.id}
        if self.file:
            if (content := row.files.get(self.file.removeprefix("./"))) is None:
                raise NotFound("path_not_found", f"It has no such file. It has: {', '.join(row.files) or 'none'}.")
            return Output(content or "[The file is empty.]", facts=facts)
        where = "Its other files are not in the repository, and cannot be run. Read one with use_skill(name, file)"
        return Output(self._present(read_skill(row.content)[1], where, sorted(row.files), len(row.files)), facts=facts)

    def _present(self, body: str, where: str, named: list[str], count: int) -> str:
        more = [f"[And {count - len(named)} more.]"] if count > len(named) else []
        files = "\n".join((f"\n\n{where}:", *named, *more)) if named else ""
        return f'<skill name="{self.name}">\n{body}\n</skill>{files}'
