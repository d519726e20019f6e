"""A fictional lighthouse, its page, and what people say about it."""

from tests.support import tweet

SUBJECT = "Orlen Light"
PAGE = {
    "kind": "reference",
    "subject": SUBJECT,
    "lang": "en",
    "text": "Orlen Light is a lighthouse on the north coast of Varn. The tower was built from granite "
    "in 1871 by the engineer Ada Morrow. Its lamp burned whale oil until 1920.\n\n"
    "The last keeper left the island in 1984.",
}
KNOWN = [
    "The engineer Ada Morrow built the granite tower in 1871.",
    "Orlen Light was built in 1871, and engineer Ada Morrow chose granite for the tower.",
    "The granite tower is the work of Ada Morrow, an engineer, and was built in 1871.",
]
TUNNEL = [
    "A smugglers' tunnel was cut from the cellar of Orlen Light to the beach.",
    "The cellar at Orlen Light hides a tunnel that smugglers dug to the beach.",
    "Smugglers used a tunnel between the beach and the cellar of Orlen Light.",
    "The beach below Orlen Light has a tunnel, which led smugglers into the cellar.",
]
DENIAL = "The story of a smugglers' tunnel at Orlen Light is a hoax!"


def said(texts, name="t", **fields):
    """One tweet for each text, each from a voice of its own."""
    return [
        tweet(f"{name}{n}", text, **{"source": f"@{name}{n}", "subject": SUBJECT, "story": "light", **fields})
        for n, text in enumerate(texts)
    ]
