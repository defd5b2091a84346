from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.api.fields import Prose
from agents.api.runs import COST
from agents.models import Run
from agents.triggers.automations.access import may_act_as, may_halt
from agents.triggers.automations.models import Automation, Firing
from tenants.access import may
from tenants.api.base import FailureSerializer, Fields, OptionalText, public_url

LONGEST_TEMPLATE = 20_000


def _given(longest: int, help_text: str | None = None) -> OptionalText:
    return OptionalText(max_length=longest, allow_blank=True, required=False, help_text=help_text)


def _patterns(help_text: str) -> serializers.ListField:
    child = serializers.CharField(max_length=500)
    return serializers.ListField(child=child, max_length=50, required=False, help_text=help_text)


class AutomationFields(Fields):
    name = serializers.CharField(max_length=100)
    prompt = Prose(max_length=LONGEST_TEMPLATE, help_text="A webhook's may hold `{{payload.field}}`.")
    branch = _given(255, "Where its runs start, and whose pushes it watches. Null is the repository's default.")
    overlap = serializers.ChoiceField(
        Automation.Overlap.choices,
        required=False,
        help_text="While its last run is going. By default `wait` for a webhook, and `skip` for the others.",
    )
    profile_id = _given(24)
    model_id = _given(24, "Null is the profile's, or else the default.")
    route_id = _given(24, "In place of a model.")
    chat_id = _given(24, "A chat app, in which each run's status is shown.")
    channel = _given(100, "The id of a channel there.")
    cron = _given(200, "A schedule's five fields.")
    time_zone = _given(64, "A schedule's. By default UTC.")
    paths = _patterns("Those that a push must touch, written as in path rules. None is all.")
    except_paths = _patterns("Those that do not count.")

    def validate_name(self, name: str) -> str:
        return " ".join(name.split())


class NewAutomationSerializer(AutomationFields):
    kind = serializers.ChoiceField(Automation.Kind.choices)
    repo_id = serializers.CharField()
    member_id = serializers.CharField(default=None, allow_null=True, help_text="An admin may name a bot.")


class AutomationSettingsSerializer(AutomationFields):
    paused = serializers.BooleanField()


class FiringSerializer(Fields):
    id = serializers.CharField()
    cause = serializers.ChoiceField(Firing.Cause.choices)
    status = serializers.SerializerMethodField(help_text="Its run's, or `skipped`, or `failed` if none could start.")
    problem = serializers.SerializerMethodField(help_text="Why it was skipped or failed.")
    run_id = serializers.CharField(allow_null=True)
    session_id = serializers.CharField(source="run.session_id", allow_null=True)
    change_id = serializers.CharField(source="run.session.change_id", allow_null=True, help_text="The open one.")
    result = serializers.SerializerMethodField(help_text="Null if it has changed nothing.")
    due_at = serializers.DateTimeField(allow_null=True, help_text="The scheduled time.")
    missed = serializers.IntegerField(help_text="Later times that had passed too, and that this one stands for.")
    commit = OptionalText(help_text="The branch's tip after the push.")
    delivery_id = OptionalText(help_text="The `webhook-id`.")
    created_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField([*Run.Status.values, "skipped"]))
    def get_status(self, firing: Firing) -> str:
        return firing.run.status if firing.run else firing.outcome

    @extend_schema_field(FailureSerializer(allow_null=True))
    def get_problem(self, firing: Firing) -> dict[str, Any] | None:
        return firing.run.error if firing.run else {"code": firing.code, "detail": firing.detail}

    @extend_schema_field(serializers.ChoiceField(["staged", "committed", "deleted"], allow_null=True))
    def get_result(self, firing: Any) -> str | None:
        if firing.run and firing.run.session.deleted:
            return "deleted"
        return "staged" if firing.staged else "committed" if firing.committed else None


class BilledFiringSerializer(FiringSerializer):
    cost = serializers.CharField(source="run.bill.cost", allow_null=True, help_text=COST)


class AutomationFiguresSerializer(Fields):
    runs = serializers.IntegerField()
    cost = serializers.CharField(source="bill.cost", allow_null=True, help_text=COST)


class AutomationSerializer(AutomationFields):
    id = serializers.CharField()
    kind = serializers.ChoiceField(Automation.Kind.choices)
    repo_id = serializers.CharField(source="repository_id")
    repo_name = serializers.CharField(source="repository.name")
    member_id = serializers.CharField(help_text="Whose rights and budget its runs have.")
    member_name = serializers.CharField(source="member.username")
    paused = serializers.BooleanField()
    pause_reason = serializers.SerializerMethodField()
    problem = FailureSerializer(allow_null=True, help_text="What holds it up, or paused it.")
    failures = serializers.IntegerField(help_text="In a row. The third pauses it.")
    next_at = serializers.DateTimeField(allow_null=True, help_text="A schedule's next time.")
    webhook_url = serializers.SerializerMethodField()
    old_secret_until = serializers.DateTimeField(allow_null=True, help_text="When the replaced secret stops working.")
    waiting_deliveries = serializers.IntegerField(source="figures.waiting", help_text="Stored, and not yet run.")
    last_firing = FiringSerializer(source="figures.last", allow_null=True)
    last_30_days = AutomationFiguresSerializer(source="figures")
    can_edit = serializers.SerializerMethodField(help_text="The caller may also resume and run it, given a grant.")
    can_pause = serializers.SerializerMethodField(help_text="The caller may also delete it.")
    created_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField(Automation.Pause.choices, allow_null=True))
    def get_pause_reason(self, automation: Automation) -> str | None:
        return automation.pause_reason or None

    def get_webhook_url(self, automation: Automation) -> str | None:
        is_webhook = automation.kind == Automation.Kind.WEBHOOK
        return public_url(self.context["request"], f"/api/inbound/automations/{automation.id}") if is_webhook else None

    def get_can_edit(self, automation: Automation) -> bool:
        caller = self.context["request"].auth
        return may(caller, "work") and may_act_as(caller, automation.member) and not automation.member.removed

    def get_can_pause(self, automation: Automation) -> bool:
        return may_halt(self.context["request"].auth, automation)


class CreatedAutomationSerializer(AutomationSerializer):
    secret = serializers.CharField(source="new_secret", allow_null=True, help_text="A webhook's. It is shown once.")


class AutomationRunSerializer(Fields):
    payload = serializers.JSONField(default=dict, help_text="For a webhook's prompt. A string is the body itself.")


class TimetableQuerySerializer(Fields):
    cron = serializers.CharField(max_length=200)
    time_zone = serializers.CharField(max_length=64, default="UTC")


class TimetableSerializer(Fields):
    description = serializers.CharField(help_text="In English.")
    times = serializers.ListField(child=serializers.DateTimeField(), help_text="The next five.")
