// Who supports and who opposes whom, on any day, as a picture or a table.
import { address, get } from "../lib/api.js";
import { toast } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { go, link, remember } from "../lib/router.js";
import { daySlider } from "../parts/day_slider.js";
import { SCALE, relationTag } from "../parts/edges.js";
import { choice, graphPanel, strongestFirst } from "../parts/graph_panels.js";
import { columns, empty, field, filters, folded, heading, input, select, table } from "../parts/layout.js";
import { network } from "../parts/network.js";
import { terms } from "../parts/terms.js";

const SIZES = ["20", "40", "80", "160"].map((size) => [size, size]);
const FORMS = [
  ["", "Picture"],
  ["table", "Table"],
];
const NARROW = 600;
const ROWS_SHOWN = 25;
const SUGGESTIONS = 8;

export default async function ({ params: { around, limit, as, on, a, b }, signal }) {
  const size = limit ?? (innerWidth < NARROW ? "20" : "40");
  const kept = { on };
  const load = () => get("graph/core", { around, limit: size, on: kept.on }, signal);
  const download = h("a.aside", "Download for Gephi");
  const controls = filters(
    "graph",
    kept,
    actorSearch(around, (name) => go("graph", { around: name, limit, as, ...kept }), signal),
    field("Actors", select("limit", SIZES, size)),
    field("Show as", select("as", FORMS, as)),
    download,
  );
  const [count, stage, panel] = [h("span"), h(".card"), h(".stack")];
  const title = heading("Graph", ["Who supports and who opposes whom, as the news reports it. ", count]);
  let graph, names, drawing, ids;

  async function choose(chosen, moveFocus = true) {
    ids = chosen;
    remember("graph", { around, limit, as, ...kept, a: ids[0], b: ids[1] });
    drawing?.highlight(ids);
    const context = { graph, names, ids, on: kept.on, choose, signal };
    const content = await graphPanel(context).catch((error) => empty(error.message));
    if (ids !== chosen) return;
    const hadFocus = panel.contains(document.activeElement);
    fill(panel, content);
    if (!moveFocus) return;
    // A keyboard would otherwise have to pass every other actor on its way to the panel.
    if (hadFocus || stage.querySelector(":focus-visible")) panel.querySelector("button, summary")?.focus();
    const isBelow = panel.getBoundingClientRect().top > stage.getBoundingClientRect().bottom;
    if (ids.length && (isBelow || as)) panel.scrollIntoView({ block: "nearest" });
  }

  function show(found, chosen) {
    graph = found;
    names = new Map(graph.entities.map(({ id, name }) => [id, name]));
    count.textContent = `It shows ${names.size} of the ${counted(graph.connected, "actor")} with relations.`;
    download.href = address("graph", { format: "gexf", ...kept });
    drawing = graph.edges.length && !as ? network(graph, choose) : null;
    if (!graph.edges.length) fill(stage, empty("No relation was known on this day."));
    else fill(stage, drawing ? [drawing.element, legend()] : relationTable(graph, names, choose));
    return choose(chosen, false);
  }

  async function travel(date) {
    kept.on = date;
    stage.ariaBusy = "true";
    const found = await load().catch((error) => signal.aborted || toast(error.message));
    if (kept.on !== date || signal.aborted) return;
    stage.ariaBusy = "false";
    if (found) await show(found, [...ids]);
  }

  const first = await load().catch((error) => {
    if (error.status !== 400) throw error;
    return { error: error.message, edges: [] };
  });
  if (first.error || !(first.edges.length || a || on)) {
    download.remove();
    const why = first.error ?? "No relation is known yet. One takes sentences from several publishers.";
    return [title, controls, empty(why)];
  }
  await show(first, [a, b].filter(Boolean));
  const { first_day, last_day } = first;
  if (first_day && first_day < last_day) controls.append(daySlider(first_day, last_day, on, travel));
  return [title, controls, columns(stage, panel)];
}

/** Suggests names while the user types. */
function actorSearch(value, choose, signal) {
  const options = h("datalist", { id: "actors" });
  const box = input("around", value, { type: "search", list: "actors", placeholder: "A name" });
  box.oninput = async ({ inputType }) => {
    const containing = box.value;
    // Picking a suggestion, or clearing the box by its button, is not typing.
    if (!inputType || inputType === "insertReplacementText") return choose(containing);
    const found = await get("graph/entities", { containing, limit: SUGGESTIONS }, signal).catch(() => null);
    if (!found || box.value !== containing) return;
    fill(
      options,
      found.items.map(({ name }) => h("option", { value: name })),
    );
  };
  return [field("Find an actor", box), options];
}

const legend = () =>
  h(
    "p.note.legend",
    h("span.key.for", "Support"),
    h("span.key.against", "Hostility"),
    h("span.key.mixed", "Both"),
    h("span.key.member", "One belongs to the other"),
    h("span.key.listed", "Only listed together"),
    "A larger dot is named more often, and its colour is its camp's. A thicker line has more evidence: ",
    "choose one to read its sentences.",
  );

function relationTable({ edges }, names, choose) {
  const cells = ({ a, b, ...edge }) => [
    [link("actor", { name: a }, names.get(a)), " and ", link("actor", { name: b }, names.get(b))],
    relationTag(edge),
    choice(number(edge.observations), () => choose([a, b]), {
      "aria-label": `Read the ${edge.observations} sentences on ${names.get(a)} and ${names.get(b)}`,
    }),
    number(edge.voices),
  ];
  return [
    terms({
      Relation: `${SCALE} “Member” means that one belongs to the other, or works for it.`,
      Sentences: "How many report it. Choose the number to read them.",
    }),
    folded(strongestFirst(edges), ROWS_SHOWN, (shown) =>
      table(["Actors", "Relation", "#Sentences", "#Publishers"], shown.map(cells)),
    ),
  ];
}
