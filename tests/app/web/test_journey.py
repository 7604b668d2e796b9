"""From a file to the exports, as someone who writes no code."""

import polars as pl
import pytest
from playwright.sync_api import expect

import halfwise
from halfwise.core.errors import NotFound
from tests.app.web.steps import answers, button, check_access, drop, look, panel, press, session_of, settle
from tests.support.server import Server
from tests.support.tables import people


def name_classes(page, negative, positive):
    expect(page.get_by_label("Negative")).to_be_focused()
    page.keyboard.type(negative)
    page.keyboard.press("Tab")
    page.keyboard.type(positive)


def test_three_actions_to_the_first_label(visit, client):
    page = visit()
    drop(page, "staff.csv", people().write_csv())
    name_classes(page, "stays", "leaves")
    expect(page.get_by_text("The column “truth” looks like the answer itself.")).to_be_visible()
    expect(page.get_by_label("Role of job")).to_have_value("category")
    expect(page.get_by_role("row", name="job")).to_contain_text("nurse")
    page.keyboard.press("Enter")
    item = press(page, "ArrowRight")

    session = session_of(page, client)
    assert answers(session) == [(item, 1)]
    assert (session.status().name, session.status().classes) == ("staff", ("stays", "leaves"))
    expect(page.locator(".card")).to_contain_text("income")
    assert "truth" not in page.locator(".card").text_content()


def test_roles_can_be_changed_and_a_column_of_the_class_names_is_left_out(visit, client):
    rows = people().with_columns(v1=pl.col("truth").replace({"yes": "Spam", "no": "ham"}))
    page = visit()
    drop(page, "roles.csv", rows.write_csv())
    name_classes(page, "ham", "spam")
    expect(page.get_by_text("The column “v1” looks like the answer itself.")).to_be_visible()
    page.get_by_label("Role of key").select_option("Id for exports")
    page.get_by_label("Role of job").select_option("Number")
    button(page, "Start labelling").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot have the role number")
    page.get_by_label("Role of job").select_option("Left out")
    button(page, "Start labelling").click()

    assert look(page).startswith("p0")
    pool = client.pool(session_of(page, client).status().pool_id)
    assert [column.name for column in pool.columns if column.is_feature] == ["age", "income", "hours"]
    assert [each.id for each in client.pools() if each.name == "roles.csv"] == [pool.id]
    page.get_by_text("Other columns").click()
    expect(page.locator(".card dt")).to_have_text(["age", "income", "hours", "key", "job"])


def test_a_session_can_start_from_the_labels_in_its_file(visit, client):
    rows = people().with_columns(truth=pl.when(pl.int_range(pl.len()) < 30).then("truth"))
    page = visit()
    drop(page, "begun.csv", rows.write_csv())
    page.get_by_label("What to do with it").select_option("Start from its labels")
    button(page, "Start labelling").click()
    status = session_of(page, client).status()
    assert (status.labels_imported, status.classes) == (30, ("no", "yes"))


def test_a_file_that_cannot_be_used_is_explained(visit):
    page = visit()
    drop(page, "one.csv", "size\n1\n1\n")
    expect(page.get_by_role("alert")).to_contain_text("at least two rows")
    expect(page.get_by_text("Drop a file here")).to_be_visible()


def test_progress_shows_while_a_pool_is_prepared(visit, session):
    """The replies are those of a slow pool, until the real ones are let through."""
    page = visit()
    slow = {"status": "preparing", "progress": 0.4, "stage": "Embedding the text"}
    page.route("**/pools/*", lambda route: route.fulfill(json=route.fetch().json() | slow))
    page.route("**/query?*", lambda route: route.fulfill(json={"reason": "preparing", "retry_after": 0.1}))
    page.evaluate(f"location.hash = '#/label/{session.id}'")
    expect(page.get_by_role("progressbar", name="Embedding the text… 40%")).to_be_visible()
    page.unroute_all(behavior="wait")
    look(page)


def test_the_demo_by_hand_and_by_a_simulated_oracle(visit, client):
    page = visit()
    button(page, "Label the demo").click()
    press(page, "ArrowLeft")
    expect(page.get_by_role("img", name="The item as a picture")).to_be_visible()
    expect(page.locator(".answers button")).to_contain_text(["even", "odd"])

    page.get_by_role("link", name="Halfwise").click()
    button(page, "Watch a simulation").click()
    expect(panel(page, "Progress")).to_contain_text("by the simulation's truth")
    button(page, "Pause").click()
    expect(button(page, "Simulate 300 labels")).to_be_visible()
    labels = session_of(page, client).labels()
    assert {label.annotator for label in labels} == {"simulated oracle"}
    expect(page.locator(".total strong")).to_have_text(str(len(labels)))
    expect(page.get_by_role("img", name=f"boundary after {len(labels)} labels")).to_be_visible()


