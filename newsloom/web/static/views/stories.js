// Stories by activity or size.
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, number, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { storyButtons } from "../parts/corrections.js";
import { activity, freshButton } from "../parts/fresh.js";
import { empty, field, filters, heading, input, meta, opener, paged, row, select } from "../parts/layout.js";

const PAGE = 30;
const ORDERS = [
  ["", "Latest"],
  ["size", "Largest"],
];
const SPANS = [
  ["", "Any time"],
  ["6h", "Last 6 hours"],
  ["24h", "Last day"],
  ["7d", "Last week"],
  ["30d", "Last 30 days"],
];
const SIZES = [
  ["", "Any"],
  ["1", "1 or more"],
  ["2", "2 or more"],
  ["5", "5 or more"],
  ["10", "10 or more"],
];

export default async function ({ params: { order, since, min_articles, matching }, signal }) {
  const load = (offset, limit = PAGE) =>
    get("stories", { order, since, min_articles, matching, offset, limit }, signal);
  const first = await load(0);
  const top = ({ items }) => items.slice(0, 3).map(activity);
  return [
    heading(
      "Stories",
      "A story is all the articles and tweets about one event.",
      link("coverage", {}, "Who covers what"),
      link("findings", {}, "Deep findings"),
    ),
    filters(
      "stories",
      {},
      field("Order", select("order", ORDERS, order)),
      field("Active", select("since", SPANS, since)),
      field("Articles", select("min_articles", SIZES, min_articles)),
      field("Matching", input("matching", matching, { placeholder: "a query" })),
    ),
    freshButton("Show the latest", top(first), async () => top(await load(0, 3)), signal),
    first.items.length
      ? paged(h("ul.card.rows"), first, storyRow, load)
      : empty(
          since || min_articles || matching
            ? "No story matches."
            : ["There are no stories yet. ", link("start", {}, "Add some news")],
        ),
  ];
}

function storyRow(story) {
  const [count, noun] = story.articles ? [story.articles, "article"] : [story.tweets, "tweet"];
  const { sources } = story;
  const named = sources
    .slice(0, 3)
    .map(({ source }) => source)
    .join(", ");
  return row(
    "li.story",
    h(".size", h("strong", number(count)), count === 1 ? noun : `${noun}s`),
    h(
      "div",
      h("h2", opener("story", { id: story.id }, story.title || "Untitled")),
      story.summary.length > 0 && h("p.lead", { dir: "auto" }, story.summary[0].text),
      meta(
        time(story.last_at),
        sources.length > 3 ? `${named} and ${sources.length - 3} more` : named,
        story.articles > 0 && story.tweets > 0 && counted(story.tweets, "tweet"),
      ),
    ),
    h(".controls", storyButtons(story)),
  );
}
