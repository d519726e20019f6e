"""The English words that novelty knows by name. Other languages are judged from their terms alone."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NUMBERS = {
    word: value
    for value, word in enumerate(
        [
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
            "thirteen",
            "fourteen",
            "fifteen",
            "sixteen",
            "seventeen",
            "eighteen",
            "nineteen",
            "twenty",
        ],
        start=2,
    )
} | {"one": 1, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
MONTHS = _words(
    "january february march april may june july august september october november december "
    "jan. feb. aug. sept. oct. nov. dec."
)
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday today yesterday tonight")
TIMES = WEEKDAYS | _words("morning afternoon evening night overnight midnight noon midday dawn dusk tomorrow")
CLOCK = _words("a.m. p.m. am pm a.m p.m gmt utc est edt et o'clock")

# Counts of people that grow as a story goes on. Each is the first word of its line in SYNONYMS.
TOLLS = ("dead", "injured", "missing", "arrested", "evacuated")
HARM = frozenset((*TOLLS, "destroy", "damag", "rescu", "fire", "explosion"))  # as stems
PEOPLE = _words("people person other more life")

# Words that reporters swap for one another. Each counts as the first of its line.
SYNONYMS = tuple(
    line.split()
    for line in """\
dead die kill death fatality toll perish deadly fatal slay
injured injure injury wound wounded hurt
missing unaccounted
arrested arrest detain apprehend custody
evacuated evacuate evacuation
fire blaze
explosion blast explode detonate
earthquake quake temblor tremor
crash collide collision
protest demonstration demonstrator protester protestor
strike walkout stoppage
start begin commence
close shut shutdown closure
rise increase climb grow
fall decrease drop
buy purchase acquire acquisition
resign quit resignation
official authority
police cop
ship vessel boat
plane aircraft jet airliner
home house
town city
worker employee staff
company firm
big large huge massive
probe investigation inquiry investigate
deal agreement pact accord
talk negotiation negotiate
ban prohibit forbid
approve ratify
destroy raze demolish wreck
doctor physician
child kid
u.s. u.s usa america american
percent per cent""".splitlines()
)

# Verbs on which a story turns, by the first of their line. All the rest of such a sentence may be old.
TURNS = {
    verb: verbs.split()[0]
    for verbs in (
        "end", "reopen", "resume restart", "restore", "lift", "suspend halt", "cancel scrap", "postpone",
        "resign quit", "oust sack dismiss", "appoint", "elect", "impeach", "withdraw", "concede", "surrender",
        "arrest detain apprehend", "charge indict", "convict", "acquit", "sentence jail", "plead", "pardon",
        "free release", "sue", "fine", "settle", "overturn", "uphold", "approve ratify", "reject", "veto",
        "sign", "win", "extinguish", "rescue", "recall", "apologise apologize",
    )
    for verb in verbs.split()
}  # fmt: skip
# With the past forms that no stemmer brings back to their verb.
TURN_FORMS = TURNS | {"won": "win", "withdrew": "withdraw", "withdrawn": "withdraw", "upheld": "uphold"}

# They tell who spoke or when, and carry no fact themselves.
REPORTING = _words(
    "say tell report accord according announce add confirm state note statement spokesman spokeswoman "
    "spokesperson reporter reportedly"
)
FILLER = REPORTING | _words("people person mr. mr mrs. ms. near nearly approximately roughly early late new")

NEGATIONS = _words("not n't n’t no never nobody none deny refute retract")
UNASSERTING = NEGATIONS | _words("without neither nor fail refuse decline against whether unclear if")
# A negation after one of these is an aside or a supposition, and one before the next is no more than a delay.
SUBORDINATORS = _words(
    "who which because if unless whether when although though while could would can ca may might should"
)
NOT_YET = _words("yet immediately only just clear")
REVISIONS = _words("revis lower correct fall fell down")  # as stems
PRONOUNS = _words("he she they him his her their them")
OPENERS = PRONOUNS | _words(
    "it its this that these those such but and or so yet also however meanwhile still instead then there "
    "here both another other others some nevertheless nonetheless moreover furthermore therefore thus "
    ", ; indeed because which plus later neither"
)
FIRST_AND_SECOND_PERSON = _words("i we you my our your me")
# After "the", these point back at the sentence before.
POINTERS = _words("move comment remark statement decision announcement group two pair latter change finding")
LONG_AGO = _words("ago previously")
DURATIONS = _words("second minute min hour hrs day week month year time")
MEASURES = DURATIONS | _words("mile kilometre kilometer km metre meter foot magnitude")
