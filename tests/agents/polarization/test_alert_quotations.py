"""An alert does not quote one thing twice."""

from agents.core.identity import DocRef
from agents.polarization.alerts import once_each
from agents.polarization.tally import Example


def test_a_rewording_is_left_out_and_another_deed_or_a_reversal_stays():
    said = {
        "Voss blamed Okafor for the harbour strike and urged the council to sack him.": -0.9,
        "In a speech on Monday, Mayor Voss blamed Okafor for the strike at the harbour.": -0.8,
        "Voss sued Okafor over a leaked audit.": -0.8,
        "Voss praised Okafor for ending the harbour strike.": 0.8,
    }
    examples = [
        Example(DocRef("Herald", str(n)), 0, text, None, 0, score, "Voss")
        for n, (text, score) in enumerate(said.items())
    ]
    assert once_each(examples) == [examples[0], *examples[2:]]
