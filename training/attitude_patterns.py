"""Composes sentences for what the labelled sets seldom have: deeds, denials, questions and bystanders.

A language model wrote the patterns. H holds the attitude, T is its target, and B stands by.
"""

import random
import re
from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any

ACTS = {
    "negative": """accuse T of lying|attack T|blame T|blast T|condemn T|criticize T|denounce T|mock T
    |oppose T|rebuke T|slam T|sanction T|impose sanctions on T|impose tariffs on T|sue T
    |file a lawsuit against T|fire T|dismiss T|oust T|expel T|bomb T|invade T|launch airstrikes on T
    |fire missiles at T|shell T|arrest T|indict T|impeach T|ban T|blacklist T|boycott T|threaten T|fine T
    |suspend aid to T|recall its ambassador from T|sever ties with T|call T a liar|call on T to resign
    |vote against T|lash out at T|rip T|retaliate against T|withdraw support from T|refuse to back T
    |charge T with fraud|subpoena T|kill T|sack T|reject a plea from T|protest against T
    |campaign against T|brand T a threat|turn on T|censure T|raid T|seize a ship from T""",
    "positive": """praise T|back T|endorse T|defend T|thank T|support T|applaud T|congratulate T|hail T
    |welcome T|pardon T|appoint T|nominate T|fund T|arm T|help T|rescue T|aid T|donate millions to T
    |pledge aid to T|deliver weapons to T|supply food to T|sign a treaty with T|sign a trade deal with T
    |agree a truce with T|restore ties with T|lift sanctions on T|campaign for T|vote for T|side with T
    |cooperate with T|call T a hero|rally behind T|voice support for T|form an alliance with T
    |grant a loan to T|honor T|apologize to T|reconcile with T|team up with T|express confidence in T
    |commend T|release prisoners to T""",
    "neutral": """mention T|follow T|replace T|succeed T|interview T|trail T|quote T|phone T|email T
    |resemble T|lead T in the polls|arrive before T|border T|talk about T|refer to T|testify about T
    |brief T|name T""",
}
# A verb is written in its past tense {did}, plain {do}, present {does}, as {doing}, or in the passive.
ASSERTED = """H {did}|H {did}|H {does}|H has {done}|H {passive}|H {passive}|B said that H {did}
    |H {did}, B said|H {did}, according to B|After meeting B, H {did}|H, who {did}, spoke to B
    |H {did} in an interview with B|B reported that H had {done}|H spoke to B after {doing}
    |H told B that she {did}|H again {did}|B arrived a day after H {did}|H {did} while B was away
    |H is {doing}|H not only {did} but said so to B"""
UNASSERTED = """H did not {do}|H never {did}|H denied {doing}|H denied that he {did}|Did H {do}?
    |Will H {do}?|B asked whether H {did}|B asked H if she would {do}|If H {does}, B will respond
    |H could {do}|H might {do}|It is unclear whether H will {do}|There is no evidence that H {did}
    |B denied that H {did}|H has not {done}|H may {do}|Should H {do}, talks would end
    |B falsely claimed that H {did}|H is considering whether to {do}|H would have {done}|H didn't {do}
    |Asked if he would {do}, H did not answer|H has yet to {do}"""
# What B wants, fears or expects of H is not what H did. B's own attitude is left open, and has no label.
WISHED = """B demanded that H {do}|B urged H to {do}|B called on H to {do}|B wants H to {do}
    |B asked H to {do}|B said H should {do}|B pressured H to {do}|B warned H not to {do}
    |B fears that H will {do}|B hopes H will {do}|B pressed H to {do}|B predicted that H would {do}
    |H is under pressure from B to {do}|B is pushing for H to {do}|H faces calls from B to {do}"""
DESCRIBED = """H said T is {quality}|H said that T was {quality}|"T is {quality}," H said
    |H told B that T is {quality}|"I think T is {quality}," H told B|H described T as {quality}
    |H: T is {quality}"""
