"""How English news writes names."""

from agents.text.words import word_set


def pairs(text: str) -> dict[str, str]:
    return {short: full.replace("_", " ") for short, full in (pair.split(":") for pair in text.split())}


MALE_TITLES = word_set("mr sir lord king prince father pope congressman chairman spokesman")
FEMALE_TITLES = word_set("mrs ms miss dame lady queen princess congresswoman chairwoman spokeswoman")
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | word_set("""
    acting adm admiral ambassador attorney ayatollah candidate capt captain chair chancellor chief col
    commissioner councillor councilman councilor councilwoman deputy detective director dr emeritus ex
    former gen general gov governor judge justice leader lt mayor minister officer officers premier
    president prime prof professor rep representative reps rev secretary sen senator senators sens sgt
    sheriff speaker vice
    """)
    | word_set("""
    alderman archbishop brigadier cllr colonel commander constable coroner corporal cpl det imam insp
    inspector lieutenant magistrate pastor rabbi reverend sergeant sheikh superintendent supt
    """)
)
# These are titles only before a name in full, since several are also surnames, or begin a firm's name.
OCCUPATIONS = word_set("""
    accountant actor actress administrator adviser advisor agent aide analyst anchor architect
    athlete auditor author baker banker barrister bishop blogger boss broadcaster businessman businesswoman
    campaigner cardinal ceo chaplain chef clerk coach comedian commentator composer conductor consultant
    coordinator correspondent counsel curator defendant defender designer developer diplomat doctor driver
    editor engineer entrepreneur envoy executive expert farmer filmmaker firefighter fisherman founder
    historian host investigator investor lawmaker lawyer lecturer librarian manager midfielder midwife
    negotiator nurse organiser organizer owner painter paramedic photographer pilot player poet presenter
    principal producer prosecutor publisher registrar reporter researcher resident singer skipper solicitor
    spokesperson striker student supervisor surgeon teacher trader treasurer trustee tycoon volunteer warden
    witness worker writer
    """)
# As in "archaeologist", "electrician", "goalkeeper" and "harbourmaster".
OCCUPATION_ENDINGS = ("ist", "ician", "keeper", "master", "grapher", "worker")
SUFFIXES = word_set("jr sr ii iii iv")
# Roles by which a person is called again, as in "the senator", by each way of writing them before a name.
ROLES = {
    role: role
    for role in word_set("""
    ambassador chairman chairwoman chancellor commissioner congressman congresswoman councillor director
    general governor judge king mayor minister pope premier president prince professor queen secretary
    senator sheriff speaker
    """)
} | pairs("gen:general gov:governor prof:professor sen:senator")
PARTICLES = word_set("al bin da de del der di du el ibn la le van von")
PORTFOLIOS = word_set("""
    Agriculture Commerce Defence Defense Education Energy Finance Foreign Health Home Interior Justice Labor
    State Trade Transport Transportation
    """)
# Bodies that many countries have one of.
INSTITUTIONS = word_set("""
    administration agency army assembly bank bureau cabinet centers commission congress council court
    department embassy force guard house ministry navy office parliament party reserve senate service treasury
    """)
INVERTIBLE = word_set("committee department ministry")  # "Ministry of Health" is "Health Ministry"
# Last words that a name can do without.
DESIGNATORS = word_set("""
    airlines channel committee company corporation department group holding holdings industries ministry news
    party technologies
    """)
_HEADS = {
    "law": "accord accords act agreement amendment protocol treaty",
    "event": "crisis depression games olympics recession revolution summit war",
    "organization": """
        administration agency airlines alliance army assembly association bureau coalition commission
        committee company corporation council court department electric federation foundation group holdings
        institute ministry motors news organisation organization parliament party union university
        """,
}
TYPE_OF_HEAD = {head: kind for kind, heads in _HEADS.items() for head in heads.split()}
COMPANY_FORMS = word_set("inc corp co ltd llc plc")
MINOR_WORDS = word_set("of for and the on in to &")
KIN = word_set("brother daughter father husband lady mother nephew niece sister son widow wife")
RELIGIONS = word_set("""
    baptists buddhists catholics christians evangelicals hindus jews methodists mormons muslims protestants
    shiites sikhs sunnis
    """)

# Short first names, each with its full form.
NICKNAMES = pairs("""
    andy:andrew ben:benjamin bernie:bernard bill:william bob:robert chris:christopher chuck:charles dan:daniel
    dave:david dick:richard don:donald doug:douglas ed:edward greg:gregory jeff:jeffrey jerry:jerrold
    jim:james joe:joseph josh:joshua ken:kenneth larry:lawrence liz:elizabeth matt:matthew mike:michael
    nick:nicholas pat:patrick pete:peter rob:robert ron:ronald rudy:rudolph sam:samuel steve:steven
    stephen:steven tim:timothy tom:thomas tony:anthony
    """)
SYNONYMS = pairs("""
    US:United_States USA:United_States America:United_States UK:United_Kingdom Britain:United_Kingdom
    EU:European_Union UN:United_Nations GOP:Republicans Dems:Democrats Democratic:Democrats
    Democrat:Democrats Republican:Republicans Tory:Conservatives Tories:Conservatives
    Jewish:Jews Islam:Muslims
    """)
COUNTRIES = pairs("""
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
