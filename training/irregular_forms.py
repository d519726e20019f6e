"""Lists the English nouns and verbs whose stem differs from their lemma's, for the query language.

python -m training.irregular_forms

They come from WordNet 3.0 (Princeton University), by way of the lemmatizer of spaCy's English model.
"""

import msgspec
import orjson

from agents.text.query.words import IRREGULAR
from agents.text.stems import stemmer
from newsloom.settings import load_settings

stem = stemmer("en")
[path] = load_settings().cache.glob("spacy-model-en_core_web_sm-*/**/lemmatizer/lookups/lookups.bin")
lemmas: dict[str, str] = {}
for exceptions in msgspec.msgpack.decode(path.read_bytes())["lemma_exc"].values():
    if "children" in exceptions or "paid" in exceptions:  # the tables' keys are hashes of parts of speech
        lemmas |= {
            form: lemma
            for form, (lemma, *_) in exceptions.items()
            if (form + lemma).isalpha() and stem(form) != stem(lemma)
        }
IRREGULAR.write_bytes(orjson.dumps(lemmas, option=orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE))
