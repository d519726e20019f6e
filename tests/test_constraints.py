import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tests.live import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(20)))


def applying(lines, python, extras=()):
    environment = {"python_version": python, "python_full_version": f"{python}.0"}
    for requirement in map(Requirement, lines):
        marker = requirement.marker
        if not marker or any(marker.evaluate(environment | {"extra": extra}) for extra in ("", *extras)):
            yield canonicalize_name(requirement.name), requirement


@pytest.mark.parametrize("python", PYTHONS)
def test_the_pins_meet_every_requirement_on_each_supported_python(python):
    """The installed packages' metadata says what they need on the other Pythons too."""
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if line[:1].isalpha()]
    pins = {name: next(iter(pin.specifier)).version for name, pin in applying(lines, python)}
    installed = {(canonicalize_name(found.name), found.version): found for found in metadata.distributions()}
    extras = [
        line
        for name, lines in PROJECT["optional-dependencies"].items()
        if name != "training"
        for line in lines
    ]
    waiting = [
        entry for entry in applying(PROJECT["dependencies"] + extras, python) if entry[0] != "newsloom"
    ]
    seen = set()
    while waiting:
        name, requirement = waiting.pop()
        assert name in pins, f"{name} is not pinned"
        assert pins[name] in requirement.specifier, f"{pins[name]} is not {requirement}"
        if requirement not in seen and (package := installed.get((name, pins[name]))):
            seen.add(requirement)
            assert f"{python}.99" in SpecifierSet(package.metadata.get("Requires-Python", "")), name
            waiting += applying(package.requires or (), python, requirement.extras)
    assert len(seen) > len(PROJECT["dependencies"])
