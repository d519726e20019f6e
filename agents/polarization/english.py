"""How English news writes names and topics. Nothing here says who is on which side."""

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
STAFF = word_set("""
    adviser advisor aide ally appointee associate attorney chief confidant counsel deputy director envoy
    lawyer manager official secretary spokesman spokesperson spokeswoman strategist supporter surrogate
    """)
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

PRONOUNS = _pairs("he:male him:male his:male she:female her:female")
FIRST_PERSON = word_set("i me my we our")

# Nouns that name no topic unless another noun says which: "the plan", but "the toll plan".
VAGUE_NOUNS = word_set("""
    ability abuse access account accuracy act action administration agency agenda agreement aide allegation
    amendment amount announcement answer anyone approach area argument article assertion assessment attempt
    attention author behavior bid bill briefing brother business call campaign candidate case challenger
    chance change characterization charge child choice city claim clarity colleague comment commitment
    committee community company comparison concept concern conclusion conduct conference congressman
    conversation copy counterpart country couple course court coverage crisis criticism date daughter deal
    death decision declaration defense demand department description detail development direction disclosure
    discussion document dollar effort end episode event everyone everything evidence example explanation
    fact family father figure finding form friend front goal government governor ground group guy handling
    head help husband idea impact incident individual information initiative inquiry integrity interest
    interview issue job justice killing kind lack language law lawmaker lawsuit leader leadership
    legislation letter level life line list lot luck man material matter measure meeting member message
    method moment money mother motion move name nation need news nominee nothing notion number occasion
    offer office official one operation opinion opportunity option order other outcome package part party
    pause people percent performance person piece place plan platform point policy politician poll polling
    position possibility post practice president priority problem proceeding process program progress
    project proof proposal provision public push question rally reaction reason record relationship release
    remark report reporter reporting representative request resolution response result review rhetoric right
    role round rule ruling senator series session shift side situation someone something son sort source
    speech staff stance state statement status step story strategy subject success suggestion system tactic
    talk team term testimony text theory thing thinking title tone transcript tweet type update use value
    version victory view vision vote voter way wife witness woman word work world wrongdoing
    """)
TIMES = word_set("day decade hour minute month morning night time today week weekend year")
EMPTY_MODIFIERS = word_set("""
    additional big broad certain current different early entire few final first former full further high
    initial key large last late latest little long main major many more most much multiple new next numerous
    old ongoing other own particular past possible potential previous prior proposed real recent same second
    senior several similar small so specific such top upcoming various very whole
    """)
