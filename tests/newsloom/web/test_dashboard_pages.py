"""The pages of stories, actors, the graph and health, in a real Chromium."""

import re
import time

from playwright.sync_api import expect

from newsloom.webhooks.config import Webhook
from newsloom.webhooks.delivery import AlertSender
from tests.receiver import SECRET, Receiver
from tests.support import EmbeddedService
from tests.web import HOSTILE, PHONE, button, raise_alerts, read, serving, tab, visit


def test_a_story_shows_its_current_toll_and_how_it_changed(service, page):
    main = visit(page, f"story?id={service.documents['a04']['story']}")
    dead = main.locator(".facts > li").first
    expect(dead.locator("strong")).to_have_text("31")
    expect(dead.locator("figure")).to_have_attribute("aria-label", "Dead: at least 3, then 12, then 31")
    expect(dead.locator("circle")).to_have_count(3)
    dead.get_by_text("2 changes").click()
    expect(dead.locator("mark").last).to_have_text("At least 3")


def test_a_story_shows_both_sides_of_a_dispute_and_what_settled_it(service, page):
    main = visit(page, f"story?id={service.documents['a11']['story']}")
    quotes = main.locator(".disputes blockquote")
    expect(quotes).to_contain_text(["The attackers claimed", "Nandakumar denied", "the hospital admitted"])
    expect(quotes.first).to_contain_text("Meridian Wire")


def test_a_story_opens_with_its_facts_its_disputes_and_its_developments_in_time(service, page):
    story = service.documents["a04"]["story"]
    main = visit(page, f"story?id={story}")
    expect(main.locator("h2").first).to_have_text("Current facts")
    developments = sorted(service.client.developments(story=story), key=lambda each: each.at)
    assert len(developments) > 1
    expect(main.locator(".timeline h3")).to_have_text([each.title for each in developments])
    titles = visit(page, f"story?id={service.documents['a11']['story']}").locator("h2").all_inner_texts()
    assert [title for title in titles if title != "Current facts"][:2] == ["Disputes", "Developments in time"]


def test_an_actor_has_a_page_with_its_relations_their_evidence_and_its_coverage(service, page):
    actor = service.client.graph_entity("Helena Voss")
    opponent = actor.opponents[0]
    main = visit(page, "graph?a=helena-voss")
    main.get_by_role("link", name="Open its page").click()
    expect(main.locator("h1")).to_have_text("Helena Voss")
    relation = main.locator(".relations > li").first
    expect(relation.locator("blockquote")).to_contain_text(opponent.example.text)
    hostile = sum(week.negative for week in actor.history)
    expect(main.locator("figure")).to_have_attribute("aria-label", re.compile(f" {hostile} of hostility"))
    expect(main.locator("aside")).to_contain_text("Coverage by language")
    expect(main.locator("aside")).to_contain_text(service.stories[service.documents["a01"]["story"]]["title"])
    relation.locator("summary").press("Enter")
    expect(relation).to_contain_text(service.client.graph_edge(actor.id, opponent.id).examples[-1].text)
    relation.get_by_role("link", name=opponent.name, exact=True).click()
    expect(main.locator("h1")).to_have_text(opponent.name)


def test_the_slider_shows_the_graph_of_an_earlier_day_and_the_address_keeps_it(service, page):
    now = service.client.graph_core()
    then = service.client.graph_core(on=now.first_day)
    assert len(then.edges) < len(now.edges)
    main = visit(page, "graph")
    expect(main.locator(".edge")).to_have_count(len(now.edges))
    slider = main.get_by_role("slider")
    slider.press("Home")
    expect(main.locator(".edge")).to_have_count(len(then.edges))
    expect(slider).to_be_focused()
    expect(page).to_have_url(re.compile(f"on={now.first_day}"))
    page.reload()
    expect(slider).to_have_value("0")
    main.get_by_text("What has changed since").click()
    new = service.client.graph_changes(now.first_day).appeared[0]
    expect(main.locator("aside details").first).to_contain_text(" and ".join(new.names))
    slider.press("End")
    expect(main.locator(".edge")).to_have_count(len(now.edges))


