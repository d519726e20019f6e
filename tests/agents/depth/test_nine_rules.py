import pytest

from agents.depth.rules import broken_rules
from agents.intake.linguistics import Text, linguist
from agents.registry import Config
from tests.support import EmbeddedService

# A rule's number, a tweet that passes all nine, and one like it that fails that rule.
JAPANESE = [
    (1, "灯台には古い鐘が残っている。", "灯台に古い鐘が残っている。"),
    (1, "「灯台」は町の象徴だ。", "それは町の象徴だ。"),
    (2, "灯台は明治時代に完成した。", "灯台は明治時代に完成"),
    (2, "灯台は石造りです。 https://example.org/a #灯台", "灯台は石造りだろう。"),
    (3, "灯台は思ったより古い。", "灯台は石造りだと思います。"),
    (3, "灯台は来年も残る。", "灯台は来年も残ると期待している。"),
    (4, "灯台は古い。 https://www.example.org/?a=1", "灯台は古い！"),
    (4, "灯台は石造りだ。", "ｗｗ 灯台は石造りだ"),
    (4, "灯台は(一部が)石造りだ。", "灯台は（笑）石造りだ。"),
    (5, "灯台はちょっと古かった。", "灯台はまぁ古かった。"),
    (6, "灯台はここにある。", "灯台はあああ古い。"),
    (7, "灯台は私立の学校にある。", "灯台は私の学校にある。"),
    (8, "灯台は古い(1871年完成)塔だ。", "灯台は古い塔だ(^_^)"),
    (9, "灯台はタワーに似ている。", "灯台はすごーく古い。"),
    (9, "灯台は9時〜17時に開く。", "灯台は古い〜"),
]
ENGLISH = [
    (1, "The tower also has a bell.", "It also has a bell."),
    (2, "The #Orlen tower opened in 1871. https://example.org/a #history", "The tower will open in May."),
    (3, "The tower is known for its bell.", "People think the tower has a bell."),
    (4, "The tower has a bell. https://example.org/?a=1", "The tower has a bell lol"),
    (5, "The U.S. tower is going to close.", "The tower is kinda closed."),
    (6, "The tower was built for George III.", "The tower is sooo old."),
    (7, "The tower was built by the US.", "The tower is near my house."),
    (8, "The tower opens at 9:30 (on weekdays).", "The tower opens early :)"),
    (8, "The Orlen® tower opens early.", "The tower opens early 😀"),
    (9, "The tower is ~30 metres tall.", "The tower is tall~"),
]


def broken(text, lang, languages=("ja",)):
    config = Config(cache=EmbeddedService().settings.cache, languages=languages)
    return broken_rules(linguist(config).parse([Text(text, lang)])[0])


@pytest.mark.parametrize(
    ("lang", "rule", "passing", "failing"),
    [*(("ja", *case) for case in JAPANESE), *(("en", *case) for case in ENGLISH)],
)
def test_each_rule_passes_one_tweet_and_fails_another(lang, rule, passing, failing):
    assert broken(passing, lang) == []
    assert broken(failing, lang) == [rule]


def test_there_is_no_verdict_without_a_tagger():
    assert broken("灯台は古い。", "ja", languages=("en",)) is None


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("text", ["https://example.org/a", "#a #b", "@someone", "。"])
def test_a_tweet_without_words_explains_nothing(text, lang):
    assert {1, 2} <= set(broken(text, lang))
