import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from agents.billing.calls import Payer
from tests.billing.conftest import spend  # noqa: F401 - a fixture
from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button, go_to


@pytest.mark.lengthy
def test_the_bill_is_charted_narrowed_exported_and_compared(page, visit, page_of, make_session, owner, spend):  # noqa: F811
    (session := make_session({"f": "a\n"})).run("=1+1")
    days = [datetime.now(UTC) - timedelta(days=ago) for ago in range(2, 12)]
    developer = owner.add_person("developer", session.repo, "read")
    for number, day in enumerate(days):
        spend(day.isoformat(), 100_000, 1_000_000, 0, 20_000, model="gpt-5", times=1 + number % 3)  # $0.90 each
    spend(days[0].isoformat(), 100_000, model="通义", payer=Payer(developer.id), outcome="aborted", estimated=True)
    spend(days[0].isoformat(), 1000, model="local", prices=None)
    visit("/")
    go_to(page, "Usage")
    headline, calls = page.locator("dl"), page.get_by_role("region", name="The latest calls").locator("tbody tr")
    expect(headline).to_contain_text("≥ $17.40")
    expect(headline).to_contain_text("$0.30 of it estimated")
    expect(page.get_by_text("1 call went to a model without prices")).to_be_visible()
    expect(page.get_by_role("region", name="By session")).to_contain_text("=1+1")
    expect(calls).to_have_count(22)
    expect_accessible_in_both_themes(page)

    button(page, "Export CSV").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="By session").click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert "'=1+1" in [row["session_name"] for row in rows]

    page.get_by_role("region", name="By model").get_by_role("button", name="gpt-5").click()
    expect(calls).to_have_count(19)
    page.get_by_role("radio", name="Cache hit rate").click()
    page.get_by_role("toolbar", name="Days").get_by_role("button", name="90.9%").last.click()
    expect(headline).to_contain_text("$0.90")

    page.get_by_role("link", name="Compare with a gateway").click()
    lines = [f"{days[1]:%Y-%m-%d};openai/gpt-5;40.000;1,80", f"{days[0]:%Y-%m-%d};千问;0;0,45"]
    saved = "\r\n".join(["日期;模型;输出;花费", *lines]).encode("gbk")
    page.locator("input[type=file]").set_input_files({"name": "账单.csv", "mimeType": "text/csv", "buffer": saved})
    answer = page.get_by_role("group", name="Your answer")
    answer.get_by_label("Encoding").select_option("gbk")
    answer.get_by_label("Decimal mark").select_option("comma")
    page.get_by_label("Our name for 千问").select_option("通义")
    page.get_by_text("How the file is read").click()
    page.get_by_label("Column 4: 花费").select_option("cost")
    expect(page.get_by_role("row", name="通义")).to_contain_text("+$0.15$0.45 \u2212 $0.30")
    expect(page.get_by_role("row", name=f"{days[1]:%Y-%m-%d} gpt-5")).to_contain_text("Agrees")
    expect_accessible_in_both_themes(page)

    go_to(theirs := page_of(developer), "Usage")
    expect(theirs.locator("dl")).to_contain_text("Cost≈ $0.30")
    expect(theirs.get_by_role("link", name="Compare with a gateway")).to_have_count(0)
