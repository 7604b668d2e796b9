"""What a person does on the page."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

GLANCE_MS = 330  # a little more than the page asks for
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def look(page):
    """Wait for an item, take the time to see it, and give its id."""
    expect(page.locator(".card .item")).to_be_visible()
    page.wait_for_timeout(GLANCE_MS)
    return page.locator(".card").get_attribute("data-item")


def press(page, key):
    """Answer the card with a key, and give the id of the item that it showed."""
    item = look(page)
    page.keyboard.press(key)
    expect(page.locator(".card")).not_to_have_attribute("data-item", item)
    return item


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def panel(page, title):
    return page.get_by_role("region", name=title, exact=True)


def drop(page, name, text):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    expect(page.locator(".drop")).to_be_visible()
    page.evaluate(script, [name, text])


def session_of(page, client):
    expect(page).to_have_url(re.compile("#/(label|overview)/"))
    return client.session(page.url.rsplit("/", 1)[1])


def answers(session):
    return [(label.item_id, label.label) for label in session.labels()]


def settle(page):
    """Wait until every panel of the overview has loaded."""
    expect(panel(page, "Exports")).to_be_visible()
    expect(page.locator("section[aria-busy=true]")).to_have_count(0)


def check_access(page):
    """All of axe's rules, in light and dark, and nothing wider than the window."""
    for scheme, rules in [("light", {}), ("dark", {"runOnly": ["color-contrast"]})]:
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page, options={"resultTypes": ["violations"], **rules})
        assert found.violations_count == 0, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
