"""Writes the tenant's skills, and templates."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction

from agents.skills.format import read_skill
from agents.skills.models import LibrarySkill, Template
from tenants import caps
from tenants.holds import check_not_held
from tenants.models import Member
from tenants.problems import Conflict
from tenants.recording import record
from tenants.vault import tenant_redactor


def _describe_skill(skill: LibrarySkill) -> dict[str, Any]:
    digest = hashlib.sha256(json.dumps([skill.content, skill.files], sort_keys=True).encode()).hexdigest()
    return {"skill_id": skill.id, "name": skill.name, "files": sorted(skill.files), "sha256": digest}


@transaction.atomic
def save_skill(skill: LibrarySkill, content: str, files: Mapping[str, str], *, actor: Member) -> LibrarySkill:
    mask, verb = tenant_redactor().for_model, "create" if skill._state.adding else "update"
    skill.content, skill.files = mask(content), {path: mask(text) for path, text in files.items()}
    vars(skill).update(vars(read_skill(skill.content)[0]))
    try:
        with transaction.atomic():
            skill.save()
    except IntegrityError:
        raise Conflict("name_taken", f"The library has a skill named {skill.name}. Choose another name.") from None
    record(f"skill:{verb}", _describe_skill(skill), actor=actor)
    caps.SKILLS.check(LibrarySkill.objects.count())
    return skill


@transaction.atomic
def remove_skill(skill: LibrarySkill, *, actor: Member) -> None:
    detail = _describe_skill(skill)
    skill.delete()
    record("skill:delete", detail, actor=actor)


def _describe_template(template: Template) -> dict[str, Any]:
    """A member's own words must stay erasable. Those that reach a model are recorded as its prompt."""
    shared = {} if template.member_id else {"name": template.name, "text": template.text}
    return {"template_id": template.id, "member_id": template.member_id, **shared}


@transaction.atomic
def save_template(template: Template, fields: Mapping[str, str], *, actor: Member) -> Template:
    mask, adding = tenant_redactor().for_model, template._state.adding
    template.name, template.text = fields["name"], mask(fields["text"])
    template.description, template.hint = mask(fields["description"]), mask(fields["hint"])
    template.save()
    record(f"template:{'create' if adding else 'update'}", _describe_template(template), actor=actor)
    siblings = Template.objects.filter(member=template.member_id)  # after the record, whose lock makes writers queue
    if siblings.filter(name=template.name).count() > 1:
        raise Conflict("name_taken", f"There is a template named {template.name} already. Choose another name.")
    caps.TEMPLATES.check(siblings.count())
    if template.member_id and not adding:
        check_not_held([template.member_id], ())
    return template


@transaction.atomic
def remove_template(template: Template, *, actor: Member) -> None:
    detail = _describe_template(template)
    template.delete()
    record("template:delete", detail, actor=actor)
    if template.member_id:
        check_not_held([template.member_id], ())
