// Sources side by side, each mean with its interval.
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { number, pValue, percent } from "../lib/format.js";
import { link, remember } from "../lib/router.js";
import { intervals } from "../parts/charts.js";
import { FACTORS, INTERVAL, factorFigure } from "../parts/factors.js";
import {
  STYLE_NOTE,
  columns,
  empty,
  field,
  filters,
  folded,
  heading,
  note,
  opener,
  paged,
  row,
  section,
  select,
  tag,
} from "../parts/layout.js";
import { mutedTag } from "../parts/mutes.js";
import { terms } from "../parts/terms.js";

const PAGE = 40;
const MEASURES = Object.entries(FACTORS).map(([factor, [name]]) => [factor, name]);
const SPANS = [
  ["", "All time"],
  ["true", "Recent"],
];
const ORDERS = [
  ["", "Highest"],
  ["true", "Lowest"],
];

export default async function ({ params: { by = "opinion", recent, lowest_first }, all, signal }) {
  const load = (offset) => get("sources", { by, recent, lowest_first, offset, limit: PAGE }, signal);
  const first = await load(0);
  const title = heading("Sources", STYLE_NOTE);
  if (!first.total) return [title, empty("There are no sources yet. ", link("start", {}, "Add some news"))];

  const estimate = (source) => (recent ? source.recent : source)[by];
  // The wide intervals of sources with few articles would squeeze all the others into a corner.
  const ranked = first.items.filter(({ rank }) => rank);
  const scale = intervals((ranked.length > 1 ? ranked : first.items).map(estimate).filter(Boolean));
  const kept = { compare: all.getAll("compare") };
  const comparison = h(".stack.tight", { role: "status" });

  async function compare() {
    const source = (kept.compare = [...kept.compare]);
    if (source.length < 2)
      return fill(comparison, note("Tick two or more sources to test whether they differ."));
    const content = await get("sources/compare", { source, factor: by, recent }, signal).then(
      ({ items }) => verdict(items[0]),
      (error) => h("p.error", error.message),
    );
    return source === kept.compare && fill(comparison, content);
  }

  function sourceRow(source) {
    const [name, figures] = [source.source, estimate(source)];
    const onchange = ({ target }) => {
      kept.compare = kept.compare.filter((other) => other !== name).concat(target.checked ? [name] : []);
      remember("sources", { by, recent, lowest_first, ...kept });
      compare();
    };
    const [mean, low, high] = ["mean", "low", "high"].map((part) => factorFigure(by, figures?.[part]));
    return row(
      source.rank ? "li" : "li.uncertain",
      h("input", {
        type: "checkbox",
        "aria-label": `Compare ${name}`,
        checked: kept.compare.includes(name),
        onchange,
      }),
      h("span.name", opener("source", { name }, name), mutedTag("source", name)),
      scale.mark(figures),
      h("span.number", mean),
      h("span.number.soft.wide", figures?.low != null && `${low} to ${high}`),
      h("span.number.soft", number(figures?.count ?? 0)),
    );
  }

  await compare();
  const head = h(
    ".forest.head",
    h(
      "div",
      h("span"),
      h("span", "Source"),
      scale.axis(),
      h("span.number", "Mean"),
      h("span.number.wide", "95% interval"),
      h("span.number", "Articles"),
    ),
  );
  return [
    title,
    filters(
      "sources",
      kept,
      field("Measure", select("by", MEASURES, by)),
      field("Over", select("recent", SPANS, recent)),
      field("Order", select("lowest_first", ORDERS, lowest_first)),
    ),
    columns(
      section(
        FACTORS[by][0],
        note(
          FACTORS[by][1],
          " A point is a source's mean, and a hollow one has too few articles to be ranked. Those come last, the ones with most articles first.",
          " Only a source's own articles in English are counted.",
        ),
        terms({ "95% interval": `The bar around a point. ${INTERVAL}` }),
        head,
        paged(h("ul.forest"), first, sourceRow, load),
      ),
      h(".sticky", section("Do they differ?", comparison)),
    ),
  ];
}

function verdict({ factor, anova, pairs, groups }) {
  if (!anova) return note("These have too few articles to test.");
  const pair = ({ a, b, difference, p }) =>
    h(
      "li.split",
      h(
        "span",
        difference < 0 ? `${b} over ${a}` : `${a} over ${b}`,
        ` by ${factorFigure(factor, Math.abs(difference))}`,
      ),
      tag(pValue(p), p < 0.05 ? "positive" : null),
    );
  const few = groups.filter(({ uncertain }) => uncertain).map(({ name }) => name);
  return [
    h("p", h("strong", anova.p < 0.05 ? "Yes, by more than chance." : "Not by more than chance.")),
    note(
      `The source accounts for ${percent(anova.omega_squared)} of the variation between articles (ANOVA, ${pValue(anova.p)}). `,
      "p is how often chance alone would give a gap this large. Below 0.05, the gap is taken as real.",
    ),
    folded(
      pairs.toSorted((a, b) => a.p - b.p),
      6,
      (shown) => h("ul.lines", shown.map(pair)),
    ),
    note(
      "Each pair's p allows for the number of pairs (Scheffé's test). ",
      few.length > 0 && `Few articles: ${few.join(", ")}. `,
      STYLE_NOTE,
    ),
  ];
}
