// A story's coherence, sentiment, sources and camps.
import { fill, h } from "../lib/dom.js";
import { counted, day, figure, minute, percent } from "../lib/format.js";
import { link } from "../lib/router.js";
import { lineChart, shareBar } from "./charts.js";
import { SENTIMENTS } from "./documents.js";
import { SCALE, relationTag } from "./edges.js";
import {
  STYLE_NOTE,
  articleLink,
  folded,
  meta,
  meter,
  note,
  quotation,
  section,
  table,
  tag,
} from "./layout.js";
import { terms } from "./terms.js";

const SOURCES_SHOWN = 8;
const EDGES_SHOWN = 4;
const MOST_EDGES = 30;

export function coherence({ coherence: now, coherence_history: history }) {
  if (!history.length) return null;
  const detail = h(".weakest");
  const end = (article) =>
    h("li", article.title ? articleLink(article, article.title) : `An article from ${article.source}`);
  const choose = (at) => {
    const { weakest, coherence: value, at: when } = history[at];
    fill(
      detail,
      meta(minute(when), `coherence ${figure(value)}`),
      h("h3", `Weakest link: ${figure(weakest.strength)}`),
      note("The two neighbouring articles that have least in common, on the same scale."),
      h("ol.bullets", end(weakest.from), end(weakest.to)),
      note(weakest.words.length ? `They share: ${weakest.words.join(", ")}.` : "They share no telling word."),
    );
  };
  const points = history.map((point) => ({ label: day(point.at), value: point.coherence }));
  const lowest = points.findLastIndex(({ value }) => points.every((other) => value <= other.value));
  choose(lowest);
  return section(
    [h("h2", "Coherence"), h("span.score", `now ${figure(now)}`)],
    note(
      "How well its latest articles follow on from one another, from 0 to 1. A fall may mean that the story has turned, or holds a stray article.",
    ),
    points.length > 1 &&
      lineChart("Coherence after each update", points, { chosen: lowest, choose, height: 130 }),
    detail,
  );
}

export function sentiment({ sentiment: mood }) {
  if (!mood) return null;
  const bar = (label, shares) =>
    shares && [meta(label), shareBar(SENTIMENTS.map((tone) => [tone, shares[tone]]))];
  const shift = ({ at, towards, before, after }) =>
    note(`${minute(at)}: from ${percent(before[towards])} ${towards} to ${percent(after[towards])}.`);
  return section(
    "Tweet sentiment",
    note("How positive or negative its tweets are, as a model reads them."),
    bar(`${counted(mood.voices, "author")}, each counted once`, mood.shares),
    JSON.stringify(mood.recent) !== JSON.stringify(mood.shares) && bar("The latest authors", mood.recent),
    bar(`${counted(mood.reach, "tweet")}, with every repost counted`, mood.reach_shares),
    h(
      "p.legend",
      SENTIMENTS.map((tone) => tag(tone, tone)),
    ),
    mood.shifts.map(shift),
  );
}

export function sources({ sources: all, style }) {
  const styles = new Map(style?.sources.map((row) => [row.source, row]));
  const cells = ({ source, articles }) => {
    const { opinion, usual_opinion: usual } = styles.get(source) ?? {};
    return [
      link("source", { name: source }, source),
      articles,
      h("span.score", opinion >= 0 && meter(opinion), figure(opinion)),
      figure(usual),
    ];
  };
  const draw = (shown) => table(["Source", "#Articles", "#Opinion", "#Usually"], shown.map(cells));
  const balance = style && `${percent(style.opinion_share)} of its sentences read as opinion. `;
  return (
    all.length > 0 &&
    section(
      "Sources",
      folded(all, SOURCES_SHOWN, draw),
      terms({
        Opinion: "The chance that one of its sentences on this story gives the writer's own view.",
        Usually: "The same, over all that the source has written.",
      }),
      note(balance, STYLE_NOTE),
    )
  );
}

export function camps({ camps: { dipoles, edges } }) {
  const relation = ({ a, b, names, examples, ...rest }) =>
    h(
      "li",
      h("p.split", link("graph", { a, b }, names.join(" and ")), relationTag(rest)),
      examples[0] && quotation({ ...examples[0], at: null }),
    );
  return (
    edges.length > 0 &&
    section(
      "Who is for and against whom",
      note(`As this story's sentences report it. ${SCALE}`),
      dipoles
        .slice(0, 2)
        .map(({ names }) => h("p", h("strong", names[0]), " against ", h("strong", names[1]))),
      folded(
        edges.slice(0, MOST_EDGES),
        EDGES_SHOWN,
        (shown) => h("ul.lines", shown.map(relation)),
        "Show more",
      ),
    )
  );
}
