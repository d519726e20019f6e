// Search over the retained articles and tweets.
import { get } from "../lib/api.js";
import { h, marked, outside } from "../lib/dom.js";
import { time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { documentButtons } from "../parts/corrections.js";
import { watchField } from "../parts/developments.js";
import { empty, field, filters, heading, input, meta, opener, paged, row, select } from "../parts/layout.js";
import { pickButton } from "../parts/picks.js";
import { queryHelp, watchButton } from "../parts/watches.js";

const KINDS = [
  ["", "Both"],
  ["article", "Articles"],
  ["tweet", "Tweets"],
];

const PROMINENCE = [
  ["", "Any mention"],
  ["true", "Mainly about them"],
];
const ABOUT = 0.5; // the prominence from which a document is about the subject

export default async function ({ params, signal }) {
  const { q, watch, about, entity, source, kind, lang, since, until } = params;
  const load = (offset) =>
    get("search", { q, watch, about, entity, source, kind, lang, since, until, offset, limit: 20 }, signal);
  const watches = await watchField(watch, signal);
  const results = await load(0).then(
    (first) => (first.items.length ? paged(h("ul.card.rows"), first, hit, load) : empty("Nothing found.")),
    (error) => {
      if (![400, 422].includes(error.status)) throw error;
      return h("p.error", { role: "alert" }, error.message);
    },
  );
  return h(
    ".narrow",
    heading("Search", null, q && watchButton("Watch this query", { query: q })),
    filters(
      "search",
      {},
      h(
        ".query",
        input("q", q, { type: "search", "aria-label": "Words to find" }),
        h("button.primary", "Search"),
      ),
      queryHelp(),
      h(
        "details",
        { open: Boolean(watch || about || entity || source || kind || lang || since || until) },
        h("summary", "Filters"),
        h(
          ".fields",
          watches,
          field("How much it is about the words", select("about", PROMINENCE, about)),
          field("Actor named", input("entity", entity, { placeholder: "A person, body or place" })),
          field("Source", input("source", source)),
          field("Kind", select("kind", KINDS, kind)),
          field("Language code", input("lang", lang, { placeholder: "en for English" })),
          field("From", input("since", since, { placeholder: "2024-05-01 or 7d" })),
          field("To", input("until", until, { placeholder: "2024-05-31" })),
        ),
      ),
    ),
    results,
  );
}

function hit(found) {
  const { source, id, title } = found;
  return row(
    "li",
    h(
      "h2",
      opener(
        "article",
        { source, id },
        title ?? `${found.kind === "tweet" ? "A tweet" : "An article"} from ${source}`,
      ),
    ),
    found.text !== title && h("p", { dir: "auto" }, marked(found.text, found.marks)),
    h(
      ".split",
      meta(
        source,
        time(found.published_at),
        found.duplicate_of && `a copy of ${found.duplicate_of.source}`,
        found.prominence < ABOUT && "mentioned in passing",
        link("story", { id: found.story }, "its story"),
        found.url && outside(found.url, "original"),
      ),
      h(".controls", found.kind === "article" && pickButton(found), documentButtons(found)),
    ),
  );
}
