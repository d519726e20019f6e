import gzip
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.text.classifier import Classifier, Model
from agents.text.edits import Editor, Edits
from agents.text.stems import token_stemmer
from agents.text.tokens import tokenize
from agents.text.training import fit
from agents.text.words import fold_case
from stream.errors import UserError

WITHOUT_OWN_LETTERS = str.maketrans("çğıöşüâÇĞİÖŞÜ", "cgiosuaCGIOSU")


@settings(derandomize=True, deadline=None)
@given(st.text("abcçdegğhıiİIklmnoöÖrsşŞtuüÜâyz .!'"))
def test_turkish_with_or_without_its_letters_gives_the_same_words(text):
    assert tokenize(text, "tr") == tokenize(text.translate(WITHOUT_OWN_LETTERS), "tr")


def test_turkish_capitals_and_suffixes():
    assert tokenize("IŞIK İstanbul", "tr") == tokenize("ışık istanbul", "tr") == ["isik", "istanbul"]
    stems = {token_stemmer("tr")(fold_case(word, "tr")) for word in ("göz", "gözler", "gozlerden")}
    assert stems == {"goz"}
    assert token_stemmer("tr")("iyi") == "iyi"


def test_markup_links_and_handles_are_not_words():
    text = "RT @a: <b>Sooooo</b> good &amp; I can’t stop @b 😀 :) https://example.org/x"
    assert tokenize(text, "en") == ["soo", "good", "i", "cant", "stop", "@user", "😀", ":)"]
    assert tokenize("灯台が好き ok", "ja") == ["灯台", "台が", "が好", "好き", "ok"]


def test_edits_match_inflections_phrases_and_listed_stems():
    edits = Edits(add=["on time"], remove=["ferry", "agre"], merge={"late": "delay"})
    edited = Editor(edits, "en").apply(tokenize("Ferries agreed: on time, late, delayed", "en"))
    assert edited == [":", "on_time", ",", "delay", ",", "delay"]


def test_a_saved_model_gives_the_same_scores(tmp_path):
    model = fit(["calm sea", "rough sea", "no sea"], ["good", "bad", "none"], "en", edits=Edits(add=["sea"]))
    model.save(tmp_path / "model")
    assert Classifier(Model.load(tmp_path / "model")).logits("calm") == Classifier(model).logits("calm")
    assert json.loads(gzip.decompress((tmp_path / "model").read_bytes()))["version"] == 1


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "version 2"), ({"scales": []}, "differ in number")]
)
def test_a_model_of_another_version_or_shape_is_refused(tmp_path, change, message):
    path = tmp_path / "model"
    fit(["calm", "rough"], ["good", "bad"], "en").save(path)
    path.write_bytes(
        gzip.compress(json.dumps(json.loads(gzip.decompress(path.read_bytes())) | change).encode())
    )
    with pytest.raises(UserError, match=message):
        Model.load(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: gzip.compress(data)[:-9]])
def test_a_pickle_is_refused_and_never_run(tmp_path, pack):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "model").write_bytes(pack(pickle.dumps(Touch())))
    with pytest.raises(UserError, match="is not a model"):
        Model.load(tmp_path / "model")
    assert not (tmp_path / "ran").exists()
