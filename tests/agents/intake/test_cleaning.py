import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.core.identity import DocRef
from agents.core.inputs import GivenEntity, Post
from agents.intake.cleaning import clean
from stream.errors import Rejection
from tests.support import EmbeddedService, article

FIRST = "Mr. Quillan said the Skarrow bridge would close for repairs in June."
SECOND = "Mr. Quillan expects the work to cost the town four million crowns."
BODY = f"{FIRST}\n\n{SECOND}"
COOKIES = "We use cookies to improve your experience. By continuing to browse, you agree to our terms."
NEWSLETTER = "Want more local news? Sign up for our newsletter."


def post(text="", kind="article", source="Skarrow Beacon", **fields):
    return Post(kind=kind, ref=DocRef(source, "1"), time=0, text=text, **fields)


@pytest.mark.parametrize(
    "text",
    [
        f"CLOSE {BODY}",
        f"Get breaking news alerts. The news and stories that matter, delivered mornings.\n\n{BODY}",
        f"<p>{FIRST}</p>\n  <p>{SECOND}</p>".replace(" the ", " <b>the</b>\n   "),
        f"&lt;p&gt;{FIRST}&lt;/p&gt;&lt;p&gt;{SECOND}&lt;/p&gt;",
        f"{FIRST}<br><br>{SECOND}<script>if (a<b) track('<p>')</script><!-- <p>old</p> -->",
        f'<nav>Home</nav><div class="sidebar-left"><p>{FIRST}<p>{SECOND}</div><aside>Cats</aside>',
        f'<p>{FIRST}</p><div class="box related-posts"><div>Cat wins prize</div>Dog too</div><p>{SECOND}</p>',
        f"{COOKIES}\n\n{FIRST}\n\nADVERTISEMENT\n\n{SECOND} {NEWSLETTER}",
        f"{FIRST}\n\nMost read\nCat wins prize\nDog runs for mayor\n\n{SECOND}\n\nRELATED: Cat wins prize",
        f"{BODY}\n\nCopyright 2024 Skarrow Beacon. All rights reserved.\n\nFollow us on Twitter",
        f"Мы используем файлы cookie.\n{BODY}",
        f"\x1b[31m{FIRST}\x1b[0m\r\n\r\n{SECOND}\x00",
        *(separator.join([BODY] * 25) for separator in ("\n\n", " ", "")),
        f"{BODY}\n\n{BODY}",
        BODY.replace("Quillan said", "QuillanTomo Arne QuillanCat wins prize Dog runs for mayor MORE said"),
    ],
    ids=range(17),
)
def test_markup_boilerplate_and_repeats_go(text):
    assert clean(post(text)).text == BODY


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        f" {FIRST}  {SECOND}\n\n\n",
        "Boats sail when ice is < 5 cm and sight > 200 m. Write to <desk@news.example> or see ?a=1&copy=2.",
        "The regulator fined the site for its use of cookies. Readers who sign up for the newsletter sued.",
        "“We use cookies on our site,” the baker said. We use cookies as a base for the cake.",
        "Copyright law will change in 2025. Subscribers fell by a tenth.",
        "Sign up for the newsletter, the mayor told residents.",
        "Related charges were dropped.\nMore arrests followed",
        f"{FIRST}\n\nWe shall not be moved.\n\n{SECOND}\n\nWe shall not be moved.",
    ],
)
def test_news_is_left_as_it_is(text):
    assert clean(post(text, title="Bridge to close")) == post(text, title="Bridge to close")


def test_a_tweet_keeps_its_links_mentions_and_pleas():
    text = "Sign up for our newsletter @oda &amp;amp; #skarrow &lt;3 https://t.example/a?b=1&reg=2"
    assert clean(post(text, "tweet")).text == text.replace("&amp;amp;", "&").replace("&lt;", "<")


@pytest.mark.parametrize(
    ("suffix", "goes"),
    [
        (" - Skarrow Beacon", True),
        (" | The Skarrow Beacon | Local", True),
        (" — beacon.example", True),
        (" - Ombrey Courier", True),
        (" - and drivers are furious", False),
        (" — Drivers Are Furious", False),
        (" - Skarrow Beacon editor resigns", False),
    ],
)
def test_only_an_outlet_is_taken_off_a_title(suffix, goes):
    cleaned = clean(post(title="Bridge to close" + suffix, url="https://beacon.example/a"))
    assert cleaned.title == "Bridge to close" + ("" if goes else suffix)


def test_a_hover_card_leaves_the_whole_name():
    text = "Mayor Oda McVarn Oda Marit McVarnCat wins prize Dog runs for mayor MORE spoke."
    assert clean(post(text)).text == "Mayor Oda McVarn spoke."


def test_a_post_of_boilerplate_alone_is_rejected():
    with pytest.raises(Rejection, match="nothing is left"):
        clean(post(f"<p>{COOKIES}</p>"))


FILLERS = [
    "<p>",
    "</p>",
    "<b>",
    "</b>",
    " &amp; ",
    "\r\n",
    "  ",
    "e\u0301 ",
    "\x00",
    f"\n\n{COOKIES}\n\n",
    " met ",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(FILLERS), max_size=4), min_size=1, max_size=4))
def test_given_entities_keep_their_words(gaps):
    text, entities = "", []
    for number, gap in enumerate(gaps):
        text += "".join(gap) + " "
        name = f"Lusk &amp; Søn{number}"
        entities.append(GivenEntity(len(text), len(text) + len(name), f"Lusk & Søn{number}"))
        text += name
    cleaned = clean(post(text, entities=entities))
    assert [cleaned.text[e.start : e.end] for e in cleaned.entities] == [e.id for e in entities]


def test_composing_letters_keeps_the_entities_beside_them():
    cleaned = clean(post("か\u3099いこくの東京て\u3099", entities=[GivenEntity(6, 8, "tokyo")]))
    assert (cleaned.text, cleaned.entities) == ("がいこくの東京で", [GivenEntity(5, 7, "tokyo")])


def test_an_entity_in_boilerplate_goes_with_it():
    text = "Follow Oda on Twitter\n\nOda spoke."
    cleaned = clean(post(text, entities=[GivenEntity(7, 10, "gone"), GivenEntity(23, 26, "oda")]))
    assert (cleaned.text, cleaned.entities) == ("Oda spoke.", [GivenEntity(0, 3, "oda")])


def test_boilerplate_is_no_sentence_and_joins_no_stories():
    other = "A rare heron has nested in the marshes of Tolvey, the bird society announced."
    dressed = "<p>{}</p>" + f"<p>{COOKIES}</p><p>{NEWSLETTER}</p>" * 5
    documents = EmbeddedService(
        article("bridge", dressed.format(FIRST) * 25), article("heron", dressed.format(other), source="Other")
    ).documents
    assert [s["text"] for s in documents["bridge"]["sentences"]] == [FIRST]
    assert documents["bridge"]["story"] != documents["heron"]["story"]
