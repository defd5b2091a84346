"""schemathesis over every operation of the schema, seeded: no answer is a server fault.

FUZZ_EXAMPLES and FUZZ_SEED make it longer or different, and `make fuzz` sets them. FUZZ_ONLY is a regular expression
for the operations to try, such as "^POST /api/repos".
"""

import json
import logging
import os
import re
import socket
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from tests.fuzzing import aiming
from tests.support.api import PASSWORD
from tests.support.model import ScriptedModel

EXAMPLES, SEED = int(os.environ.get("FUZZ_EXAMPLES", 4)), int(os.environ.get("FUZZ_SEED", 1))
LONG = EXAMPLES > 10
DOCUMENT = json.loads((Path(__file__).parents[2] / "frontend/openapi.json").read_text())
# What these set binds every later call, so in the short form, which has one tenant, they go last.
BINDING = ("path-rules", "policy", "hooks", "budgets", "limits", "sso", "account")
LABELS = sorted(
    (f"{method.upper()} {path}" for path, methods in DOCUMENT["paths"].items() for method in methods),
    key=lambda label: (not label.startswith(("GET", "DELETE")), any(name in label for name in BINDING), label),
)


@pytest.fixture(autouse=True)
def _no_other_host(monkeypatch):
    """Should a field that is dialled escape `aiming.DIALLED`, it is not even looked up, and the test fails."""
    asked, look_up = [], socket.getaddrinfo

    def only_here(host, *arguments, **options):
        if host != "127.0.0.1":
            asked.append(host)
            raise socket.gaierror("This test looks up no host.")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_here)
    yield
    assert asked == []


@pytest.fixture(scope="module")
def make_world(make_tenant, make_origin):
    scripted = ScriptedModel()

    def make():
        world = aiming.OwnersWorld(make_tenant(), scripted, make_origin({"a.txt": "text\n"}))
        world.caller = world.people["owner", None]
        change = f"/api/changes/{world.own_change()}"
        staged = world.caller.client.put(f"{change}/files", {"path": "b.txt", "content": "more\n"})
        world.ids = {name: getattr(world, maker)() for name, maker in aiming.REAL.items()}
        world.ids |= {"password": PASSWORD, "path": "a.txt", "hunks": staged["files"][0]["hunks"][0]["id"]}
        return world

    yield make
    scripted.close()


def cases_of(operation):
    """Requests that keep to the schema and, in the long form, requests that break it."""
    found = []
    takes_input = operation.body or operation.query
    ids = dict.fromkeys((each.name for each in operation.path_parameters), "id")
    for mode in list(schemathesis.GenerationMode)[: 2 if takes_input and LONG else 1]:

        @seed(SEED)
        @settings(
            max_examples=EXAMPLES if takes_input else 1,
            phases=[Phase.generate],
            derandomize=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode, path_parameters=ids), st.randoms(use_true_random=True))
        def collect(case, chance):
            found.append((case, chance))

        try:
            collect()
        except (Unsatisfiable, schemathesis.core.control.SkipTest):  # nothing about it can be wrong
            assert mode == schemathesis.GenerationMode.NEGATIVE
    return found


def answers_of(operation, label, world, http):
    row = aiming.row_for(label)
    _, path, usual = world.request(row) if row else (None, operation.path, None)
    headers = aiming.credentials(world, label)
    for number, (case, chance) in enumerate(cases_of(operation)):
        if row:
            case.path_parameters = aiming.path_parameters(operation.path, path)
        if number % 2 == 0:
            case.body, case.query = (aiming.with_real_ids(part, world.ids) for part in (case.body, case.query))
        if number % 3 == 0 and isinstance(case.body, dict):  # a call that works, but for a field or two
            kept = chance.sample(sorted(case.body), min(len(case.body), 2))
            case.body = {**(usual or {}), **{name: case.body[name] for name in kept}}
            case.query = {**dict(parse_qsl(path.partition("?")[2])), **(case.query or {})}
        case.body, case.query = (aiming.with_own_addresses(part, world, label) for part in (case.body, case.query))
        http.cookies.clear()
        yield case, case.call(world.owner.url, http, headers, allow_redirects=False, timeout=120)


@pytest.mark.lengthy
def test_no_request_is_a_server_fault(make_world, caplog):
    schema, world = schemathesis.openapi.from_dict(DOCUMENT), make_world()
    labels = [label for label in LABELS if re.search(os.environ.get("FUZZ_ONLY", ""), label)]
    faults, never_found, statuses = {}, [], Counter()
    with requests.Session() as http:
        http.trust_env = False
        for label in labels:
            method, path = label.split()
            answers = list(answers_of(schema[path][method], label, world, http))
            seen = Counter(response.status_code for _, response in answers)
            statuses += seen
            for case, response in answers:
                # A 502 says that the mock, which is only a model, did not answer as a provider or a hook would.
                if response.status_code >= 500 and response.status_code != 502:
                    faults.setdefault(label, ascii((case.query, case.body))[:500])
            row = aiming.row_for(label)
            if set(seen) <= {401, 404} and row and row.status != 404:
                never_found.append(label)
            if LONG and method != "GET" and len(answers) > 1:
                world = make_world()
    print(f"{len(labels)} operations, {statuses.total()} requests: {dict(sorted(statuses.items()))}")
    assert faults == {}
    assert never_found == []
    assert [
        record.getMessage() for record in caplog.records if record.exc_info and record.levelno >= logging.ERROR
    ] == []
