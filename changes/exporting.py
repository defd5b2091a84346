"""A change as a patch that `git apply` takes."""

from changes.drafts import files_of, load_versions
from changes.git.building import patch_between
from changes.git.mirror import Mirror
from changes.ledger import Side
from changes.models import Change
from changes.review import visible
from tenants.access import Rights
from tenants.paths import spell
from tenants.problems import Conflict
from tenants.recording import record


def export_patch(change: Change, side: Side, *, rights: Rights) -> bytes:
    """It holds only the files that the member may see."""
    files = visible(rights, [file for file in files_of(change) if file.side("base") != file.side(side)])
    if not files:
        raise Conflict("nothing_to_export", f"This change has nothing {side}, so its patch would be empty.")
    before, after = load_versions(files, "base"), load_versions(files, side)
    patch = patch_between(Mirror(rights.repository), before, after)
    paths = sorted({spell(version.path) for version in (*before, *after)})
    record("change:export", {"change_id": change.id, "side": side, "paths": paths}, actor=rights.member)
    return patch
