"""A fictional story, and short ways to send and read it."""

from agents.alerts.queries import AlertFilter, AlertReader
from tests.support import EmbeddedService, article, plain

FIRE = "A fire broke out at a chemical plant in Port Elvin on Tuesday, killing 12 people."
PARAPHRASE = "Twelve people died in a blaze at a Port Elvin chemical plant on Tuesday."
TOLL = "The death toll from the Port Elvin plant fire rose to 31 on Wednesday."
ARREST = "Police arrested the plant's owner, Dara Voss, on suspicion of negligence."
DENIAL = "Police have not arrested the plant's owner, Dara Voss, a spokesman said."
STRIKE = "Dockworkers began a strike at the port of Velmouth on Monday."
SPREAD = "Crane drivers at the port of Sallow joined the strike and blocked the railway."
FACTS = [
    "Divers recovered a cracked chlorine valve from the harbour, investigators said.",
    "Teachers moved lessons online because smoke drifted over seven schools.",
    "Insurers estimated the damage to nearby warehouses at $40 million.",
    "Fishermen reported shoals of poisoned herring along the southern breakwater.",
    "The governor promised grants for families who lost their livelihoods.",
]


def report(id, text, hours=0, **fields):
    return article(id, text, **{"source": f"Paper {id}", "story": "fire", "hours": hours} | fields)


def watch(id, query):
    return {"kind": "watch", "id": id, "query": query}


def told(service, **subscription):
    wanted = AlertFilter(kinds=("story", "novelty"), **subscription)
    return [plain(stored.alert) for stored in AlertReader(service.view, wanted).read()]


def quoted(alert):
    return [evidence["text"] for evidence in alert["evidence"]]


def marked(evidence):
    return [evidence["text"][start:end] for start, end in evidence.get("marks", [])]


def summary(service, story="fire"):
    return [line["text"] for line in service.stories[story]["summary"]]


def announced(*records, **settings):
    return EmbeddedService(report("a", FIRE), report("b", PARAPHRASE), *records, **settings)


def feedback(id, label, value, **fields):
    document = {"source": f"Paper {id}", "id": id}
    return {"kind": "feedback", "document": document, "label": label, "value": value, **fields}
