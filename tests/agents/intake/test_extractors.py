import pytest

from agents.core.analysis import Extractor
from agents.core.identity import DocRef
from agents.core.inputs import Post
from agents.intake.config import IntakeConfig
from agents.intake.documents import document_of
from agents.intake.parsing import parse_posts
from stream.errors import Rejection

CONFIG = IntakeConfig()


@pytest.fixture
def parsed():
    post = Post(kind="tweet", ref=DocRef("kestrel", "1"), time=0, text="The ferry is late.", lang="en")
    return parse_posts([post], CONFIG)[0]


def test_a_language_enabled_after_start_up_counts_from_its_first_document(parsed, tmp_path):
    config = IntakeConfig(cache=tmp_path)
    document_of(parsed, 0, config, [])
    (tmp_path / "enabled-languages").mkdir()
    (tmp_path / "enabled-languages" / "tr").touch()

    for lang, enabled in (("tr", True), ("ru", False)):
        parsed.body.lang = lang
        document_of(parsed, 0, config, [])
        assert parsed.enabled is enabled


def test_only_an_essential_extractor_s_failure_rejects_the_document(parsed):
    def run(essential):
        broken = Extractor(name="broken", extract=lambda *_: 1 / 0, essential=essential)
        return document_of(parsed, 0, CONFIG, [broken], lambda name, _: failed.append(name))

    failed = []
    assert run(essential=False).features == {}
    with pytest.raises(Rejection, match="broken could not read it"):
        run(essential=True)
    assert failed == ["broken"]
