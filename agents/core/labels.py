"""Labels: short strings that name what a row belongs to or quotes, and by which rows are found."""

from agents.core.corrections import DeleteAccount, DeletePost, Forget
from agents.core.identity import DocRef, TweetIds

Removal = Forget | DeletePost | DeleteAccount


def story(story_id: str) -> str:
    return f"story {story_id}"


def watch(watch_id: str) -> str:
    return f"watch {watch_id}"


def source(name: str) -> str:
    return f"source {name}"


def document(ref: DocRef, tweet: TweetIds | None = None) -> list[str]:
    """The document's own label and its source's. A tweet adds those that a platform's notices use."""
    labels = [f"document {ref.key}", source(ref.source)]
    if tweet:
        labels += [f"post {id}" for id in (ref.id, tweet.repost_of, tweet.alias) if id]
        labels.append(f"account {tweet.author or ref.source}")
    return labels


def target(what: Removal) -> str:
    """The label that a removal looks for."""
    if isinstance(what, Forget):
        return source(what.source) if what.id is None else document(DocRef(what.source, what.id))[0]
    return f"post {what.id}" if isinstance(what, DeletePost) else f"account {what.id}"


def covers(what: Removal, ref: DocRef, tweet: TweetIds | None = None) -> bool:
    """Whether the removal is of this document."""
    return target(what) in document(ref, tweet)
