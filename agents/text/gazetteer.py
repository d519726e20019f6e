"""Countries, with their other names, demonyms, capitals and provinces, from the `countryinfo` package."""

from functools import cache
from typing import NamedTuple

from agents.text.name_words import pairs
from agents.text.words import strip_accents

# What news writes, where the package has another form or none.
_DEMONYMS = pairs("""
    Argentine:Argentina Argentinian:Argentina Azeri:Azerbaijan Briton:United_Kingdom Ecuadorian:Ecuador
    European:Europe Icelandic:Iceland Kazakh:Kazakhstan Kyrgyz:Kyrgyzstan Nepali:Nepal Philippine:Philippines
    Saudi:Saudi_Arabia Scottish:Scotland Slovenian:Slovenia Tajik:Tajikistan Uzbek:Uzbekistan Welsh:Wales
    """)
_CAPITALS = pairs("Astana:Kazakhstan Delhi:India Kiev:Ukraine Sanaa:Yemen Washington:United_States")
# These more often mean something else: a city in dispute, an institution that sits there, or a namesake.
_NOT_GOVERNMENTS = ("Brussels", "Georgetown", "Jerusalem", "Victoria")
SEATS = {
    "Blue House": "South Korea",
    "Downing Street": "United Kingdom",
    "Elysee": "France",
    "Elysee Palace": "France",
    "Kremlin": "Russia",
    "White House": "United States",
    "Whitehall": "United Kingdom",
    "Zhongnanhai": "China",
}


class Gazetteer(NamedTuple):
    """Each maps a name, without accents, to its country's usual name."""

    countries: dict[str, str]
    demonyms: dict[str, str]
    capitals: dict[str, str]
    provinces: dict[str, str]


@cache
def gazetteer() -> Gazetteer:
    from countryinfo import all_countries

    found = Gazetteer({}, {}, {}, {})
    # Where countries share a demonym, as a territory shares its state's, the most populous comes last.
    for row in sorted(
        (country.info() for country in all_countries()), key=lambda row: row.get("population") or 0
    ):
        name = row["name"].removeprefix("The ")
        if "," in name or "(" in name:
            continue
        official = [other for other in row.get("altSpellings") or () if " " in other and name in other]
        found.countries.update(dict.fromkeys(map(strip_accents, [name, *official]), name))
        found.demonyms.update(dict.fromkeys(filter(None, (row.get("demonym") or "").split(",")), name))
        found.provinces.update(dict.fromkeys(map(strip_accents, row.get("provinces") or ()), name))
        is_large = (row.get("population") or 0) > 1_000_000  # small islands' capitals are common surnames
        if is_large and isinstance(city := row.get("capital"), str) and city not in _NOT_GOVERNMENTS:
            found.capitals[strip_accents(city)] = name
    found.demonyms.update(_DEMONYMS)
    found.capitals.update(_CAPITALS)
    return found
