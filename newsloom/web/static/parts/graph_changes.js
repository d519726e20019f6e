// How the graph of a past day differs from today's.
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { link } from "../lib/router.js";
import { relationTag } from "./edges.js";
import { empty, meta } from "./layout.js";

const SHOWN = 6;

/** It is read only when opened, so that the slider stays quick. */
export function changesSince(since, signal) {
  const place = h(".stack.tight");
  async function open() {
    const changes = get("graph/changes", { since, limit: SHOWN }, signal);
    fill(place, await changes.then(lists, (error) => h("p.error", error.message)));
  }
  return h("details.card", { ontoggle: open }, h("summary", `What has changed since ${day(since)}`), place);
}

function lists({ turned, appeared, faded, moved }) {
  const relation = ({ a, b, names, before, after }) =>
    h(
      "li",
      link("graph", { a, b }, names.join(" and ")),
      meta(before && h("span", "was ", relationTag(before)), after && h("span", "now ", relationTag(after))),
    );
  const move = ({ id, name, before, after }) =>
    h(
      "li",
      link("actor", { name: id }, name),
      meta(`From the camp of ${before.name} to that of ${after.name}`),
    );
  const groups = Object.entries({
    "Relations that turned": turned.map(relation),
    "New relations": appeared.map(relation),
    "Relations that faded from the news": faded.map(relation),
    "Actors who changed camp": moved.map(move),
  }).filter(([, items]) => items.length > 0);
  return groups.length
    ? groups.map(([title, items]) => [h("h3", title), h("ul.compact", items)])
    : empty("No relation or camp has changed.");
}