def test_the_overview_finds_and_mends_a_wrong_label(visit, session, truth):
    session.run(truth, limit=60, annotator="careful")
    frame = people()
    plainest = frame["key"][(frame["age"] / 14 + frame["income"] / 12).arg_max()]
    wrong = session.label_item(plainest, "no", annotator="hasty").id
    page = visit(f"#/overview/{session.id}")
    expect(page.locator(".total strong")).to_have_text("61")
    while not session.progress().complete:
        pass  # Each call waits a moment.
    expect(page.locator(".advice")).to_contain_text(session.status().advice.why)
    expect(panel(page, "Progress").locator("canvas")).to_be_visible()
    rate = next(each.error_rate for each in session.annotators() if each.name == "careful")
    expect(panel(page, "Annotators").locator(".rate strong").first).to_have_text(f"{rate:.0%}")

    suspect = panel(page, "Suspect labels").get_by_role("listitem").filter(has_text="hasty")
    button(suspect, "Change to yes").dblclick()
    expect(panel(page, "History")).to_contain_text("confirmed")
    assert [(label.id, label.label) for label in session.labels() if label.trusted] == [(wrong, 1)]

    button(page, "Exclude careful").click()
    expect(panel(page, "Annotators")).to_contain_text("Excluded from the model")
    button(panel(page, "History"), "Take back").first.dblclick()
    expect(page.locator(".total strong")).to_have_text("60")
    button(panel(page, "History"), "Next").click()
    expect(panel(page, "History")).to_contain_text("6–10 of 60")
    assert wrong not in [label.id for label in session.labels()]


def test_an_audit_from_its_start_to_its_figures(visit, session, truth):
    session.run(truth, limit=40)
    page = visit(f"#/overview/{session.id}")
    button(page, "Start an audit").click()
    page.get_by_label("Rows to draw").fill("20")
    page.get_by_label("Who answers").select_option("expert")
    button(page, "Start").click()
    expect(page.get_by_role("progressbar", name="0 of 20 answers")).to_be_visible()
    while session.audits()[0].status == "running":
        session.run(truth, limit=10, annotator="owner")
    page.reload()
    accuracy = session.audits()[0].result.accuracy
    figure = page.locator(".figures > div", has_text="Accuracy")
    expect(figure).to_contain_text(f"{accuracy.low:.1%} to")
    expect(panel(page, "Audit")).to_contain_text("trusted labels")
    check_access(page)


def test_exports_and_deleting_and_restoring(visit, client, session, truth, tmp_path):
    session.run(truth, limit=30)
    page = visit(f"#/overview/{session.id}")

    def export(name):
        with page.expect_download() as started:
            button(page, name).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    assert pl.read_csv(export("Predictions: CSV")).height == 400
    assert pl.read_parquet(export("Labels: Parquet")).height == 30
    old = {"age": 69, "income": 80, "job": "pilot", "hours": 38}
    assert list(halfwise.load(export("Model: Download")).predict([old])) == ["yes"]
    assert "People" in export("Report: Download").read_text()
    backup, pool_id = export("Backup: Download"), session.status().pool_id

    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("Drop a file here")).to_be_visible()
    for gone in (session.status, lambda: client.pool(pool_id)):
        with pytest.raises(NotFound):
            gone()
    page.evaluate(f"location.hash = '#/overview/{session.id}'")
    page.get_by_role("link", name="All sessions").click()
    panel(page, "Sessions").locator("input[type=file]").set_input_files(backup)
    expect(page.locator(".total strong")).to_have_text("30")


def test_the_owner_signs_in_and_a_colleague_gets_only_the_card(visit, people_file, tmp_path):
    with Server(tmp_path, token="the-owners-token") as server, server.client() as client:
        session = client.create_session(client.upload(people_file).id, name="Guarded")
        owner = visit(server=server)
        for token, then in [("a guess", "not this server's token"), ("the-owners-token", "Guarded")]:
            owner.get_by_label("Token or link").fill(token)
            owner.keyboard.press("Enter")
            expect(owner.get_by_text(then)).to_be_visible()
        owner.get_by_text("Guarded").click()
        settle(owner)
        owner.get_by_label("Colleague's name").fill("second")
        owner.keyboard.press("Enter")
        link = owner.get_by_label("Link for second").input_value()

        guest = visit(link.removeprefix(f"{server.url}/"), server=server)
        press(guest, "ArrowLeft")
        assert "hwl_" not in guest.url
        guest.reload()
        expect(guest.get_by_text("1 label by you")).to_be_visible()
        expect(guest.get_by_role("link")).to_have_count(0)
        assert [label.annotator for label in session.labels()] == ["second"]

        button(owner, "Revoke the link of second").click()
        button(owner, "Revoke").click()
        expect(owner.get_by_label("Link for second")).to_have_count(0)
        look(guest)
        guest.keyboard.press("ArrowLeft")
        expect(guest.get_by_role("alert")).to_contain_text("revoked")
        check_access(guest)
        assert len(session.labels()) == 1
