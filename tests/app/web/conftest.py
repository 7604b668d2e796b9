"""Each test drives the real page against a real server, and fails on any error in the page's script."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, find_chromium
from tests.support.needs import needs

PATIENCE_MS = 30_000  # for a busy machine: nothing waits this long unless it fails


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop, which other tests may need.
def browser():
    needs(find_chromium(), "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as running:
        yield running


@pytest.fixture
def client(plain_server):
    with plain_server.client() as client:
        yield client


@pytest.fixture
def visit(browser, plain_server):
    """Opens an address in a browser of its own. `options` are those of a Playwright context."""
    contexts, faults = [], []

    def visit(place="", server=plain_server, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("console", lambda line: is_fault(line) and faults.append(line.text))
        own = (server.url, f"blob:{server.url}")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(f"{server.url}/{place}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def is_fault(line):
    """A breach of the content security policy is logged as an error. So is a refusal by the API."""
    return line.type == "error" and not line.text.startswith("Failed to load resource")


@pytest.fixture
def session(client, people_file):
    pool = client.upload(people_file, id_column="key", truth_column="truth")
    return client.create_session(pool.id, name="People")
