"""Fictional news, and short ways to send and read it."""

from tests.support import article, plain

QUIT = (
    "Velmouth mayor resigns over harbour contract",
    "Mayor Oda Brenwick of Velmouth resigned on Wednesday over a harbour contract. Her deputy took over.",
)
QUIT_AGAIN = (
    "Brenwick quits as Velmouth mayor after harbour contract row",
    "Oda Brenwick resigned as mayor of Velmouth on Wednesday, after a row over a harbour contract. "
    "The dredging firm Tolvey declined to comment.",
)
QUIT_THIRD = (
    "Harbour contract costs Velmouth mayor Brenwick her job",
    "Velmouth's mayor, Oda Brenwick, resigned on Wednesday as auditors examined a harbour contract.",
)
COLUMN = (
    "Why we should be glad that the Velmouth mayor resigned",
    "Let us be frank. Oda Brenwick was a dreadful mayor of Velmouth, and her harbour contract is a disgrace.",
)
SUCCESSOR = (
    "Council elects Ivo Marsh to lead Velmouth",
    "Councillors in Velmouth elected the teacher Ivo Marsh as their leader on Friday, by 19 votes to 8.",
)
FIRE = (
    "Fire kills 12 at Kessock wool mill",
    "A fire at a wool mill in Kessock killed 12 people on Wednesday, police said.",
)


def news(id, parts, hours=0, **fields):
    title, text = parts
    return article(id, text, **{"title": title, "source": f"Paper {id}", "hours": hours} | fields)


def ref(id):
    return {"source": f"Paper {id}", "id": id}


def groups(service, **wanted):
    """The ids of each development's reports."""
    return sorted([report.id for report in found.reports] for found in service.client.developments(**wanted))


def alerts(service, **subscription):
    return plain(service.client.alerts(kind=["story", "novelty"], **subscription))


def alerted(service, **subscription):
    """The ids of the articles that alerted a subscriber."""
    return [alert["evidence"][0]["document"]["id"] for alert in alerts(service, **subscription)]
