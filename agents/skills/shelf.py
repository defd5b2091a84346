"""The skills that one member has on one workspace: the repository's, and then the library's."""

from dataclasses import dataclass, field

from agents.skills.format import Heading, read_skill
from agents.skills.models import LibrarySkill
from changes import text
from changes.git.snapshot import SUBMODULE
from changes.workspace import Workspace
from tenants.paths import spell
from tenants.prepared import Prepared
from tenants.problems import Invalid, Problem

ROOT, SKILL_FILE = ".agents/skills", "SKILL.md"
MOST_IN_A_REPOSITORY = 200
LARGEST_SKILL = 2**20
_library = Prepared(lambda: LibrarySkill.objects.order_by("name").values_list("name", "description", "hint", "listed"))


@dataclass(frozen=True)
class Skill:
    heading: Heading
    folder: str = ""  # in the repository. Without one, it is the library's.
    body: str = ""
    read: tuple[str, ...] = ()


@dataclass(frozen=True)
class Shelf:
    skills: dict[str, Skill] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # why, by path


def shelf_of(workspace: Workspace) -> Shelf:
    shelf = Shelf()
    for name in _folders(workspace):
        path = f"{ROOT}/{name}/{SKILL_FILE}"
        # A malformed one counts, since it costs as much to read.
        if len(shelf.skills) + len(shelf.skipped) == MOST_IN_A_REPOSITORY:
            if not workspace.policy.can_read(path):
                continue
            shelf.skipped[path] = (
                f"A repository may have {MOST_IN_A_REPOSITORY} skills, so it and the rest are left out."
            )
            break
        try:
            if not (skill := _open(workspace, name)):
                continue
        except Problem as problem:
            # One that is denied is like one that is not there.
            if problem.code != "path_denied" and workspace.policy.can_read(path):
                shelf.skipped[path] = problem.detail
            continue
        if twin := shelf.skills.get(skill.heading.name):
            shelf.skipped[path] = f"The skill in {twin.folder} has the same name."
        else:
            shelf.skills[skill.heading.name] = skill
    for row in _library():
        shelf.skills.setdefault(row[0], Skill(Heading(*row)))
    return shelf


def _folders(workspace: Workspace) -> list[str]:
    """Hidden ones too: each is then opened under the member's rights."""
    try:
        prefix = f"{workspace.resolve(ROOT)}/".removeprefix("/")
    except Problem:
        return []
    beneath = (path.removeprefix(prefix) for path in workspace.every_path() if path.startswith(prefix))
    return sorted({spell(path.partition("/")[0]) for path in beneath})


def _open(workspace: Workspace, name: str) -> Skill | None:
    real = workspace.locate(path := f"{ROOT}/{name}/{SKILL_FILE}", "read")
    if not (entry := workspace.entry(real)) or entry.mode == SUBMODULE:
        return None
    large = real not in workspace.staged.files and workspace.mirror.size(entry.oid) > LARGEST_SKILL
    if large or len(data := workspace.load(real, entry).data) > LARGEST_SKILL:
        raise Invalid("skill_malformed", f"It may have {LARGEST_SKILL:,} bytes.")
    if (content := text.readable(data)) is None:
        raise Invalid("skill_malformed", "It is not text.")
    heading, body = read_skill(text.show(content), name)
    return Skill(heading, f"{ROOT}/{name}", body, tuple(dict.fromkeys((path, spell(real)))))
