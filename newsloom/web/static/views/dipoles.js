// Opposed fellowships, and each side's attitude to each topic.
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, day, figure, percent, signed } from "../lib/format.js";
import { href, link } from "../lib/router.js";
import { lineChart, stances } from "../parts/charts.js";
import { SCALE } from "../parts/edges.js";
import { columns, empty, folded, heading, meta, note, quotation, section } from "../parts/layout.js";
import { terms } from "../parts/terms.js";

const TOPICS_SHOWN = 12;
const badge = (side) => h("span.side", { "data-side": side }, "AB"[side]);

export default async function ({ params: { id }, signal }) {
  const [{ items }, camps] = await Promise.all([
    get("graph/dipoles", { limit: 100 }, signal),
    get("graph/fellowships", { limit: 500 }, signal),
  ]);
  const title = heading(
    "Camps",
    "A camp is a group of actors who back one another, belong to one body or share opponents. These are the camps that oppose each other, and the topics that divide them.",
  );
  if (!items.length) return [title, empty("No two camps oppose each other yet.")];
  const asked = items.find((dipole) => dipole.id === id);
  const dipole = asked ?? items[0];
  const { days } = await get("graph/history", { dipole: dipole.id }, signal).catch(() => ({ days: [] }));
  const side = (key, at) => {
    const { members = [], names = [] } = camps.items.find((camp) => camp.id === key) ?? {};
    const chips = members.map((a, i) => link("actor", { name: a }, names[i]));
    return h(
      "div",
      h("h2", badge(at), dipole.names[at]),
      folded(chips, 6, (shown) => h("p.chips", shown)),
    );
  };
  const entry = (each) =>
    h(
      "li",
      h(
        "a.plain",
        { href: href("dipoles", { id: each.id }), "aria-current": each === dipole && "true" },
        each.names.join(" against "),
      ),
      meta(`${percent(each.negative_share)} of relations hostile`, counted(each.topics.length, "topic")),
    );
  return [
    title,
    columns(
      [
        id && !asked && empty("Those two camps no longer oppose each other. This is the strongest pair now."),
        h(
          "section.card",
          h(".sides", [dipole.a, dipole.b].map(side)),
          note(
            `${percent(dipole.negative_share)} of the ${counted(dipole.across, "relation")} between them are hostile. `,
            `Their balance is ${dipole.exact ? "" : "at least "}${figure(dipole.balance)}, where 1 means only support within each camp, and only hostility between them.`,
          ),
        ),
        section("Topics", topics(dipole, signal)),
        days.length > 1 && strength(days),
      ],
      section(
        "Opposed camps, the strongest first",
        folded(items, 10, (shown) => h("ul.lines", shown.map(entry))),
      ),
    ),
  ];
}

function strength(days) {
  const points = days.map((each) => ({ label: day(each.day), value: each.strength }));
  const detail = h("p.meta");
  const choose = (at) => {
    const { label, value } = points[at];
    const divided = days[at].topics.slice(0, 3).join(", ");
    fill(
      detail,
      link("graph", { on: days[at].day }, label),
      ` (UTC): ${figure(value, 1)}`,
      divided && `, divided on ${divided}`,
    );
  };
  const most = Math.max(...points.map(({ value }) => value));
  return section(
    "Strength in time",
    note("How much hostility the news reported between the two camps. Older sentences count for less."),
    lineChart("Strength by day", points, { most, chosen: points.length - 1, choose }),
    detail,
  );
}

function topics(dipole, signal) {
  if (!dipole.topics.length) return empty("There is no topic on which both sides have taken a stance.");
  const axis = h(
    ".topic.head",
    h("span", "Topic"),
    h("span.split", h("span", "Against"), h("span", "For")),
    h("span.number", "Polarization"),
  );
  return [
    axis,
    folded(dipole.topics, TOPICS_SHOWN, (shown) => shown.map((each) => topic(dipole, each, signal))),
    terms({
      Stance: `Where a camp's sentences on a topic stand, on average. ${SCALE} Open a topic to read them.`,
      Polarization:
        "How far apart the two camps stand, from 0 to 1. It is lower where there are few sentences.",
    }),
  ];
}

function topic(dipole, { id, label, kind, polarization, stances: values, quotes }, signal) {
  const history = h("div");
  async function showHistory() {
    const found = await get("graph/topic", { name: id }, signal).catch(() => null);
    const points = found?.dipoles.find((each) => each.id === dipole.id)?.history ?? [];
    const series = points.map((point) => ({ label: day(point.at), value: point.polarization }));
    fill(
      history,
      series.length > 1 && [
        meta("Polarization over time"),
        lineChart("Polarization over time", series, { height: 110 }),
      ],
    );
  }
  const said = (value, side) =>
    h(
      ".stack.tight",
      h("h3", badge(side), `Stance ${signed(value)}`),
      [...Map.groupBy(quotes[side], ({ text }) => text).values()].map(([quote]) => quotation(quote)),
    );
  return h(
    "details.divide",
    { ontoggle: showHistory },
    h(
      "summary.topic",
      h("span", label),
      stances(values, dipole.names),
      h("span.number", kind === "consensus" ? h("span.soft", "agreed") : figure(polarization)),
    ),
    h(".sides", values.map(said)),
    history,
  );
}
