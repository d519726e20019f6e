// What stands beside the graph: its camps, one actor, or the evidence for one relation.
import { get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { capital, counted, day } from "../lib/format.js";
import { link } from "../lib/router.js";
import { correct, entityButtons } from "./corrections.js";
import { GROUPS, SCALE, edgeDetails, relationTag } from "./edges.js";
import { changesSince } from "./graph_changes.js";
import { folded, meta, note, section } from "./layout.js";
import { colourOf } from "./network.js";

const SHOWN = 6;

export const choice = (label, onclick, attributes = {}) =>
  h("button.link", { onclick, ...attributes }, label);
const closing = (title, choose) => [h("h2", title), action("Close", () => choose([]))];
const list = (items) => folded(items, SHOWN, (shown) => h("ul.compact", shown));

const isTie = ({ relation }) => Number(["member", "listed"].includes(relation));
const force = ({ evidence, weight }) => evidence * Math.abs(weight);
/** Support and hostility come before membership and lists. */
export const strongestFirst = (edges) => edges.toSorted((x, y) => isTie(x) - isTie(y) || force(y) - force(x));

/** `ids` names nothing, an actor, or the two ends of a relation. `on` is a past day, if one is shown. */
export function graphPanel(context) {
  const { length } = context.ids;
  return length === 0 ? overview(context) : length === 1 ? actorPanel(context) : relationPanel(context);
}

async function overview({ graph: { fellowships, edges }, names, on, choose, signal }) {
  const camp = ({ name, members, names: memberNames }, rank) =>
    h(
      "li",
      h(
        "details",
        h(
          "summary.split.camp",
          h("span", h("span.swatch", { style: { background: colourOf(rank) } }), name),
          h("span.meta", counted(members.length, "member")),
        ),
        h(
          "p.chips",
          members.map((id, at) => link("actor", { name: id }, memberNames[at])),
        ),
      ),
    );
  const edge = ({ a, b, ...rest }) =>
    h(
      "li.split",
      choice(`${names.get(a)} and ${names.get(b)}`, () => choose([a, b])),
      relationTag(rest),
    );
  return [
    on && changesSince(on, signal),
    fellowships.length > 0 &&
      section(
        "Camps",
        note(
          "A camp is a group of actors who back one another, belong to one body or share opponents. It is named after its leading members.",
        ),
        list(fellowships.map(camp)),
      ),
    edges.length > 0 && section("Strongest relations", note(SCALE), list(strongestFirst(edges).map(edge))),
  ];
}

async function actorPanel({ graph, names, ids: [name], on, choose, signal }) {
  const actor = await get("graph/entity", { name }, signal);
  const drawn = strongestFirst(graph.edges)
    .filter(({ a, b }) => [a, b].includes(actor.id))
    .map((edge) => ({ ...edge, id: edge.a === actor.id ? edge.b : edge.a }));
  const camp = on ? graph.fellowships.find(({ members }) => members.includes(actor.id)) : actor.fellowship;
  const other = ({ id, name = names.get(id), ...rest }) =>
    h(
      "li.split",
      choice(name, () => choose([actor.id, id])),
      relationTag(rest),
    );
  const group = ({ field, relation, title }) => {
    const others = on ? drawn.filter((edge) => edge.relation === relation) : actor[field];
    return others.length > 0 && [h("h3", title), list(others.map(other))];
  };
  return section(
    closing(actor.name, choose),
    meta(actor.type && capital(actor.type), camp && `in the camp of ${camp.name}`),
    meta(
      link("actor", { name: actor.id }, "Open its page"),
      link("graph", { around: actor.name, a: actor.id, on }, "Centre on it"),
    ),
    GROUPS.map(group),
    note(on && `These are its relations on ${day(on)} with the actors shown. `, SCALE),
    h(".controls", entityButtons(actor)),
  );
}

async function relationPanel({ graph, ids: [a, b], on, choose, signal }) {
  const edge = await get("graph/edge", { a, b }, signal);
  const then = graph.edges.find((each) => [each.a, each.b].every((id) => id === edge.a || id === edge.b));
  const rejected = edge.status !== "rejected";
  const overrule = () =>
    correct({ action: "reject_edge", a: edge.a, b: edge.b, rejected }, rejected ? "Rejected." : "Restored.");
  return section(
    closing(
      [
        link("actor", { name: edge.a }, edge.names[0]),
        " and ",
        link("actor", { name: edge.b }, edge.names[1]),
      ],
      choose,
    ),
    on &&
      note(
        `On ${day(on)}: `,
        then ? relationTag(then) : "no relation",
        ". What follows is as it stands now.",
      ),
    edgeDetails(edge),
    h(".controls", action(rejected ? "Reject this relation" : "Restore this relation", overrule)),
  );
}
