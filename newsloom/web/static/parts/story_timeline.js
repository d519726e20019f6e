// A story's developments in the order in which they were reported.
import { h } from "../lib/dom.js";
import { day, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { support } from "./developments.js";
import { languageTag } from "./languages.js";
import { articleLink, folded, meta, note, opener, section } from "./layout.js";

const SHOWN = 6;
const dot = (importance) => ({ style: { "--importance": importance } });

/** `developments` is a page of them, the most important first. A story of tweets has only its days. */
export function storyTimeline({ id, timeline: days }, { items, total }) {
  const ranked = items.length ? items : days.toSorted((a, b) => b.importance - a.importance);
  const when = ({ at, date }) => Date.parse(at ?? date);
  // The first is always shown, since the others follow from it.
  const [first] = ranked.toSorted((a, b) => when(a) - when(b));
  const entries = ranked.toSorted((a, b) => Number(b === first) - Number(a === first));
  const inOrder = (shown) =>
    h("ol.timeline", shown.toSorted((a, b) => when(a) - when(b)).map(items.length ? development : dayEntry));
  return (
    entries.length > 0 &&
    section(
      [
        h("h2", "Developments in time"),
        total > items.length && link("developments", { story: id, hours: "all" }, `See all ${total}`),
      ],
      note("What happened, the earliest first. A larger dot marks more important news."),
      folded(entries, SHOWN, inOrder),
    )
  );
}

function development(found) {
  const { id, title, text, text_from, at, importance } = found;
  return h(
    "li",
    { ...dot(importance), "data-row": true, tabindex: -1 },
    meta(h("strong", time(at)), articleLink(text_from, text_from.source), support(found), languageTag(found)),
    h("h3", opener("development", { id }, title)),
    text !== title && h("p", { dir: "auto" }, text),
  );
}

function dayEntry({ date, importance, text, document }) {
  return h(
    "li",
    dot(importance),
    meta(h("strong", `${day(date)} (UTC)`), document && articleLink(document, document.source)),
    h("p", { dir: "auto" }, text),
  );
}
