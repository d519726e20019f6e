"""How English news writes names."""

from agents.text.words import word_set


def _pairs(text: str) -> dict[str, str]:
    return {short: full.replace("_", " ") for short, full in (pair.split(":") for pair in text.split())}


MALE_TITLES = word_set("mr sir lord king prince father pope congressman chairman spokesman")
FEMALE_TITLES = word_set("mrs ms miss dame lady queen princess congresswoman chairwoman spokeswoman")
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | word_set("""
    acting adm admiral ambassador attorney ayatollah capt captain chair chancellor chief col commissioner
    councillor councilman councilwoman councilor deputy director dr ex former gen general gov governor judge
    justice leader lt mayor minister officer premier president prime prof professor rep reps representative
    rev secretary sen sens senator senators sgt sheriff speaker vice
    """)
)
SUFFIXES = word_set("jr sr ii iii iv")
COMPANY_FORMS = word_set("inc corp co ltd llc plc")
MINOR_WORDS = word_set("of for and the on in to &")
KIN = word_set("brother daughter father husband lady mother nephew niece sister son widow wife")
RELIGIONS = word_set("""
    baptists buddhists catholics christians evangelicals hindus jews methodists mormons muslims protestants
    shiites sikhs sunnis
    """)

# Short first names, each with its full form.
NICKNAMES = _pairs("""
    andy:andrew ben:benjamin bernie:bernard bill:william bob:robert chris:christopher chuck:charles dan:daniel
    dave:david dick:richard don:donald doug:douglas ed:edward greg:gregory jeff:jeffrey jerry:jerrold
    jim:james joe:joseph josh:joshua ken:kenneth larry:lawrence liz:elizabeth matt:matthew mike:michael
    nick:nicholas pat:patrick pete:peter rob:robert ron:ronald rudy:rudolph sam:samuel steve:steven
    stephen:steven tim:timothy tom:thomas tony:anthony
    """)
SYNONYMS = _pairs("""
    US:United_States USA:United_States America:United_States UK:United_Kingdom Britain:United_Kingdom
    EU:European_Union UN:United_Nations GOP:Republicans Dems:Democrats Democratic:Democrats
    Democrat:Democrats Republican:Republicans Tory:Conservatives Tories:Conservatives
    Jewish:Jews Islam:Muslims
    """)
COUNTRIES = _pairs("""
    Afghan:Afghanistan American:United_States Armenian:Armenia Australian:Australia Brazilian:Brazil
    British:United_Kingdom Canadian:Canada Chinese:China Colombian:Colombia Cuban:Cuba Cypriot:Cyprus
    Danish:Denmark Dutch:Netherlands Egyptian:Egypt Ethiopian:Ethiopia European:Europe French:France
    German:Germany Greek:Greece Hungarian:Hungary Indian:India Indonesian:Indonesia Iranian:Iran Iraqi:Iraq
    Irish:Ireland Israeli:Israel Italian:Italy Japanese:Japan Kenyan:Kenya Lebanese:Lebanon Libyan:Libya
    Mexican:Mexico Nigerian:Nigeria Norwegian:Norway Pakistani:Pakistan Philippine:Philippines Polish:Poland
    Qatari:Qatar Russian:Russia Saudi:Saudi_Arabia Scottish:Scotland Serbian:Serbia Spanish:Spain
    Sudanese:Sudan Swedish:Sweden Swiss:Switzerland Syrian:Syria Taiwanese:Taiwan Thai:Thailand
    Turkish:Turkey Ukrainian:Ukraine Venezuelan:Venezuela Vietnamese:Vietnam Yemeni:Yemen
    """) | {"North Korean": "North Korea", "South Korean": "South Korea", "South African": "South Africa"}
