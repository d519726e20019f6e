"""Greek drops accents in capitals and moves them as words inflect, so terms are stems, which have none."""

from agents.intake.languages.language import Language, Model


class Greek(Language):
    name = "Greek"
    model = Model("el_core_news_md", "3.8.0", 35, "CC BY-NC-SA 3.0")
    unused = ("senter",)  # the lemmatizer keeps its endings in the string store

    def term(self, word: str, lemma: str) -> str:
        return super().term(lemma or word, "")
