// The most coherent chain between two articles.
import { get } from "../lib/api.js";
import { h, outside } from "../lib/dom.js";
import { counted, figure, percent, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import {
  empty,
  field,
  filters,
  heading,
  meta,
  meter,
  note,
  opener,
  row,
  select,
  tag,
} from "../parts/layout.js";

const STRENGTHS = [
  ["", "0.5 or more"],
  ["0.8", "0.8 or more"],
  ["0.2", "0.2 or more"],
  ["0", "Any"],
];
const LENGTHS = [
  ["", "2 or more"],
  ["3", "3 or more"],
  ["4", "4 or more"],
  ["6", "6 or more"],
];

export default async function ({ params: { a, b, min_link, min_length }, signal }) {
  const [chain] = (await get("chains/connect", { a, b, min_link, min_length }, signal)).items;
  return h(
    ".narrow",
    heading(
      "From one article to another",
      chain &&
        `${counted(chain.articles.length, "article")}, with a coherence of ${figure(chain.coherence)}. Coherence, from 0 to 1, says how well the same few themes hold from end to end. A link's strength says how much two neighbours share.`,
    ),
    filters(
      "connect",
      { a, b },
      field("Each link's strength", select("min_link", STRENGTHS, min_link)),
      field("Articles", select("min_length", LENGTHS, min_length)),
    ),
    chain
      ? steps(chain)
      : empty("No such chain connects these two. Allow weaker links to see the best there is."),
  );
}

function steps({ articles, links, weakest, style }) {
  const step = (article, at) => [
    at > 0 && joint(links[at - 1], links.length > 1 && at - 1 === weakest),
    row(
      "li.card",
      h("h2", opener("article", { source: article.source, id: article.id }, article.title)),
      meta(
        article.source,
        time(article.published_at),
        link("story", { id: article.story }, "its story"),
        article.url && outside(article.url, "original"),
      ),
    ),
  ];
  return [
    h("ol.chain", articles.map(step)),
    style &&
      note(`${percent(style.opinion_share)} of these articles' sentences read as opinion. ${style.note}`),
  ];
}

function joint({ strength, words, repeat }, isWeakest) {
  const why = repeat ? "a repeat" : words.join(", ") || "no shared word";
  return h(
    "li.joint",
    h("span.score", meter(strength), figure(strength)),
    why,
    isWeakest && tag("weakest link", "warning"),
  );
}
