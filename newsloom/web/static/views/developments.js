// What happened, the most important first.
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { link } from "../lib/router.js";
import { IMPORTANCE, developmentRow, latestNews, watchField } from "../parts/developments.js";
import { freshButton } from "../parts/fresh.js";
import { empty, field, filters, heading, input, note, paged, select } from "../parts/layout.js";
import { sinceOf } from "../parts/summary.js";

const PAGE = 30;
const SPANS = [
  ["", "A day"],
  ["72", "3 days"],
  ["168", "A week"],
  ["720", "30 days"],
  ["all", "All"],
];

export default async function ({ params: { hours, story, watch, matching }, signal }) {
  const since = hours === "all" ? null : sinceOf(await latestNews(signal), hours);
  const load = (offset, limit = PAGE) =>
    get("developments", { since, story, watch, matching, offset, limit }, signal);
  const [first, watches] = await Promise.all([load(0), watchField(watch, signal)]);
  const periods = field("Back from the latest news", select("hours", SPANS, hours));
  const query = field("Matching", input("matching", matching, { placeholder: "a query" }));
  const count = ({ total }) => total;
  return h(
    ".narrow",
    heading(
      "Developments",
      `Each thing that happened${story ? " in this story" : ""}, once, the most important first.`,
      story && link("story", { id: story }, "The story"),
      link("briefing", { watch }, "As a briefing"),
    ),
    filters("developments", { story }, periods, watches, query),
    freshButton("Show the latest", count(first), async () => count(await load(0, 1)), signal),
    first.items.length
      ? paged(h("ul.card.rows"), first, developmentRow, load)
      : empty("Nothing was reported in that time."),
    first.items.length > 0 && h(".rest", note(IMPORTANCE)),
  );
}
