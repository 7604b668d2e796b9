"""No label for an unseen item, none lost and none doubled."""

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.app.web.steps import GLANCE_MS, PHONE, answers, button, look, press


@pytest.fixture
def page(visit, session):
    return visit(f"#/label/{session.id}")


def tally(page, count):
    expect(page.locator(".tally")).to_have_text(f"{count} label{'s' * (count != 1)} by you")


def test_keys_for_both_classes_for_skip_and_for_undo(page, session):
    first, second, skipped = [press(page, key) for key in ("ArrowLeft", "ArrowRight", "s")]
    assert answers(session) == [(first, -1), (second, 1)]
    press(page, "z")
    assert press(page, "ArrowRight") == skipped
    page.reload()  # Undo reaches back past it.
    press(page, "z")
    press(page, "z")
    expect(page.get_by_text("Took back yes")).to_be_visible()
    assert press(page, "ArrowLeft") == second
    assert answers(session) == [(first, -1), (second, -1)]
    tally(page, 2)


@pytest.mark.parametrize("key", ["ArrowRight", "Enter"])
def test_a_held_key_labels_one_item(page, session, key):
    item = look(page)
    button(page, "yes").focus()
    for _ in range(3):  # Each is a repeat but the first, and so slow that only this can tell.
        page.keyboard.down(key)
        tally(page, 1)
        look(page)
    assert answers(session) == [(item, 1)]


def test_a_double_click_labels_one_item_even_when_it_is_slow(page, session):
    item = look(page)
    button(page, "no").click()
    tally(page, 1)
    look(page)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    second = press(page, "ArrowRight")
    assert answers(session) == [(item, -1), (second, 1)]


def test_a_tap_just_after_a_card_appears_is_ignored(visit, session):
    page = visit(f"#/label/{session.id}", **PHONE)
    item = look(page)
    page.evaluate("""new MutationObserver(() => document.querySelector(".answers .negative").click())
        .observe(document.querySelector(".card"), { attributes: true })""")
    button(page, "yes").tap()
    tally(page, 1)
    look(page)
    assert answers(session) == [(item, 1)]


def test_an_answer_waits_out_a_lost_connection(page, session):
    item = look(page)
    page.context.set_offline(True)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("The server cannot be reached. Trying again…")).to_be_visible()
    expect(page.get_by_text("Your answer is kept in this browser")).to_be_visible()
    page.wait_for_timeout(GLANCE_MS)
    page.keyboard.press("ArrowLeft")
    assert answers(session) == []
    page.context.set_offline(False)
    tally(page, 1)
    expect(page.get_by_text("cannot be reached")).to_have_count(0)
    assert answers(session) == [(item, 1)]


@pytest.mark.parametrize("lost", ["request", "reply", "server"])
def test_an_answer_counts_once_after_a_reload(page, session, lost):
    def lose(route):
        if lost == "reply":
            route.fetch()
        route.fulfill(status=500) if lost == "server" else route.abort()

    item = look(page)
    page.route("**/labels", lose)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Your answer is kept in this browser")).to_be_visible()
    assert len(answers(session)) == (lost == "reply")
    address = page.url
    page.goto("about:blank")
    page.unroute_all(behavior="ignoreErrors")
    page.goto(address)
    expect(page.get_by_text("Saved as yes")).to_be_visible()
    tally(page, 1)
    assert answers(session) == [(item, 1)]
    assert look(page) != item


def test_a_card_that_was_answered_in_another_tab_says_so(page, session):
    item = look(page)
    session.label(session.query("owner").query.id, -1)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Not saved: that item was answered")).to_be_visible()
    tally(page, 1)
    assert answers(session) == [(item, -1)]


def test_the_end_of_the_budget_and_the_way_on(visit, session):
    session.change(budget=1)
    page = visit(f"#/label/{session.id}")
    press(page, "ArrowLeft")
    expect(page.get_by_text("as many labels as its budget allows")).to_be_visible()
    page.get_by_role("link", name="See the overview").click()
    button(page, "Settings").click()
    page.get_by_label("Most labels to ask for").fill("5")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Label more").click()
    press(page, "ArrowRight")
    tally(page, 2)


def test_search_finds_a_first_positive(visit, client, upload):
    notes = [f"routine note number {row} about nothing much" for row in range(80)]
    notes[57] = "the boiler is leaking gas"
    session = client.create_session(upload(pl.DataFrame({"note": notes})).id, classes=["fine", "urgent"])
    page = visit(f"#/label/{session.id}")
    expect(button(page, "Search")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("zebras\n")  # Its z and s are letters here, and neither undo nor skip.
    expect(page.get_by_text("No item has all those words")).to_be_visible()
    page.get_by_label("Words that it would contain").fill("GAS boiler")
    page.keyboard.press("Enter")
    button(page.get_by_role("dialog"), "urgent").click()
    expect(page.get_by_role("dialog")).to_contain_text("Saved as urgent")
    button(page, "More like this").click()
    expect(page.get_by_text("The 20 items most like item 57")).to_be_visible()
    page.keyboard.press("Escape")
    item = press(page, "ArrowLeft")
    assert answers(session) == [("57", 1), (item, -1)]
    assert [(each.name, each.skips) for each in session.annotators()] == [("owner", 0)]


def test_a_very_wide_row_is_folded_but_all_there(visit, client, upload):
    wide = pl.DataFrame({f"c{place}": [place + 0.5, place + 1.5, place + 0.75] for place in range(150)})
    page = visit(f"#/label/{client.create_session(upload(wide).id).id}")
    expect(page.locator(".card dt")).to_have_count(120)
    page.get_by_text("Other columns").click()
    expect(page.locator(".card dt")).to_have_count(150)
