"""Every view passes axe and fits a phone, with names that would do harm if they were taken for HTML."""

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import Error, expect

from tests.app.web.steps import PHONE, button, check_access, drop, look, panel, settle
from tests.support.tables import people


def hostile(name):
    quote = "" if name == "file" else '"'  # A browser sends that of a file's name as %22.
    return f"{quote}'><img src=x onerror=alert('{name}')>${{1}}" + "W" * 50


def check(page, *names):
    for name in names:
        expect(page.get_by_text(hostile(name)).filter(visible=True).first).to_be_visible()
    assert page.locator("img[src=x]").count() == 0
    check_access(page)


def test_hostile_names_stay_text_on_a_phone(visit, client):
    rows = people().with_columns(job=pl.col("job").replace({"nurse": hostile("cell")}))
    rows = rows.rename({"job": hostile("column"), "age": "__proto__", "hours": "constructor"})
    page = visit(**PHONE)
    drop(page, hostile("file"), rows.write_csv())
    page.get_by_label("Negative").fill(hostile("no"))
    page.get_by_label("Positive").fill(hostile("yes"))
    check(page, "file", "column")
    button(page, "Start labelling").tap()
    look(page)
    check(page, "file", "column", "no", "yes")
    expect(page.locator(".card")).to_contain_text("__proto__")

    button(page, "Search").tap()
    expect(page.get_by_label("Words that it would contain")).to_be_focused()
    page.keyboard.type("onerror\n")
    check(page, "cell")
    button(page, "Close").tap()

    session = client.session(page.url.rsplit("/", 1)[1])
    session.run(lambda query: query.data["income"] > 50, limit=40, annotator=hostile("annotator"))
    session.invite(hostile("colleague"))
    session.begin_audit(size=20, name=hostile("audit"), expert=hostile("expert"))
    page.get_by_role("link", name="Overview").tap()
    settle(page)
    check(page, "file", "annotator", "colleague", "expert", "yes", "column")
    page.get_by_role("link", name="Halfwise").tap()
    check(page, "file")


def test_a_wide_window_with_empty_and_failed_panels(visit, session):
    page = visit()
    page.route("**/annotators", lambda route: route.fulfill(status=500))
    page.get_by_role("link", name="People").first.click()
    settle(page)
    expect(panel(page, "History")).to_contain_text("No labels yet.")
    expect(panel(page, "Annotators").get_by_role("alert")).to_contain_text("error 500")
    check_access(page)
    page.unroute_all()
    button(page, "Try again").click()
    expect(panel(page, "Annotators")).to_contain_text("Nobody has labelled yet.")
    button(page, "Delete").click()
    check_access(page)
    page.keyboard.press("Escape")
    expect(button(page, "Delete")).to_be_focused()


def test_the_buttons_are_equal_and_stay_put_for_any_shape_of_item(visit, client, upload):
    numbers = np.random.default_rng(0).random((30, 60)).round(2)
    frames = [
        pl.DataFrame({"text": [f"a short note, number {row}" for row in range(30)]}),
        pl.DataFrame({"text": [f"Study {row}. " + "We measured many things. " * 200 for row in range(30)]}),
        pl.DataFrame(numbers, [f"measure_{place}" for place in range(60)], orient="row"),
    ]
    page, places, scrolls = visit(viewport={"width": 1280, "height": 800}), [], []
    for frame in frames:
        page.evaluate(f"location.hash = '#/label/{client.create_session(upload(frame).id).id}'")
        expect(page.locator(".card")).to_contain_text(["note", "Study", "measure_59"][len(places)])
        places.append([each.bounding_box() for each in page.locator(".answers button").all()])
        scrolls.append(page.locator(".card").evaluate("card => card.scrollHeight > card.clientHeight"))
    left, right = places[0]
    assert places == [[left, right]] * 3
    assert left | {"x": right["x"]} == right
    assert scrolls == [False, True, False]
    check_access(page)


def test_a_session_on_a_stream_can_be_shown_too(visit, client):
    noise = {"model": "massart", "eta": 0.1}
    session = client.create_session(source={"dimension": 5}, learner={"kind": "ogd", "noise": noise})
    session.simulate(60, noise)
    page = visit(f"#/overview/{session.id}")
    settle(page)
    expect(page.get_by_role("img", name="boundary after 60 labels")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("link", name="Label more").click()
    expect(page.locator(".card dt")).to_have_count(5)


def test_the_browser_refuses_to_parse_a_string_as_html(browser, plain_server):
    with browser.new_page() as page:
        page.goto(plain_server.url)
        with pytest.raises(Error, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>bold</b>'")
