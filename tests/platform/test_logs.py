import json
import logging
import subprocess
import sys

import pytest
from django.db import DataError, IntegrityError, connection, transaction
from websockets.sync.client import connect

from countersign.monitoring.logs import Formatter
from tests.support.model import KEY, error
from tests.support.waiting import wait_for

PRIVATE = "the plan for the ninth"


def formatted(message, *args, error=None, readable=False):
    record = logging.LogRecord("a.library", logging.ERROR, "", 0, message, args, error and (None, error, None))
    return Formatter(["the server's key"], readable=readable).format(record)


@pytest.mark.lengthy
def test_a_run_can_be_followed_from_its_request_to_its_end(embedded, model, make_origin):
    def lines(**wanted):
        found = (json.loads(line) for line in embedded.output.split("\n")[:-1] if line.startswith("{"))
        return [line for line in found if wanted.items() <= line.items()]

    owner = embedded.create_tenant()
    owner.add_model(model)
    session = owner.open_session(owner.connect(make_origin({"f": "a\n"})))
    model.script(error(400, f"Cannot answer {PRIVATE}"))
    answer = owner.send("POST", f"{session.path}/run", {"prompt": PRIVATE}, params={"q": PRIVATE})
    run_id, request_id = answer.json()["id"], answer.headers["X-Request-ID"]

    wait_for(lambda: lines(run_id=run_id, message="Run ended") and lines(request_id=request_id, status=202))
    (request,) = lines(request_id=request_id, message="Request")
    assert (request["method"], request["path"], request["member_id"]) == ("POST", f"{session.path}/run", owner.id)
    assert lines(run_id=run_id, message="Run queued", request_id=request_id, tenant_id=request["tenant_id"])
    assert lines(run_id=run_id, message="Run started", tenant_id=request["tenant_id"])
    assert lines(run_id=run_id, message="Run ended", status="failed", code="model_refused")

    headers = {"Authorization": f"Bearer {owner.token}", "X-Request-ID": "from-the-proxy"}
    url = f"ws{owner.url.removeprefix('http')}/ws/agent/sessions/{session.id}"
    with connect(url, additional_headers=headers, proxy=None) as socket:
        socket.recv(30)
    wait_for(lambda: lines(request_id="from-the-proxy", status=101, tenant_id=request["tenant_id"]))
    assert not [secret for secret in ("ninth", KEY, owner.token) if secret in embedded.output]


def test_an_unfit_request_id_is_replaced(owner):
    answer = owner.send("GET", "/api/nothing", headers={"X-Request-ID": 'a "quoted" sentence'})
    assert answer.headers["X-Request-ID"].isalnum()


@pytest.mark.parametrize(
    "statement", ["SELECT CAST(%s AS integer)", "INSERT INTO audit_head (tenant_id, hash) VALUES (%s, '')"]
)
def test_a_database_error_keeps_its_trace_but_not_its_parameters(server, statement):
    if connection.vendor != "postgresql":
        pytest.skip("Only PostgreSQL quotes parameters.")
    with pytest.raises((DataError, IntegrityError)) as caught, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement, [PRIVATE])
    fault = caught.value
    assert PRIVATE in str(fault)
    for line in (formatted("Failed: %s", fault), formatted(f"Task raised {fault!r}", error=fault)):
        assert PRIVATE not in line
        assert "SQLSTATE 2" in json.loads(line)["message"]
    assert "cursor.execute(statement" in json.loads(line)["traceback"]


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Cannot reach redis://:hunter2@cache:6379", "Cannot reach redis://:[redacted]@cache:6379"),
        ("<Request uri=/api/search?q=ninth> was killed", "<Request uri=/api/search> was killed"),
        ("Never retrieved\nfuture: <Task result='ninth'>", "Never retrieved"),
        ("Bad key: the server's key", "Bad key: [redacted]"),
    ],
)
def test_a_librarys_message_loses_what_is_private(message, kept):
    assert json.loads(formatted(message))["message"] == kept


def test_a_terminal_gets_text_without_control_codes():
    assert formatted("No \x1b[2J way", readable=True).endswith(" error   No \ufffd[2J way")


def test_warnings_and_dying_threads_are_json_too(install):
    script = """if True:
        import django, sys, threading, warnings
        django.setup()
        from countersign.monitoring.logs import capture_stray_output
        capture_stray_output()
        warnings.warn("Careful")
        (thread := threading.Thread(target=int, args=sys.argv[1:])).start()
        thread.join()
        {}[sys.argv[1]]
    """
    environment = {**install().environment, "DJANGO_SETTINGS_MODULE": "countersign.settings"}
    said = subprocess.run([sys.executable, "-c", script, PRIVATE], env=environment, capture_output=True, text=True)
    warning, thread, main = map(json.loads, said.stderr.splitlines())
    assert "Careful" in warning["message"]
    assert thread["traceback"].endswith("\nValueError")
    assert main["traceback"].endswith("\nKeyError")
