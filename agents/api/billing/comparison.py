import hashlib
from dataclasses import fields
from decimal import Decimal
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.billing.queries import Zone
from agents.api.uploads import FileParser, file_of
from agents.billing.gateway import columns
from agents.billing.gateway.comparing import compare
from agents.billing.gateway.statement import Answers, read_statement
from agents.billing.gateway.table import ENCODINGS, Table, read_table
from agents.billing.gateway.values import DATE_ORDERS, DECIMAL_MARKS
from agents.billing.models import ModelCall
from tenants.api.base import Fields, ListPage, TenantView, parse
from tenants.problems import Invalid
from tenants.recording import record

_FILE = {"text/csv": OpenApiTypes.BINARY}


class CsvQuerySerializer(Fields):
    encoding = serializers.ChoiceField(list(ENCODINGS), default="utf-8")


class ComparisonQuerySerializer(CsvQuerySerializer):
    time_zone = Zone(required=False, help_text="Of days, and of times without an offset. Else the file's own, or UTC.")
    date_order = serializers.ChoiceField(DATE_ORDERS, required=False)
    decimal_mark = serializers.ChoiceField(list(DECIMAL_MARKS), required=False)
    input_includes_cache = serializers.BooleanField(default=None, allow_null=True)
    usd_rate = serializers.DecimalField(
        15, 9, min_value=Decimal("1e-9"), required=False, help_text="The US dollars in one unit of the file's currency."
    )
    column = serializers.ListField(
        child=serializers.RegexField(rf"^({'|'.join(columns.NAMES)}):([1-9][0-9]{{0,2}})?$"),
        default=list,
        help_text="Corrects a role's column: `cost:4`, counted from 1, or `cost:` for none. Repeat a role to add two.",
    )
    alias = serializers.ListField(
        child=serializers.RegexField("="), default=list, help_text="`THEIRS=OURS`, two names of one model."
    )
    all_models = serializers.BooleanField(default=False, help_text="Also compare models that the file does not name.")


class CsvColumnSerializer(Fields):
    name = serializers.CharField()
    example = serializers.CharField()
    role = serializers.ChoiceField(list(columns.NAMES), allow_null=True, help_text="As guessed from its name.")


class CsvColumnsSerializer(Fields):
    columns = CsvColumnSerializer(many=True)


class ComparedFiguresSerializer(Fields):
    """Those that the file has."""

    calls = serializers.IntegerField(required=False)
    input_tokens = serializers.IntegerField(required=False)
    cache_read_tokens = serializers.IntegerField(required=False)
    cache_write_tokens = serializers.IntegerField(required=False)
    output_tokens = serializers.IntegerField(required=False)
    cost = serializers.CharField(required=False, allow_null=True, help_text="In USD. Null for want of our prices.")


class DifferenceSerializer(Fields):
    ours = ComparedFiguresSerializer()
    theirs = ComparedFiguresSerializer()
    difference = ComparedFiguresSerializer(help_text="Theirs less ours.")
    agrees = serializers.BooleanField(help_text="The tokens are equal, and the cost within the file's rounding.")
    estimated_calls = serializers.IntegerField()
    unpriced_calls = serializers.IntegerField()


class ComparedDaySerializer(DifferenceSerializer):
    day = serializers.DateField()
    model = serializers.CharField(allow_null=True)


class ModelMatchSerializer(Fields):
    theirs = serializers.CharField()
    ours = serializers.CharField(allow_null=True)


@extend_schema_serializer(many=False)
class ComparisonSerializer(ListPage):
    results = ComparedDaySerializer(many=True)
    total = DifferenceSerializer()
    models = ModelMatchSerializer(many=True)
    our_models = serializers.ListField(child=serializers.CharField(), help_text="Those used on the file's days.")
    left_out = serializers.ListField(child=serializers.CharField(), help_text="Those of them that it does not name.")
    time_zone = serializers.CharField()
    rows = serializers.IntegerField(help_text="How many were read.")
    skipped_rows = serializers.ListField(child=serializers.IntegerField(), help_text="Totals and notes.")
    incomplete_rows = serializers.ListField(
        child=serializers.IntegerField(), help_text="They give a figure as n/a or the like, which counts as 0."
    )


class CsvView(TenantView):
    needs = "administer"
    parser_classes = (FileParser,)

    @property
    def file(self) -> bytes:
        return file_of(self.request)


class UsageComparisonColumns(CsvView):
    @extend_schema(parameters=[CsvQuerySerializer], request=_FILE, responses=CsvColumnsSerializer)
    def post(self, request: Request) -> Response:
        """The columns of a gateway's usage CSV, and what each is taken to hold."""
        table = read_table(self.file, parse(CsvQuerySerializer, request.query_params)["encoding"])
        roles = {place: role for role, places in columns.guess_mapping(table.headers).items() for place in places}

        def describe(place: int, name: str) -> dict[str, Any]:
            example = next((cells[place] for _, cells in table.lines[:100] if cells[place]), "")
            return {"name": name[:100], "example": example[:100], "role": roles.get(place)}

        return Response({"columns": [describe(place, name) for place, name in enumerate(table.headers)]})


class UsageComparison(CsvView):
    @extend_schema(parameters=[ComparisonQuerySerializer], request=_FILE, responses=ComparisonSerializer)
    def post(self, request: Request) -> Response:
        """Compares a gateway's usage CSV with the bill, by day and model. It is recorded. The file is not kept."""
        query = parse(ComparisonQuerySerializer, request.query_params)
        table = read_table(self.file, query["encoding"])
        answers = Answers(**{each.name: query.get(each.name) for each in fields(Answers)})
        statement = read_statement(table, _corrected(table, query["column"]), answers)
        aliases = dict(alias.rsplit("=", 1) for alias in query["alias"])
        comparison = compare(statement, ModelCall.objects.all(), aliases, all_models=query["all_models"])
        detail = {
            "sha256": hashlib.sha256(self.file).hexdigest(),
            "rows": statement.rows,
            "first_day": str(statement.first_day),
            "last_day": str(statement.last_day),
            "differences": sum(not row["agrees"] for row in comparison["results"]),
        }
        record("usage:compare", detail, actor=self.member)
        reading = {"time_zone": str(statement.zone), "rows": statement.rows, "skipped_rows": statement.skipped}
        return Response(comparison | reading | {"incomplete_rows": statement.incomplete, "next": None})


def _corrected(table: Table, corrections: list[str]) -> columns.Mapping:
    given = columns.Mapping()
    for role, _, number in (correction.partition(":") for correction in dict.fromkeys(corrections)):
        if number and int(number) > len(table.headers):
            raise Invalid("columns_needed", f"The file has {len(table.headers)} columns, so none is number {number}.")
        given.setdefault(role, []).extend([int(number) - 1] if number else [])
    taken = {place for places in given.values() for place in places}
    guessed = columns.guess_mapping(table.headers).items()
    mapping = {role: [place for place in places if place not in taken] for role, places in guessed} | given
    return {role: places for role, places in mapping.items() if places}
