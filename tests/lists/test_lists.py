"""No list asks the database more for more rows, or reads other tenants' rows to find its own."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.lists.stock import Stock
from tests.lists.table import FIXED, ONE_MORE_FOR_A_FILE, QUERIES
from tests.support.model import ScriptedModel
from tests.support.queries import noting_queries, tables_scanned
from tests.tenants.world import shape

SCHEMA = Path(__file__).parents[2] / "frontend" / "openapi.json"
NEEDS_NO_QUERY = "/api/model-setup/presets"
ALWAYS_SMALL = {"tenants_reservation"}  # a row for each model call in flight


@dataclass
class Answer:
    rows: int
    queries: list


def ask(client, path):
    """None if it is refused."""
    with noting_queries() as queries:
        response = client.send("GET", path)
    assert response.status_code in (200, 403), response.text
    return Answer(len(response.json()["results"]), queries) if response.is_success else None


@pytest.fixture(scope="module")
def stock(make_tenant, make_origin):
    model = ScriptedModel()
    yield Stock(make_tenant(), model, make_origin({"code.py": "\n"}))
    model.close()


@pytest.fixture(scope="module")
def common(stock):
    """How many queries any request makes."""
    return min(len(ask(stock.developer, NEEDS_NO_QUERY).queries) for _ in range(2))


@pytest.fixture(scope="module")
def answers(stock, common):
    """For each route, the owner's and the developer's with few rows, and then theirs with more."""

    def settled(client, route, pinned):
        """A first request may have to fill something that is remembered, which later ones do not pay for."""
        answer = ask(client, path := route.format_map(vars(stock)))
        return ask(client, path) if answer and len(answer.queries) - common != pinned else answer

    found = {route: [] for route in QUERIES}
    for _ in range(2):
        stock.add()
        for route, pinned in QUERIES.items():
            found[route].append([*map(settled, (stock.owner, stock.developer), [route] * 2, pinned)])
    return found


def test_the_table_has_every_list_route():
    schema = json.loads(SCHEMA.read_text())

    def is_list(methods):
        content = methods.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        answer = content.get("application/json", {}).get("schema", {})
        answer = schema["components"]["schemas"].get(answer.get("$ref", "").rpartition("/")[2], answer)
        return answer.get("type") == "array" or "results" in answer.get("properties", {})

    lists = {shape(path) for path, methods in schema["paths"].items() if is_list(methods)}
    assert set(map(shape, QUERIES)) == lists, "Each list route needs a row in tests/lists/table.py."


@pytest.mark.parametrize("route", QUERIES)
def test_a_list_makes_its_pinned_queries_however_many_rows_it_has(answers, common, route):
    few, more = answers[route]
    counts = [tuple(answer and len(answer.queries) - common for answer in pair) for pair in (few, more)]
    pinned = QUERIES[route]
    assert counts == [pinned, tuple(count + 1 for count in pinned) if route in ONE_MORE_FOR_A_FILE else pinned]
    rows = [(before.rows, after.rows) for before, after in zip(few, more, strict=True) if before]
    assert route in FIXED or all(0 < before < after for before, after in rows), f"Stock must add to it: {rows}"


def test_no_list_reads_a_whole_table(answers):
    made = {route: [query for each in more if each for query in each.queries] for route, (_, more) in answers.items()}
    scans = [f"{route}: {table}" for route in made for table in tables_scanned(made[route]) - ALWAYS_SMALL]
    assert not scans, "\n".join(scans)
