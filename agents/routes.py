"""Where the stories agent sends its events."""

import agents.alerts.route
import agents.chains.route
import agents.credibility.route
import agents.depth.route
import agents.feeds.route
import agents.novelty.route
import agents.opinion.route
import agents.polarization.route
from agents.records.events import Event, Forgotten
from stream.agent import Context

ANALYSES = (
    agents.novelty.route.ROUTE,
    agents.chains.route.ROUTE,
    agents.credibility.route.ROUTE,
    agents.polarization.route.ROUTE,
    agents.opinion.route.ROUTE,
    agents.depth.route.ROUTE,
)
ROUTES = (*ANALYSES, agents.feeds.route.ROUTE, agents.alerts.route.ROUTE)


def forward(context: Context, event: Event) -> None:
    if isinstance(event, Forgotten):
        for route in ANALYSES:
            context.emit(route.topic, event, key=None)
        return
    for route in ROUTES:
        for keys, selected in route.select(event):
            if isinstance(keys, list):
                for key in {context.partition(route.topic, key): key for key in keys}.values():
                    context.emit(route.topic, selected, key)
            else:
                context.emit(route.topic, selected, keys)
