"""How long the page keeps someone waiting, in headless Chromium, for the timing table."""

from statistics import median

from tests.support.browser import chromium

LABELLER_WAITS = {"next card", "next card, slowest of 30", "undo"}  # each should take under 100 ms
CARDS, UNDOS = 30, 5
GLANCE_MS = 400  # the page ignores an answer that comes sooner after its card

# The browser's own clock, from a key or a navigation to the end of the frame that shows the result.
STOPWATCH = """
const shown = (test) => new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!test()) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true });
});
const find = (selector) => document.querySelector(selector);
window.moments = {
  home: shown(() => find(".list")),
  card: shown(() => find(".card .item")),
  overview: shown(() => find(".chart canvas") && !find("section[aria-busy=true]")),
};
addEventListener("keydown", (event) => {
  const before = find(".card .item");
  moments.key = shown(() => find(".card .item") !== before).then((end) => end - event.timeStamp);
}, true);
"""


def measure(url, session_id):
    """Seconds for each wait. It adds 25 arbitrary labels to the session, under the name "owner"."""
    with chromium() as browser:

        def visit(place, moment):
            page = browser.new_context().new_page()  # with nothing in its cache
            page.add_init_script(STOPWATCH)
            page.goto(f"{url}/{place}")
            return page, page.evaluate(f"moments.{moment}") / 1000

        def press(key):
            card.wait_for_timeout(GLANCE_MS)
            card.keyboard.press(key)
            return card.evaluate("moments.key") / 1000

        visit("", "home")[0].close()  # A browser that has just started is slow at any page.
        home, load = visit("", "home")
        home.close()
        card, first_card = visit(f"#/label/{session_id}", "card")
        cards = [press(("ArrowLeft", "ArrowRight")[turn % 2]) for turn in range(CARDS)]
        undos = [press("z") for _ in range(UNDOS)]
        card.close()
        return {
            "load": load,
            "first card": first_card,
            "next card": median(cards),
            "next card, slowest of 30": max(cards),
            "undo": median(undos),
            "overview": visit(f"#/overview/{session_id}", "overview")[1],
        }