def test_the_graph_is_searched_and_read_as_a_table_by_keyboard_alone(service, page):
    main = visit(page, "graph")
    main.locator(".node[aria-label='Helena Voss']").press("Space")
    expect(button(main, "Close")).to_be_focused()
    search = main.get_by_label("Find an actor")
    search.press_sequentially("rey")
    expect(main.locator("datalist option[value='Tomas Reyes']")).to_be_attached()
    search.press_sequentially("es")
    search.press("Enter")
    expect(page).to_have_url(re.compile("around=reyes"))
    expect(main).to_have_attribute("aria-busy", "false")
    main.get_by_label("Show as").press("ArrowDown")
    expect(main.locator("tbody tr")).to_have_count(len(service.client.graph_core(around="Reyes").edges))
    main.get_by_role("button", name=re.compile("sentences on Helena Voss and Tomas Reyes")).press("Enter")
    expect(main.locator("aside")).to_contain_text(service.client.graph_edge("Voss", "Reyes").examples[0].text)
    search.fill("Reyez")
    search.press("Enter")
    expect(main.locator(".empty")).to_contain_text("Reyez")


def test_scores_are_explained_where_they_are_shown_and_no_id_stands_for_a_title(service, page):
    story = service.documents["a04"]["story"]
    explanations = {
        f"story?id={story}": ["A larger dot marks", "follow on from one another", "the writer's own view"],
        "watch?id=flood": ["Net tone is", "Copies of an earlier"],
        "actor?name=helena-voss": ["wholly against"],
        "graph": ["A camp is", "wholly against"],
        "dipoles": ["How far apart the two camps stand", "Their balance is", "How much hostility"],
        "sources?compare=The+Lantern&compare=Meridian+Wire": ["the true mean", "p is how often"],
        "source?name=The+Lantern": ["loaded or one-sided", "Half of its articles"],
        "findings": ["A finding is"],
        "health": ["not yet analysed", "from reaching the stage"],
    }
    for place, sentences in explanations.items():
        text = visit(page, place).inner_text()
        assert [sentence for sentence in sentences if sentence not in text] == [], place
        assert not re.findall(rf"(?i)dipole|fellowship|\bentit|\bedge|helena-voss|{story}", text), place


def test_a_click_on_an_edge_shows_its_sentences(page, client):
    main = visit(page, "graph")
    colour = "name => document.querySelector(`.node[aria-label='${name}'] circle`).style.fill"
    main.locator(".edge.for", has_text="Reyes").locator(".reach").first.click(force=True)
    edge = read(client, "graph/edge", a="Reyes", b="Haddad")
    expect(main.locator("aside")).to_contain_text(edge["examples"][0]["text"])
    expect(page).to_have_url(re.compile(r"a=amira-haddad&b=tomas-reyes"))
    reyes, haddad, voss = (page.evaluate(colour, n) for n in ("Tomas Reyes", "Amira Haddad", "Helena Voss"))
    assert reyes == haddad != voss


def test_a_refused_message_is_sent_again_from_the_health_page(browser):
    service = EmbeddedService()
    raise_alerts(service.engine, [1], title=HOSTILE)
    with Receiver() as receiver, serving(service) as client, tab(browser, client) as page:
        sender, receiver.status = (
            AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET)),
            400,
        )
        for _ in range(3):
            sender.step(time.time())
        main = visit(page, "health")
        expect(main).to_contain_text(HOSTILE)
        button(main, "Send again").click()
        expect(page.get_by_text("1 message queued")).to_be_visible()
        receiver.status = 200
        sender.step(time.time())
        assert receiver.ids == ["n1"]
        expect(main).not_to_contain_text("Failed deliveries")


def test_a_phone_shows_all_of_a_source_s_figures(browser, client):
    with tab(browser, client, **PHONE) as page:
        table = visit(page, "source?name=The+Lantern").locator(".scroller")
        assert table.evaluate("each => each.scrollWidth <= each.clientWidth")


def test_a_story_names_its_actors_without_their_titles(page, service):
    chips = visit(page, f"story?id={service.documents['a01']['story']}").locator("p.chips").first
    expect(chips.get_by_role("link", name="Amira Haddad", exact=True)).to_be_visible()
