from typing import get_args

from rest_framework import serializers

from agents.search.finding import Mode
from changes.api.browsing import BrowseQuerySerializer, PathQuerySerializer
from changes.syntax.symbols import KINDS
from tenants.api.base import FailureSerializer, Fields, ListPage


class StagedSearchQuerySerializer(PathQuerySerializer):
    q = serializers.CharField(max_length=1000, trim_whitespace=False)
    mode = serializers.ChoiceField(
        get_args(Mode),
        default="text",
        help_text="`text`: lines that hold `q`. `definitions`, `references`: of the name `q`. "
        "`ranked`: the files most about `q`, by its words and its meaning. `keywords`: by its words alone.",
    )
    regex = serializers.BooleanField(default=False, help_text="Read `q` as an RE2 regular expression.")


class SearchQuerySerializer(BrowseQuerySerializer, StagedSearchQuerySerializer):
    pass


class MatchSerializer(Fields):
    path = serializers.CharField()
    line = serializers.IntegerField()
    text = serializers.CharField()
    name = serializers.CharField(required=False, help_text="Only a definition has this, `kind` and `owner`.")
    kind = serializers.ChoiceField(KINDS, required=False)
    owner = serializers.CharField(required=False)


class IndexProgressSerializer(Fields):
    files = serializers.IntegerField(help_text="Those that you may read.")
    indexed = serializers.IntegerField()
    embedded = serializers.IntegerField(allow_null=True, help_text="Null without search by meaning.")
    problem = FailureSerializer(
        allow_null=True, help_text="Why embedding stopped, or why this answer rests on keywords alone."
    )


class FindingsSerializer(ListPage):
    results = MatchSerializer(many=True)
    truncated = serializers.BooleanField(help_text="There may be more: narrow the query or the path.")
    index = IndexProgressSerializer(required=False, help_text="What the answer rests on. Text needs no index.")


class SymbolSerializer(Fields):
    name = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    line = serializers.IntegerField()
    last_line = serializers.IntegerField()
    depth = serializers.IntegerField(help_text="How many definitions it stands inside.")
    owner = serializers.CharField()
    text = serializers.CharField()


class OutlineSerializer(ListPage):
    results = SymbolSerializer(many=True)
    parsed = serializers.BooleanField(help_text="False if its language is not known, or it is too large.")
