"""Search by meaning through the tenant's endpoint: what is found, what is sent, and who pays."""

import json
import shutil
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.conf import settings

from agents.billing.models import ModelCall
from agents.search import backlog, finding
from agents.search.models import Vector
from tenants.models import Job, Reservation
from tenants.scoping import tenant_scope
from tests.search.asking import answer, paths, search
from tests.support.made_up import github_token
from tests.support.model import KEY, Gate, error, vector_of, whole
from tests.support.waiting import wait_for

FILES = {"auth.py": "def login(): ...\n", "cart.py": "def total(): ...\n", "docs.md": "How to signin.\n"}
PRICES = {"input": "1000", "output": "0"}


@pytest.fixture
def setup(owner, model, make_origin):
    """The scripted embedder takes signin for login, which keywords do not."""
    model.vector_of = lambda text: vector_of(text.replace("signin", "login"), 512)

    def make(files=FILES, **fields):
        endpoint = owner.add_model(model, api="openai-embeddings", **{"prices": PRICES, **fields})
        origin = make_origin(files)
        repo = owner.connect(origin)
        return SimpleNamespace(endpoint=endpoint, origin=origin, repo=repo, url=f"/api/repos/{repo}")

    return make


def sent(model):
    return [text for texts in model.embedded for text in texts]


def rows(owner, kind, /, **filters):
    with tenant_scope(owner.tenant_id):
        return list(kind.objects.filter(**filters).order_by("id"))


def trouble(client, url):
    def troubled():
        found = client.get(f"{url}/search", q="signin", mode="ranked")
        return found["index"]["problem"] and found

    return wait_for(troubled, "the problem")


def test_meaning_adds_what_keywords_miss_and_keywords_call_no_model(setup, owner, model):
    url = setup().url
    assert (paths(owner, url, "signin", "keywords"), owner.get(f"{url}/index")["embedded"]) == (["docs.md"], 0)
    assert model.embedded == []
    assert paths(owner, url, "signin") == ["docs.md", "auth.py"]
    assert owner.get(f"{url}/index") == {"files": 3, "indexed": 3, "embedded": 3, "problem": None}


def test_a_passage_is_paid_for_once_even_if_the_index_is_lost(setup, owner, model):
    place = setup()
    paths(owner, place.url, "signin")
    place.origin.commit({"new.py": "login()\n", "copy.py": FILES["auth.py"]})
    shutil.rmtree(next(settings.DATA_DIR.glob(f"mirrors/*/{place.repo}.git/search")))
    assert set(paths(owner, place.url, "signin")) == {"docs.md", "auth.py", "copy.py", "new.py"}
    assert sorted(text for text in sent(model) if text != "signin") == sorted([*FILES.values(), "login()\n"])
    owner.delete(place.url)
    assert rows(owner, Vector) == []


def test_the_agent_finds_its_own_edit_by_meaning_and_its_run_pays_for_the_query(setup, owner, model, act):
    owner.add_model(model, prices=PRICES)
    session = owner.open_session(setup().repo)
    session.change.stage("staged.py", "login()\n")
    paths(owner, session.change.path, "total")
    found, _ = act(session, search("signin", "ranked"), search("total", "ranked"))
    assert "staged.py:1:login()" in found
    calls = rows(owner, ModelCall, purpose="embedding", session_id=session.id)
    assert [call.input_tokens for call in calls] == [2, 2]
    assert len(owner.audit(run_id=calls[0].run_id, type="model:call")) == 4


def test_nothing_hidden_and_no_secret_is_sent(setup, owner, model):
    token = github_token()
    place = setup(
        {**FILES, ".env": "zebra\n", "vault/plan.md": "zebra login\n", "keys.py": f"a = '{token}' + '{KEY}'\n"}
    )
    owner.add_rule(place.repo, "vault/", role="developer")
    member = owner.add_bot("developer", place.repo, "read")
    before = answer(member, place.url, f"signin {KEY} {token}", "ranked")
    assert [word for word in ("zebra", token, KEY) if word in json.dumps(model.embedded)] == []
    assert "vault/plan.md" in paths(owner, place.url, "signin")
    assert "zebra\n" not in sent(model)
    assert answer(member, place.url, f"signin {KEY} {token}", "ranked") == before


