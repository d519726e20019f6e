// A watch's coverage report. Every count is a link to the documents behind it.
import { address } from "../lib/api.js";
import { h, marked } from "../lib/dom.js";
import { capital, counted, day, number, percent, zone } from "../lib/format.js";
import { href, link } from "../lib/router.js";
import { shareBar } from "./charts.js";
import { credit, field, filters, folded, input, note, section, select, table } from "./layout.js";
import { explainedTiles } from "./terms.js";

const TONES = ["negative", "neutral", "positive"];
const MAX_BARS = 92;
export const UNLISTED = "Not listed";
export const TONE_NOTE =
  "Tone is towards the watch's subject, as a model reads the English sentences that name it. " +
  "Net tone is the positive share less the negative share, from −100 to +100.";

/** What to ask the API for. The last day is part of the period. */
export function reportQuery({ id, rival, from, to }) {
  return { watch: [id, ...rival].filter(Boolean), since: from, until: to && dayAfter(to), timezone: zone };
}

export function reportFilters({ id, rival, from, to }, watches, wanted) {
  const others = [
    ["", "None"],
    ...watches.filter((each) => each.id !== id).map((each) => [each.id, each.id]),
  ];
  const rivals = [...rival, ""].slice(0, others.length - 1);
  return filters(
    "watch",
    { id },
    field("From", input("from", from, { type: "date" })),
    field("To", input("to", to, { type: "date" })),
    rivals.map((chosen, at) => field(at ? "And with" : "Compare with", select(`rival${at}`, others, chosen))),
    h("button", "Show"),
    h(".controls.downloads", downloads(wanted)),
  );
}

const downloads = (wanted) =>
  Object.entries({ html: "Page to print", csv: "Figures as CSV", mentions: "Documents as CSV" }).map(
    ([format, name]) => h("a", { href: address("report", { ...wanted, format }) }, name),
  );

/** The sections of the first watch's report, and its place among the others. */
export function reportSections(report, { until }) {
  const { since, timezone, watches } = report;
  const [own] = watches;
  const count = (value, filter, watch = own.watch, text = number(value)) =>
    value ? link("mentions", { watch, since, until, timezone, ...filter }, text) : text;
  const tile = (name, key, filter, sentence) => [
    name,
    [
      count(own.current[key], filter),
      own.comparable && h("small.soft", ` (${number(own.previous[key])} before)`),
    ],
    sentence,
  ];
  const rows = (name, found, label, filter) =>
    folded(found, 10, (shown) =>
      table(
        [name, "#Documents", "#Reprints", "#Negative", "#Positive", "#Net tone"],
        shown.map((row) => [
          h("bdi", label(row)),
          count(row.documents, filter(row)),
          count(row.reprints, { ...filter(row), kind: "reprint" }),
          ...["negative", "positive"].map((tone) => count(row[tone], { ...filter(row), tone })),
          netTone(row.tone),
        ]),
      ),
    );
  const side = (title, { holders, quotes }, role) =>
    holders.length + quotes.length > 0 &&
    section(
      title,
      h(
        "ul.lines",
        holders.map(({ name, documents, quote }) => {
          const where = count(documents, { [role]: name }, own.watch, `in ${counted(documents, "document")}`);
          return h("li", h("p", h("strong", { dir: "auto" }, name), " ", where), quotation(quote));
        }),
        // Without a heading, these would read as the last holder's words.
        quotes.map((quote, at) =>
          h("li", !at && holders.length > 0 && h("p", h("strong", "Other sentences")), quotation(quote)),
        ),
      ),
    );
  return h(
    ".stack.report",
    note(
      `${report.period}, compared with ${report.previous_period}. `,
      own.notes.join(" "),
      " Every count opens its documents.",
    ),
    explainedTiles([
      tile("Documents", "documents", {}, "Articles and tweets that match the watch."),
      tile("About the subject", "about", { prominence: "about" }, "More than a passing mention."),
      tile("Reprints", "reprints", { kind: "reprint" }, "Copies of an earlier document."),
      ...(own.current.tweets
        ? [tile("Tweets", "tweets", { kind: "tweet" }, "Posts on social platforms.")]
        : []),
      tile("Negative", "negative", { tone: "negative" }, "Mostly negative towards the subject."),
      tile("Positive", "positive", { tone: "positive" }, "Mostly positive towards the subject."),
    ]),
    watches.length > 1 && shareOfVoice(watches, count),
    own.current.documents > 0 && section("Volume and tone", volume(own, timezone), note(TONE_NOTE)),
    own.developments.length > 0 &&
      section("Top developments", h("ul.lines", own.developments.map(development))),
    h(
      ".columns.even",
      side("Who backs it", own.backing, "backer"),
      side("Who criticises it", own.criticism, "critic"),
    ),
    own.sources.length > 0 &&
      section(
        "Who covered it",
        note(
          `${counted(own.source_count, "source")}, from ${counted(own.voices, "independent publisher or author", "independent publishers or authors")}. `,
          own.reach !== null && `Their reach, summed over the documents, is ${number(own.reach)}. `,
          link("coverage", {}, "Load a source list"),
          " to break this down by owner, country or leaning.",
        ),
        rows(
          "Source",
          own.sources,
          ({ source }) => source,
          ({ source }) => ({ source }),
        ),
        own.breakdowns.map(({ column, groups }) =>
          rows(
            capital(column),
            groups,
            ({ group }) => group ?? UNLISTED,
            ({ group }) => ({ group: `${column}=${group ?? ""}` }),
          ),
        ),
      ),
  );
}

