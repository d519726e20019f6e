"""An idle worker lets go of the models that only some records need."""

import weakref

from agents.intake.languages.detection import detect, identifier
from newsloom.idle import unload_models


def test_an_unloaded_model_is_freed_and_loads_again_when_needed():
    loaded = weakref.ref(identifier().nb_ptc)
    unload_models()
    assert loaded() is None
    assert detect("Le port est fermé depuis lundi à cause de la grève des dockers.", "en") == "fr"