@pytest.mark.parametrize("staged", [False, True])
def test_staging_a_guess_does_not_tell_whether_a_hidden_file_holds_it(setup, owner, model, staged):
    owner.add_model(model)
    hidden = {"vault/pay.txt": "bonus = 7\n", "vault/known.txt": f"{KEY} = 7\n"}
    place = setup(FILES if staged else FILES | hidden)
    owner.add_rule(place.repo, "vault/", role="developer")
    change = owner.open_session(place.repo).change
    for path, content in hidden.items() if staged else ():
        change.stage(path, content)
    assert "vault/pay.txt" in paths(owner, change.path, "bonus")
    member = owner.add_bot("developer", place.repo, "propose")
    guesses = member.open_session(place.repo).change
    for number, content in enumerate(hidden.values()):
        guesses.stage(f"guess-{number}.txt", content)
    assert member.get(f"{guesses.path}/index") == {"files": 5, "indexed": 5, "embedded": 3, "problem": None}


def test_a_rule_made_meanwhile_binds_the_next_request(setup, owner, model, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_TEXTS", 1)
    monkeypatch.setattr("agents.api.search.views.PATIENCE", 0)
    place, gate = setup(), Gate()
    model.embeddings.append(whole({"data": [{"embedding": model.vector_of(FILES["auth.py"])}]}).held_by(gate))
    early = owner.get(f"{place.url}/search", q="total", mode="ranked")
    assert ([match["path"] for match in early["results"]], early["index"]["embedded"]) == (["cart.py"], 0)
    gate.wait_until_reached()
    assert [call.error_code for call in rows(owner, ModelCall)] == ["worker_lost"]  # were the server to die now
    owner.add_rule(place.repo, "cart.py")
    gate.open()
    assert paths(owner, place.url, "signin") == ["docs.md", "auth.py"]
    assert FILES["cart.py"] not in sent(model)


def test_a_model_that_the_repository_may_not_use_gets_nothing(setup, owner, model):
    place = setup()
    owner.put(f"{place.url}/models", {"model_ids": []})
    found = answer(owner, place.url, "signin", "ranked")
    assert (len(found["results"]), found["index"]["embedded"], model.embedded) == (1, None, [])


def test_each_call_is_billed_recorded_and_charged_to_the_budget(setup, owner, model):
    budget = owner.post("/api/budgets", {"scope": "tenant", "period": "month", "limit": "1"})
    owner.post("/api/budgets", {"scope": "run", "limit": "0.000001"})
    paths(owner, setup().url, "signin")
    calls, tokens = rows(owner, ModelCall), sum(len(text) // 4 + 1 for text in sent(model))
    assert {(call.purpose, call.outcome, call.member_id) for call in calls} == {("embedding", "answered", owner.id)}
    assert sum(call.input_tokens for call in calls) == tokens
    assert Decimal(owner.get(f"/api/budgets/{budget['id']}")["spent"]) == Decimal(tokens) / 1000
    assert len(owner.audit(type="model:call")) == len(calls) == len(model.embedded)
    assert owner.audit(type="model:request")[0]["detail"]["files_sent"] == sorted(FILES)
    assert rows(owner, Reservation) == rows(owner, Job, kind="embedding-call") == []


@pytest.mark.parametrize(("prices", "words"), [(PRICES, "has $0.01 of $0.01 left"), (None, "has no prices")])
def test_a_budget_that_cannot_pay_stops_it_and_keywords_still_answer(setup, owner, model, prices, words):
    owner.post("/api/budgets", {"scope": "tenant", "period": "month", "limit": "0.01"})
    found = trouble(owner, setup(prices=prices).url)
    assert words in found["index"]["problem"]["detail"]
    assert ([match["path"] for match in found["results"]], model.embedded) == (["docs.md"], [])


@pytest.mark.lengthy
def test_a_failing_endpoint_is_reported_billed_and_tried_again_later(setup, owner, model, monkeypatch):
    url = setup().url
    model.embeddings.extend([error(429, headers={"Retry-After": "0.01"}), error(500, f"Down, {KEY}.")])
    assert trouble(owner, url)["index"]["problem"]["detail"].endswith("Down, [redacted].")
    assert [(call.outcome, call.input_tokens) for call in rows(owner, ModelCall)] == [("failed", 0)] * 2
    monkeypatch.setattr(backlog, "REST", timedelta())
    assert paths(owner, url, "signin") == ["docs.md", "auth.py"]


@pytest.mark.lengthy
def test_a_query_that_is_not_embedded_in_time_is_answered_by_keywords(setup, owner, model, monkeypatch):
    paths(owner, url := setup().url, "signin")
    monkeypatch.setattr(finding, "SECONDS_A_QUERY", 0.3)
    model.embeddings.append(whole({}).held_by(gate := Gate()))
    found = owner.get(f"{url}/search", q="signin", mode="ranked")
    assert (len(found["results"]), found["index"]["problem"]["detail"]) == (1, "The endpoint did not answer in time.")
    assert gate.hung_up.wait(30)
    assert (rows(owner, ModelCall)[-1].estimated, rows(owner, ModelCall)[-1].error_code) == (True, "model_timeout")


def test_an_endpoints_limits_on_number_and_length_are_found_out(setup, owner, model):
    usual = model.embed

    def picky(request):
        if len(request["input"]) > 2 or max(map(len, request["input"])) > 700:
            return error(400, "Too many, or too long.")
        return error(400, code="content_filter") if "rude\n" in request["input"] else usual(request)

    model.embed = picky
    url = setup({**FILES, "long.py": "login()\n" * 140, "rude.txt": "rude\n"}).url
    assert set(paths(owner, url, "signin")) == {"docs.md", "auth.py", "long.py"}
    assert paths(owner, url, "rude")[0] == "rude.txt"


@pytest.mark.lengthy
def test_another_model_or_a_restored_database_means_new_vectors(setup, owner, model):
    place = setup()
    paths(owner, place.url, "signin")
    model.vector_of = lambda text: vector_of(text.replace("signin", "total"), 256)
    owner.patch(f"/api/models/{place.endpoint}", {"model": "other"})
    assert paths(owner, place.url, "signin") == ["docs.md", "cart.py"]
    with tenant_scope(owner.tenant_id):
        assert Vector.objects.all().delete()[0] == 3
    assert paths(owner, place.url, "signin") == ["docs.md", "cart.py"]
    assert len(rows(owner, Vector)) == 3


def test_a_local_model_that_cannot_be_loaded_says_so(owner, make_origin, settings, tmp_path):
    settings.EMBEDDING_MODEL = str(tmp_path)
    found = trouble(owner, f"/api/repos/{owner.connect(make_origin(FILES))}")
    assert ("COUNTERSIGN_EMBEDDING_MODEL" in found["index"]["problem"]["detail"], len(found["results"])) == (True, 1)


@pytest.mark.lengthy
def test_the_local_model_finds_code_that_shares_no_word_with_the_question(owner, make_origin, settings):
    pytest.importorskip("onnxruntime", reason="The extra `embeddings` is not installed.")
    settings.EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
    files = {"a.py": "def draw_circle(canvas, radius): ...\n", "b.py": "def check_password(user, password): ...\n"}
    url = f"/api/repos/{owner.connect(make_origin(files))}"
    assert [paths(owner, url, q)[0] for q in ("login authentication", "painting round shapes")] == ["b.py", "a.py"]
    assert (paths(owner, url, "login authentication", "keywords"), rows(owner, ModelCall)) == ([], [])
