// The running summary of a story or a watch, and what has changed in it.
import { h, marked } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { correctionRow } from "./history.js";
import { languageTag } from "./languages.js";
import { credit, empty, filters, folded, note, section, select, tag } from "./layout.js";

const SPANS = [
  ["", "Its last day"],
  ["6", "Its last 6 hours"],
  ["72", "Its last 3 days"],
  ["720", "Its last 30 days"],
];
const LINES_SHOWN = 5;
const NEWS_SHOWN = 3;

/** Counted back from the latest document, so that an old story has changes too. */
export function sinceOf(lastAt, hours) {
  const start = new Date(Date.parse(lastAt) - (Number(hours) || 24) * 3_600_000);
  return start.toJSON();
}

export function summarySection(lines) {
  const list = folded(lines, LINES_SHOWN, (shown) => h("ul.lines", shown.map(line)));
  return section("Summary", lines.length ? list : empty("No article has given it a summary yet."));
}

export function changesSection(view, params, changes, corrections = []) {
  const spans = select("hours", SPANS, params.hours);
  spans.ariaLabel = "Changes in";
  const dropped = changes.removed.map(({ text, reason }) => note(h("del", text), ` (${reason})`));
  return section(
    [h("h2", "What changed"), filters(view, params, spans)],
    changes.news.length
      ? folded(changes.news.toReversed(), NEWS_SHOWN, (news) => h("ul.lines", news.map(line)))
      : empty("Nothing important was new in that time."),
    dropped.length > 0 &&
      h("details", h("summary", `${counted(dropped.length, "line")} left the summary`), dropped),
    !changes.complete && note("The changes that are kept do not reach back that far."),
    corrections.length > 0 && [
      h("h3", "Your corrections"),
      h("ul.lines.corrections", corrections.map(correctionRow)),
    ],
  );
}

function line({ text, marks, document, url, at, style, sources, lang }) {
  return h(
    "li",
    h("p", { dir: "auto" }, marked(text, marks), style === "opinion" && [" ", tag("opinion")]),
    credit(
      document,
      url,
      at,
      sources > 1 && `said by ${sources} publishers`,
      languageTag({ lang, only_in: null }),
    ),
  );
}
