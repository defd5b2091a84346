import pytest

NOON = "2026-03-01T12:00Z"


def compare(client, text, route="", expect=200, **query):
    response = client.send("POST", f"/api/usage/comparison{route}", content=text, params=query)
    assert response.status_code == expect, response.text
    return response.json()


def differences(comparison):
    return {(row["day"][-2:], row["model"]): (row["agrees"], row["difference"]) for row in comparison["results"]}


def test_the_difference_is_shown_by_day_and_model_and_is_recorded(owner, spend):
    spend(NOON, 1000, 9000, 0, 100, model="gpt-5")  # $0.0072, which the file rounds
    spend(NOON, model="gpt-5", outcome="failed")
    spend("2026-03-02T12:00Z", 10_000, model="gpt-5", estimated=True)
    spend("2026-03-03T12:00Z", 10_000, model="gpt-5")
    spend("2026-03-05T00:00Z", 10_000, model="gpt-5")
    spend(NOON, 10_000, model="elsewhere")
    file = (
        "date,model,prompt_tokens,requests,cost\n2026-03-01,openai/gpt-5,10000,1,0.01\n"
        "2026-03-02,openai/gpt-5,20000,1,0.06\n2026-03-04,o3,5,1,0.50\nTotal,,30005,3,0.57\n"
    )
    found = compare(owner, file)
    assert differences(found) == {
        ("01", "gpt-5"): (True, {"calls": 0, "input_tokens": 0, "cost": "0.0028"}),
        ("02", "gpt-5"): (False, {"calls": 0, "input_tokens": 10_000, "cost": "0.03"}),
        ("03", "gpt-5"): (False, {"calls": -1, "input_tokens": -10_000, "cost": "-0.03"}),
        ("04", "o3"): (False, {"calls": 1, "input_tokens": 5, "cost": "0.5"}),
    }
    assert [found["total"][side]["cost"] for side in ("ours", "theirs", "difference")] == ["0.0672", "0.57", "0.5028"]
    assert (found["total"]["estimated_calls"], found["left_out"], found["skipped_rows"]) == (1, ["elsewhere"], [5])
    (record,) = owner.audit(type="usage:compare")
    assert record["detail"].items() >= {"rows": 3, "last_day": "2026-03-04", "differences": 3}.items()
    assert ("01", "elsewhere") in differences(compare(owner, file, all_models=True))
    assert compare(owner, file, alias="o3=elsewhere")["left_out"] == []


def test_names_are_matched_only_where_one_model_fits(owner, spend):
    claude, dated = "claude-sonnet-4-5-20250929", "gpt-4o-2024-08-06"
    for model in (claude, "claude-sonnet-5-4", dated, "gpt-4o-2024-11-20", "Qwen/Qwen3-32B"):
        spend(NOON, 1, model=model)
    matches = {
        "Claude Sonnet 4.5": claude,
        "anthropic/claude-4.5-sonnet-20250929": claude,
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0": claude,
        "gpt-4o-2024-08-06, input": dated,
        "gpt-4o": None,
        "qwen3-32b": "Qwen/Qwen3-32B",
        "qwen3-8b": None,
    }
    found = compare(owner, "date;model;cost\n" + "".join(f"2026-03-01;{name};1\n" for name in matches))
    assert {each["theirs"]: each["ours"] for each in found["models"]} == matches


def test_an_admin_corrects_the_columns_and_answers_what_is_open(owner, spend):
    spend("2026-02-28T23:30Z", 0, 0, 0, 100_000)
    file = "Tag;Größe;Kosten;cost\r\n01.03.2026;100.000;1,20 €;9\r\n".encode("cp1252")
    assert compare(owner, file, expect=400)["code"] == "wrong_encoding"
    query = {"encoding": "windows-1252"}
    assert compare(owner, file, "/columns", **query)["columns"][1::2] == [
        {"name": "Größe", "example": "100.000", "role": None},
        {"name": "cost", "example": "9", "role": "cost"},
    ]
    assert compare(owner, file, expect=400, column="time:5", **query)["code"] == "columns_needed"
    query["column"] = ["time:1", "output_tokens:2", "cost:3"]
    asked = compare(owner, file, expect=400, **query)
    assert (asked["code"], asked["row"], asked["column"]) == ("ambiguous_date", 2, "Tag")
    found = compare(owner, file, date_order="dmy", usd_rate="1.25", time_zone="Europe/Berlin", **query)
    assert differences(found) == {("01", None): (True, {"output_tokens": 0, "cost": "0"})}


def test_without_our_price_there_is_no_difference_in_cost(owner, spend):
    spend(NOON, 10, prices=None)
    (row,) = compare(owner, "date,model,cost\n2026-03-01,m,0")["results"]
    assert (row["ours"], row["difference"], row["agrees"]) == ({"cost": None}, {"cost": None}, False)


@pytest.mark.parametrize("query", [{}, {"time_zone": "Asia/Shanghai"}, {"group_by": "day"}])
def test_the_bill_agrees_with_its_own_export(owner, spend, query):
    spend("2026-03-01T20:00Z", 7, 900, 30, 11, model="-odd", times=2)
    spend("2026-03-02T20:00Z", 1, model="通义")
    found = compare(owner, owner.send("GET", "/api/usage/export", params=query).content)
    assert [row["agrees"] for row in found["results"]] == [True, True]
    assert found["total"]["theirs"]["cost"] == owner.get("/api/usage")["total"]["cost"]