function shareOfVoice(watches, count) {
  const cells = ({ watch, current, previous }) => [
    link("watch", { id: watch }, watch),
    count(current.documents, {}, watch),
    percent(current.share_of_voice),
    percent(previous.share_of_voice),
    current.tone !== null && toneBar(current),
    netTone(current.tone),
  ];
  return section(
    "Share of voice",
    table(["Watch", "#Documents", "#Share", "#Before", "Tone", "#Net tone"], watches.map(cells)),
    note(
      "Each watch's part of the documents of all these watches, in this period and the one before. ",
      TONE_NOTE,
    ),
  );
}

/** A bar for each day, or for each few days of a long period. */
function volume({ watch, days }, timezone) {
  const size = Math.ceil(days.length / MAX_BARS);
  const bars = Array.from({ length: Math.ceil(days.length / size) }, (_, at) =>
    days.slice(at * size, (at + 1) * size),
  );
  const sum = (bar, key) => bar.reduce((total, each) => total + each[key], 0);
  const most = Math.max(...bars.map((bar) => sum(bar, "documents")));
  const draw = (bar) => {
    const [since, last, documents] = [bar[0].date, bar.at(-1).date, sum(bar, "documents")];
    const title = `${[...new Set([since, last].map(day))].join(" to ")}: ${counted(documents, "document")}`;
    const parts = TONES.map((tone) => [tone, sum(bar, tone)]);
    parts.push(["unjudged", parts.reduce((left, [, part]) => left - part, documents)]);
    const target = documents > 0 && href("mentions", { watch, since, until: dayAfter(last), timezone });
    return h(
      "a",
      { href: target, title, style: { height: `${(100 * documents) / most}%` } },
      parts.map(([tone, part]) => part > 0 && h("span", { "data-tone": tone, style: { flex: part } })),
    );
  };
  const about = `A bar is ${counted(size, "day")}, and the tallest is ${number(most)}. Orange is negative, blue positive, and grey neutral or not judged.`;
  return h(
    "figure.volume",
    h("div", bars.map(draw)),
    h("figcaption.note", h("span", day(days[0].date)), h("span", day(days.at(-1).date)), h("span", about)),
  );
}

function development({ id, title, document, url, at, voices }) {
  return h(
    "li",
    h("h3", { dir: "auto" }, link("development", { id }, title)),
    credit(document, url, at, counted(voices, "independent source")),
  );
}

function quotation({ text, marks, document, url, date }) {
  return h("blockquote", h("p", { dir: "auto" }, marked(text, marks)), credit(document, url, date));
}

function toneBar(row) {
  const judged = row.negative + row.neutral + row.positive;
  return shareBar(TONES.map((tone) => [tone, row[tone] / judged]));
}

function netTone(tone) {
  return tone === null ? "–" : `${tone > 0 ? "+" : ""}${Math.round(tone * 100)}`.replace("-", "−");
}

function dayAfter(date) {
  return new Date(Date.parse(date) + 86_400_000).toJSON()?.slice(0, 10);
}
