"""The rules as the paper gives them, over Sudachi's tags and dictionary forms."""

from agents.depth.rules.tweet import Token, Tweet, has_no_emoticon, lacks

THINKING = frozenset(
    "思う おもう わかる 分かる 判る 解る 考える かんがえる 知る "
    "感ずる 感じる 願う 期待 予想 信じる 祈る 望む 想像".split()
)
FIRST_PERSON = frozenset(
    "私 わたし わたくし あたし 僕 ぼく ボク 俺 おれ オレ "
    "我 我々 われわれ わし 儂 ワイ おいら 小生 拙者".split()
)
_INFLECTED = ("動詞", "形容詞", "助動詞")
_NOUNS = ("名詞", "接尾辞-名詞的")


def has_noun_with_wa(tweet: Tweet) -> bool:
    tokens = [token for token in tweet.tokens if not token.tag.startswith("補助記号-括弧")]
    for i, token in enumerate(tokens):
        if i and token.word == "は" and token.tag == "助詞-係助詞":
            before = tokens[i - 2] if i > 1 and tokens[i - 1].tag == "助詞-格助詞" else tokens[i - 1]
            if before.tag.startswith(_NOUNS):
                return True
    return False


def _ending(tweet: Tweet) -> list[Token]:
    """The words of the last sentence, last first."""
    last = tweet.sentences[-1] if tweet.sentences else []
    return [token for token in reversed(last) if not token.tag.startswith(("補助記号", "記号"))]


def ends_plain_or_past(tweet: Tweet) -> bool:
    """The past is the auxiliary た in its own plain form."""
    return any(t.tag.startswith(_INFLECTED) and t.word == t.lemma for t in _ending(tweet)[:1])


def ends_without_thinking(tweet: Tweet) -> bool:
    for token in _ending(tweet):
        if token.lemma in THINKING:
            return False
        if not token.tag.startswith(("助動詞", "助詞-接続助詞", "助詞-終助詞", "動詞-非自立可能")):
            break
    return True


def has_no_first_person(tweet: Tweet) -> bool:
    return not any(token.word in FIRST_PERSON for token in tweet.tokens)


RULES = (
    has_noun_with_wa,
    ends_plain_or_past,
    ends_without_thinking,
    lacks(r"[!?]|\(笑\)|(?<![A-Za-z])(?:ww+|WW+)(?![A-Za-z0-9])"),
    lacks("[ぁぃぅぇぉ]"),  # っゃゅょ are ordinary spelling
    lacks(r"([ぁ-ゖ])\1\1"),  # so is a pair, as in ここ
    has_no_first_person,
    has_no_emoticon,
    lacks(r"[ぁ-ゖ一-鿿ー]ー|[ぁ-ゖ][〜~]|[〜~](?!\w)"),  # and so are ー in katakana, and 〜 in a range
)
