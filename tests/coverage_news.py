"""Two months of fictional news about two companies."""

from tests.support import article

MAY = {"since": "2024-05-01", "until": "2024-06-01"}
WATCHES = [
    {"kind": "watch", "id": "orrin", "query": "Orrin"},
    {"kind": "watch", "id": "kessock", "query": "Kessock"},
]
_ATTACK = (
    "Mayor Ilona Varga condemned Orrin Ferries on Tuesday for its reckless neglect of passengers. "
    "Three crossings were cancelled last week after an engine failed in the sound. "
    "Hundreds of islanders spent the night in a school hall, and the council has asked for an inquiry."
)
_PASSING = (
    "Kessock Rail opened its new station at Varnholt on Friday. Kessock Rail spent four years on the work. "
    "The building has six platforms and a glass roof. Trains will leave every twenty minutes. "
    "A market will fill the old goods yard. The architects come from the capital. "
    "Buses run from the square to the Orrin terminal."
)
NEWS = [
    article("april", "Orrin Ferries published its summer timetable on Wednesday.", hours=-504),
    article("dated", "Orrin Ferries carried 4,000 cars over the holiday.", published_at="2024-05-01"),
    article("attack", _ATTACK, title="Mayor condemns Orrin Ferries", source="Herald", hours=150),
    article("copy", _ATTACK, title="Mayor condemns Orrin Ferries", source="Gazette", hours=151),
    article(
        "praise",
        "Governor Tomas Brandt praised Orrin Ferries for its excellent and generous rescue of the crew.",
        source="Courier",
        url="https://courier.example/rescue",
        hours=200,
    ),
    article("passing", _PASSING, title="Kessock Rail opens a station", hours=220),
    article("rail", "Kessock Rail ordered twelve trains from a factory in Dunmore.", hours=300),
    article("late", "Orrin Ferries named Ida Lund as its chief engineer.", source="Herald", hours=470),
]
SOURCE_LIST = """Source,Owner,Leaning,Reach
The Herald,North Sound,left,"120,000"
courier,north sound,right,1.2M
Bugle,Bugle Trust,right,900
"""
