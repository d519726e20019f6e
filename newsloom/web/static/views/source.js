// Every statistic of one source.
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, day, number, percent, span } from "../lib/format.js";
import { link } from "../lib/router.js";
import { muteButton } from "../parts/corrections.js";
import { BIAS_CLASSES, FACTORS, INTERVAL, factorFigure } from "../parts/factors.js";
import { STYLE_NOTE, articleLink, columns, heading, meta, note, section, table } from "../parts/layout.js";
import { explainedTiles, terms } from "../parts/terms.js";

export default async function ({ params, signal }) {
  const source = await get("source", { name: params.name }, signal);
  const name = source.source;
  const latest = await get("search", { source: name, limit: 8 }, signal);
  const cells = ([factor, [label, about]]) => {
    const show = (value) => factorFigure(factor, value);
    const { mean, low, high, median } = source[factor] ?? {};
    const title = [link("sources", { by: factor }, label), h("p.note", about)];
    return [
      title,
      show(mean),
      low == null ? "–" : `${show(low)} to ${show(high)}`,
      show(median),
      show(source.recent[factor]?.mean),
    ];
  };
  const classes = Object.entries(source.bias_classes ?? {}).map(([kind, { share }]) =>
    h("li.split", capital(BIAS_CLASSES[kind] ?? kind), h("span.number", `${(share * 100).toFixed(1)}%`)),
  );
  const article = (hit) => h("li", articleLink(hit, hit.title ?? hit.text), meta(day(hit.published_at)));
  return [
    heading(
      name,
      span(source.first_at, source.last_at),
      link("search", { source: name }, "Search its articles"),
      muteButton("source", name),
    ),
    explainedTiles([
      ["Articles", number(source.articles), "All that it has sent."],
      ["Agency copy", number(source.wire_copy), "Articles that a news agency wrote."],
      ["Reprints", number(source.duplicates), "Copies of an earlier article."],
      ["Opinion", percent(source.opinion_share), "Sentences that read as the writer's own view."],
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
        source.measured > 0 &&
          terms({
            "95% interval": INTERVAL,
            Median: "Half of its articles score higher, and half lower.",
            Latest: "The mean of its most recent articles alone.",
          }),
      ),
      [
        latest.items.length > 0 && section("Its latest", h("ul.lines", latest.items.map(article))),
        classes.length > 0 &&
          section("Bias words by kind", note("As a share of all its words."), h("ul.compact", classes)),
      ],
    ),
  ];
}
