"""Every view at a phone's width, by keyboard and in both themes, as Chromium and axe-core find it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import EmbeddedService
from tests.web import PHONE, TOKEN, button, serving, tab, visit

ROOT = Path(__file__).parents[3]
AXE = ROOT / "node_modules/axe-core/axe.min.js"  # `make lint` installs it
VIEWS = re.findall(r"default as (\w+)", (ROOT / "newsloom/web/static/views/index.js").read_text())
# A theme changes only colours, so the second needs only the rules on colour.
SERIOUS_FINDINGS = """async () => {
  const found = [];
  for (const [theme, runOnly] of [["light"], ["dark", ["color-contrast", "link-in-text-block"]]]) {
    document.documentElement.dataset.theme = theme;
    for (const animation of document.getAnimations()) animation.finish();
    const { violations } = await axe.run({ preload: false, resultTypes: ["violations"], runOnly });
    for (const { id, impact, nodes } of violations)
      if (["serious", "critical"].includes(impact))
        found.push(`${theme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  }
  return found;
}"""
# The graph's lines are left out, since its list and its table offer the same choices.
FOR_POINTERS_ONLY = """() => [...document.querySelectorAll("main *")]
  .filter((each) => getComputedStyle(each).cursor === "pointer" || each.onclick)
  .filter((each) => !each.closest("a[href], button, summary, label, input, [tabindex='0'], .edge"))
  .map((each) => each.outerHTML)"""


def faults(page):
    """What is wrong with the page as it stands."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate(SERIOUS_FINDINGS) + page.evaluate(FOR_POINTERS_ONLY)
    if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
        found.append("wider than the screen")
    return found + re.findall(r"undefined|NaN|\[object|null", page.locator("main").inner_text())


@pytest.fixture(scope="module")
def places(service):
    """An address in each view, with some of what it must show."""
    story = service.stories[service.documents["a04"]["story"]]
    return {
        "front": ["Kessock"],
        "start": [],
        "alerts": ["Kessock", "style, not truth"],
        "watch?id=flood": ["Summary", "Kessock"],
        "mentions?watch=flood": ["Kessock"],
        "stories": [story["title"]],
        f"story?id={story['id']}": [
            story["summary"][0]["text"],
            *("What changed", "Weakest link", "Tweet sentiment", "Deep findings", "not truth"),
        ],
        "coverage": ["Load a source list"],
        "findings": ["peat"],
        "article?source=Meridian+Wire&id=a04": ["At least 3 people died"],
        "search?q=comet": ["Oyelaran"],
        "connect?a=a01&b=a28&min_length=3": ["weakest link"],
        "developments?hours=all": ["Kessock", "Only one source so far"],
        f"development?id={service.client.developments()[0].id}": ["Reports", "independent sources"],
        "briefing?hours=720": ["Top stories"],
        "sources?compare=The+Lantern&compare=Meridian+Wire": ["not truth", "Yes, by more than chance"],
        "source?name=The+Lantern": ["95% interval", "not truth"],
        "graph?a=helena-voss": ["Opponents"],
        "graph?as=table&a=helena-voss&b=tomas-reyes": ["Sentences by week"],
        "actor?name=helena-voss": ["Opponents"],
        "dipoles": ["automation plan"],
        "corrections": [],
        "health": ["Records waiting", "Building the graph"],
        "story?id=nothing": ["There is no story"],
        "nowhere": ["no such page"],
    }


def test_every_view_is_accessible_on_a_phone(browser, client, places):
    assert set(VIEWS) <= {place.partition("?")[0] for place in places}
    found = []
    with tab(browser, client, **PHONE) as page:
        for place, texts in places.items():
            main = visit(page, place)
            for text in texts:
                expect(main).to_contain_text(text)
            found += [f"{place}: {fault}" for fault in faults(page)]
    assert not found, "\n".join(found)


def test_a_wide_screen_a_dialog_and_signing_in_are_accessible(service, browser, page):
    main = visit(page, "actor?name=helena-voss")
    assert faults(page) == []
    button(main, "Watch").press("Enter")
    expect(page.locator("dialog")).to_be_visible()
    assert faults(page) == []
    page.keyboard.press("Escape")
    expect(button(main, "Watch")).to_be_focused()
    with serving(service, http_token=TOKEN) as client, tab(browser, client, **PHONE) as locked:
        expect(visit(locked, "stories")).to_contain_text("Sign in")
        assert faults(locked) == []


def test_an_empty_service_says_what_to_do(browser):
    with serving(EmbeddedService()) as client, tab(browser, client, **PHONE) as page:
        for place in "alerts stories developments briefing sources graph dipoles search findings".split():
            expect(visit(page, place).locator(".empty").first).to_be_visible()
