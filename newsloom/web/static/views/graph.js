// The signed graph, with the evidence for whatever is chosen in it.
import { address, get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted, day, signed } from "../lib/format.js";
import { link, remember } from "../lib/router.js";
import { correct, entityButtons } from "../parts/corrections.js";
import { edgeDetails, relationTag } from "../parts/edges.js";
import {
  columns,
  empty,
  field,
  filters,
  folded,
  heading,
  input,
  meta,
  section,
  select,
  tag,
} from "../parts/layout.js";
import { colourOf, network } from "../parts/network.js";

const SIZES = ["20", "40", "80", "160"].map((size) => [size, size]);
const NARROW = 600;
const weightTag = (weight) => tag(signed(weight), weight < 0 ? "negative" : "positive");

export default async function ({ params: { around, limit, a, b }, signal }) {
  const size = limit ?? (innerWidth < NARROW ? "20" : "40");
  const controls = filters(
    "graph",
    {},
    field("Centre on", input("around", around, { placeholder: "A name", type: "search" })),
    field("Entities", select("limit", SIZES, size)),
    h("a.aside", { href: address("graph", { format: "gexf" }) }, "Download for Gephi"),
  );
  const graph = await get("graph/core", { around, limit: size }, signal).catch((error) => {
    if (error.status !== 400) throw error;
    return { error: error.message, entities: [], edges: [], fellowships: [] };
  });
  if (!graph.edges.length && !a) {
    const why = graph.error ?? "There are no edges yet. An edge takes reports from several publishers.";
    return [heading("Graph"), controls, empty(why)];
  }
  const panel = h(".stack", { "aria-live": "polite" });
  const drawing = network(graph, choose);
  let latest;

  async function choose(ids) {
    latest = ids;
    remember("graph", { around, limit, a: ids[0], b: ids[1] });
    drawing.highlight(ids);
    /** @type {Function} */
    const draw = [overview, entityPanel, edgePanel][ids.length];
    const content = await draw({ graph, ids, choose, signal }).catch((error) => empty(error.message));
    if (latest !== ids) return;
    const hadFocus = panel.contains(document.activeElement);
    fill(panel, content);
    if (hadFocus) panel.querySelector("button")?.focus();
    const isBelow = panel.getBoundingClientRect().top > drawing.element.getBoundingClientRect().bottom;
    if (ids.length && isBelow) panel.scrollIntoView({ block: "nearest" });
  }

  await choose([a, b].filter(Boolean));
  const key = h(
    "p.note.legend",
    h("span.key.for", "For each other"),
    h("span.key.against", "Against"),
    h("span.key.mixed", "Mixed"),
    h("span.key.member", "Member"),
    h("span.key.listed", "Only listed together"),
    "Thicker has more evidence. Choose an edge to read its sentences.",
  );
  return [
    heading(
      "Graph",
      graph.as_of &&
        `${graph.entities.length} of ${counted(graph.connected, "entity", "entities")} with edges, as of ${day(graph.as_of)}.`,
    ),
    controls,
    columns(h(".card", drawing.element, key), panel),
  ];
}

const choice = (label, onclick) => h("button.link", { onclick }, label);
const closing = (title, choose) => [h("h2", title), action("Close", () => choose([]))];

async function overview({ graph: { fellowships, edges, entities }, choose }) {
  const names = new Map(entities.map(({ id, name }) => [id, name]));
  const camp = ({ name, members }, rank) =>
    h(
      "li.split",
      h("span.camp", h("span.swatch", { style: { background: colourOf(rank) } }), name),
      h("span.meta", counted(members.length, "member")),
    );
  const edge = ({ a, b, ...rest }) =>
    h(
      "li.split",
      choice(`${names.get(a)} and ${names.get(b)}`, () => choose([a, b])),
      relationTag(rest),
    );
  const strongest = edges.toSorted(
    (x, y) => y.evidence * Math.abs(y.weight) - x.evidence * Math.abs(x.weight),
  );
  return [
    fellowships.length > 0 &&
      section(
        "Fellowships",
        folded(fellowships, 8, (shown) => h("ul.compact", shown.map(camp))),
      ),
    section(
      "Strongest edges",
      folded(strongest, 8, (shown) => h("ul.compact", shown.map(edge))),
    ),
  ];
}

async function entityPanel({ ids: [name], choose, signal }) {
  const entity = await get("graph/entity", { name }, signal);
  const list = (title, items) =>
    items.length > 0 && [h("h3", title), folded(items, 6, (shown) => h("ul.compact", shown))];
  const other = ({ id, name, ...rest }) =>
    h(
      "li.split",
      choice(name, () => choose([entity.id, id])),
      relationTag(rest),
    );
  const stance = ({ label, stance }) => h("li.split", label, stance !== null && weightTag(stance));
  return section(
    closing(entity.name, choose),
    meta(
      entity.type,
      counted(entity.mentions, "mention"),
      entity.fellowship && `in the fellowship of ${entity.fellowship.name}`,
    ),
    meta(
      link("graph", { around: entity.name, a: entity.id }, "Centre on it"),
      link("search", { entity: entity.name }, "Articles"),
    ),
    list("Allies", entity.allies.map(other)),
    list("Opponents", entity.opponents.map(other)),
    list("Both for and against", entity.mixed.map(other)),
    list("Membership and staff", entity.memberships.map(other)),
    list("Only listed together", entity.listed.map(other)),
    list("Stances", entity.stances.map(stance)),
    h(".controls", entityButtons(entity)),
  );
}

async function edgePanel({ ids: [a, b], choose, signal }) {
  const edge = await get("graph/edge", { a, b }, signal);
  const rejected = edge.status !== "rejected";
  const overrule = () =>
    correct({ action: "reject_edge", a: edge.a, b: edge.b, rejected }, rejected ? "Rejected." : "Restored.");
  return section(
    closing(edge.names.join(" and "), choose),
    edgeDetails(edge),
    h(".controls", action(rejected ? "Reject this edge" : "Restore this edge", overrule)),
  );
}
