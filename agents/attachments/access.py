"""Who may open an attachment: whoever may see a session that names it, or its member until it is sent."""

from agents.access import refusal_to_show
from agents.attachments.keeping import light
from agents.attachments.models import Attachment, AttachmentUse
from agents.models import Session
from tenants.access import find
from tenants.models import Member
from tenants.problems import Forbidden
from tenants.recording import record


def own_attachment(member: Member, id: str) -> Attachment:
    return _own(member, find(light(), id, "attachment"))


def open_attachment(member: Member, id: str) -> Attachment:
    """Opening someone else's is itself recorded."""
    attachment = find(light(), id, "attachment")
    naming = AttachmentUse.objects.filter(attachment=id).values("session")
    if not (sessions := list(Session.objects.filter(pk__in=naming).select_related("repository"))):
        return _own(member, attachment)
    if all(refusal_to_show(member, session) for session in sessions):
        raise Forbidden("not_your_attachment", "This attachment belongs to a session that you may not open.")
    if attachment.member_id != member.id:
        record("attachment:open", {"attachment_id": id}, actor=member)
    return attachment


def _own(member: Member, attachment: Attachment) -> Attachment:
    if attachment.member_id != member.id:
        raise Forbidden("not_your_attachment", "This attachment is another member's.")
    return attachment
