import pytest
from playwright.sync_api import expect

from tests.e2e.browser.axe import expect_accessible_in_both_themes
from tests.e2e.browser.screens import button
from tests.support.model import Gate, vector_of, whole

pytestmark = pytest.mark.lengthy

FILES = {
    "shop/cart.py": "LIMIT = 3\n\n\nclass Cart:\n    def total(self):\n        return 1\n",
    "shop/till.py": "# The total.\ndef login(cart):\n    return cart.total()\n",
}


def test_each_mode_and_the_outline_lead_to_a_line(page, visit, make_session, owner, model):
    def search(mode, q):
        page.get_by_role("button", name="Search for").click()
        page.get_by_role("menuitemradio", name=mode).click()
        page.get_by_role("searchbox", name="Search files").fill(q)

    session, gate = make_session(FILES), Gate()
    visit(f"/sessions/{session.id}?tab=files")
    found, active = (
        page.get_by_role("region", name="Search results").get_by_role("link"),
        page.locator(".cm-activeLine"),
    )
    search("Regular expression", "total(")
    expect(page.get_by_role("alert")).to_contain_text("not an RE2 regular expression")
    search("References", "total")
    expect(found).to_have_text(["3return cart.total()"])
    search("Definitions", "total")
    expect(found).to_have_text(["5def total(self):Cart"])
    found.click()
    expect(active).to_have_text("    def total(self):")

    button(page, "Outline").click()
    expect(page.get_by_role("menuitem")).to_have_text(["LIMIT1", "Cart4", "total5"])
    page.get_by_role("menuitem", name="Cart").click()
    expect(active).to_have_text("class Cart:")
    expect(page.get_by_role("textbox", name="shop/cart.py")).to_be_focused()

    search("Best matches", "the login of a cart")
    expect(page.get_by_text("Ranked by keywords.")).to_be_visible()
    expect(found.locator("mark").first).to_be_visible()

    search("Text", "")
    owner.add_model(model, api="openai-embeddings")
    model.vector_of = lambda text: vector_of(text.replace("signin", "login"), 512)
    model.embeddings.append(whole({"data": [{"embedding": model.vector_of(t)} for t in FILES.values()]}).held_by(gate))
    search("Best matches", "signin")
    expect(page.get_by_text("Embedding: 0 of 2 files.")).to_be_visible()
    expect_accessible_in_both_themes(page)
    gate.open()
    expect(found).to_have_text(["1# The total."])
    expect(page.get_by_role("progressbar", name="Search index")).to_be_hidden()
