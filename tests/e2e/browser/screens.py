"""The workbench's screens, found as a person finds them: by role and by name."""

from playwright.sync_api import Locator, Page, expect

from tests.support.api import Client


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def fill(within: Page | Locator, fields: dict[str, str]) -> None:
    for label, value in fields.items():
        within.get_by_label(label, exact=True).fill(value)


def submit(page: Page, action: str, fields: dict[str, str] | None = None) -> Locator:
    """Fills in the open dialog, presses its button and returns the dialog."""
    dialog = page.get_by_role("dialog")
    fill(dialog, fields or {})
    button(dialog, action).click()
    return dialog


def log_in(page: Page, username: str, password: str) -> None:
    fill(page, {"Username": username, "Password": password})
    button(page, "Log in").click()


def logged_in(page: Page, person: Client) -> Page:
    """The same, without the form."""
    client = Client(person.url)
    client.log_in(person.username)
    cookies = client.http.cookies.items()
    page.context.add_cookies([{"name": name, "value": value, "url": person.url} for name, value in cookies])
    return page


def navigation(page: Page) -> Locator:
    return page.get_by_role("navigation", name="Main")


def go_to(page: Page, place: str) -> None:
    navigation(page).get_by_role("link", name=place, exact=True).click()


def go_to_setting(page: Page, place: str) -> None:
    navigation(page).get_by_role("button", name="Settings", expanded=False).click()
    go_to(page, place)


def row(page: Page, text: str) -> Locator:
    """The innermost list item that holds the text."""
    return page.get_by_role("main").get_by_role("listitem").filter(has_text=text).last


class SessionScreen:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.conversation = page.get_by_role("region", name="Conversation")
        self.review = page.get_by_role("region", name="Review", exact=True)
        self.status = self.review.locator("footer").get_by_role("status")
        self.box = self.conversation.get_by_label("Message", exact=True)
        self.replies = self.conversation.get_by_role("article", name="Agent")
        self.queued = self.conversation.get_by_role("list", name="Queued steers")

    def say(self, message: str) -> None:
        self.box.fill(message)
        self.box.press("Enter")
        expect(self.box).to_have_value("")

    def expect_finished(self) -> None:
        expect(self.conversation.get_by_text("Run finished")).to_be_visible()
        expect(button(self.conversation, "Send")).to_be_visible()

    def tool_call(self, text: str) -> Locator:
        return self.conversation.get_by_role("group").filter(has_text=text)

    def hunk(self, text: str) -> Locator:
        return self.review.get_by_role("article").filter(has_text=text)

    def commit(self, message: str) -> Locator:
        button(self.review, "Commit…").click()
        return submit(self.page, "Commit", {"Commit message": message})
