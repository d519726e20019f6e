// Every statistic of one source.
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day, number, percent, span } from "../lib/format.js";
import { link } from "../lib/router.js";
import { muteButton } from "../parts/corrections.js";
import { FACTORS, factorFigure } from "../parts/factors.js";
import {
  STYLE_NOTE,
  articleLink,
  columns,
  heading,
  meta,
  note,
  section,
  table,
  tiles,
} from "../parts/layout.js";

export default async function ({ params, signal }) {
  const source = await get("source", { name: params.name }, signal);
  const name = source.source;
  const latest = await get("search", { source: name, limit: 8 }, signal);
  const cells = ([factor, [label, about]]) => {
    const show = (value) => factorFigure(factor, value);
    const { mean, low, high, median } = source[factor] ?? {};
    const title = h("span", { title: about }, link("sources", { by: factor }, label));
    return [
      title,
      show(mean),
      low == null ? "–" : `${show(low)} to ${show(high)}`,
      show(median),
      show(source.recent[factor]?.mean),
    ];
  };
  const classes = Object.entries(source.bias_classes ?? {}).map(
    ([kind, { share }]) => `${kind} ${(share * 100).toFixed(1)}%`,
  );
  const article = (hit) => h("li", articleLink(hit, hit.title ?? hit.text), meta(day(hit.published_at)));
  return [
    heading(
      name,
      span(source.first_at, source.last_at),
      link("search", { source: name }, "Search its articles"),
      muteButton("source", name),
    ),
    tiles([
      ["Articles", number(source.articles)],
      ["Agency copy", number(source.wire_copy)],
      ["Reprints", number(source.duplicates)],
      ["Sentences that read as opinion", percent(source.opinion_share)],
    ]),
    columns(
      section(
        "How it writes",
        note(STYLE_NOTE, source.uncertain && " It has too few articles for them to be certain."),
        source.measured
          ? table(
              ["Measure", "#Mean", "#95% interval", "#Median", `#Latest ${source.recent.articles}`],
              Object.entries(FACTORS).map(cells),
            )
          : note("Only a source's own articles in English are measured."),
        classes.length > 0 && note(`Bias words by class, as a share of all words: ${classes.join(", ")}.`),
      ),
      latest.items.length > 0 && section("Its latest", h("ul.lines", latest.items.map(article))),
    ),
  ];
}