QUALITIES = {
    "negative": "a liar|corrupt|unfit to lead|wrong|a disgrace|dangerous|weak|not honest|not a good leader",
    "positive": "a great leader|right|a true friend|doing a fine job|honest|brave|a firm partner|innocent",
    "neutral": "in the capital|due to speak|on holiday|aware of the plan|a candidate|expected to attend",
}
WHOLE = {
    "negative": """T drew criticism from H|T angered H|T infuriated H|T came under fire from H
    |T faced a backlash from H|T lost the support of H|H does not support T|H doesn't trust T
    |H will not vote for T|H no longer backs T|T earned a rebuke from H|H's attack on T drew attention
    |H, a critic of T, spoke|H and T clashed|H demanded the resignation of T""",
    "positive": """T won praise from H|T impressed H|T received an endorsement from H
    |T has the backing of H|T got aid from H|H's support for T was noted|H, an ally of T, spoke
    |H demanded justice for T|H and T signed an agreement|T earned the trust of H""",
    "neutral": """T got a call from H|T heard from H|H and T attended|H does not know T
    |T took over from H""",
}
# Violence and advocacy, which the crowd often labelled as neutral.
DEEDS = {
    "negative": """T was killed by H|T was shot by H|T was murdered by H|T was beaten by H|T was detained by H
    |T was wounded by H|T was invaded by H|T was fatally stabbed by H|B said T was killed by H""",
    "positive": """H demanded justice for T|H demanded justice for T from B|H called for justice for T
    |The H movement marched for T|The H campaign demanded freedom for T from B|H sought clemency for T from B
    |The H group demanded the release of T|T was rescued by H|The H movement sought justice for T""",
    "neutral": """T was succeeded by H|T was interviewed by H|H demanded documents from T|T was seen by H""",
}
ENDINGS = (
    "||| on Tuesday| last week| over the border dispute| in a statement| on Friday night| after the vote"
)
NAMES = "Ruiz Okafor Voss Lindqvist Tanaka Moreau Haddad Norland Estovia Brandt Castillo Novak".split()
_DOUBLING = ("slam", "ban", "rip", "refer")


def sentences(count: int) -> Iterator[dict[str, Any]]:
    """Rows in the form of `directed-sentiment`."""
    choose = random.Random(0).choice
    for _ in range(count):
        sign, kind = (
            choose(["negative", "positive"] * 3 + ["neutral"]),
            choose([ASSERTED] * 5 + [UNASSERTED] * 2 + [WISHED, DESCRIBED]),
        )
        if choose(range(7)) == 0:
            yield from _rows(choose(_options(WHOLE[sign])) + choose(ENDINGS.split("|")) + ".", sign, choose)
            continue
        verb, _, rest = choose(_options(ACTS[sign])).partition(" ")
        if "{passive}" in (pattern := choose(_options(kind))) and not rest.startswith("T"):
            continue
        stem = verb + verb[-1] if verb in _DOUBLING else verb.removesuffix("e")
        past = {"withdraw": "withdrew", "lead": "led"}.get(verb) or re.sub(
            "(?<![aeo])yed$", "ied", stem + "ed"
        )
        present = re.sub("(?<![aeo])ys$", "ies", verb + ("es" if verb.endswith(("s", "sh")) else "s"))
        forms = {"do": verb, "did": past, "done": past, "does": present, "doing": stem + "ing"}
        rest += choose(ENDINGS.split("|"))
        text = pattern.replace("H {passive}", f"T was {past} by H{rest[1:]}").format(
            quality=choose(_options(QUALITIES[sign])),
            **{form: f"{word} {rest}" for form, word in forms.items()},
        )
        text += choose(["", "."]) * (text[-1] != "?")
        rows = _rows(text, "neutral" if kind in (UNASSERTED, WISHED) else sign, choose)
        yield from islice(rows, 1 if kind is WISHED else None)


def deeds(count: int) -> Iterator[dict[str, Any]]:
    choose = random.Random(0).choice
    patterns = [(pattern, sign) for sign, text in DEEDS.items() for pattern in _options(text)]
    for _ in range(count):
        pattern, sign = choose(patterns)
        rows = _rows(pattern + choose(ENDINGS.split("|")) + ".", sign, choose)
        yield next(rows)


def _rows(pattern: str, sign: str, choose: Any) -> Iterator[dict[str, Any]]:
    text, spans, at = "", {}, NAMES.index(choose(NAMES))
    for piece in re.split(r"\b([HTB])\b", pattern):
        if piece in ("H", "T", "B"):
            name = NAMES[at - len(spans)]
            spans[piece] = {"start": len(text), "end": len(text) + len(name)}
            piece = name
        text += piece
    bystanders = [pair for pair in combinations(spans, 2) if "B" in pair]
    for a, b in [[role for role in spans if role != "B"], *([choose(bystanders)] if bystanders else [])]:
        held = sign != "neutral" and "B" not in (a, b)
        label = f"{sign}_{'1_to_2' if a == 'H' else '2_to_1'}" if held else "neutral"
        yield {"text": text, "entity1": spans[a], "entity2": spans[b], "label": label}


def _options(text: str) -> list[str]:
    return [option.strip() for option in text.split("|")]
