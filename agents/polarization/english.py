"""How English news writes of people and topics. Nothing here says who is on which side."""

from agents.text.words import word_set

STAFF = word_set("""
    adviser advisor aide ally appointee associate attorney chief confidant counsel deputy director envoy
    ambassador general minister president
    lawyer manager official secretary spokesman spokesperson spokeswoman strategist supporter surrogate
    """)
# Words by which the two of "Ruiz and Okafor" may act on each other.
MUTUAL = word_set("""
    agree agreement alliance battle ceasefire clash cooperate feud fight insult joint jointly partner quarrel
    sign spar team together treaty truce
    """)
PRONOUNS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}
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
