// A period's developments, as they would be forwarded.
import { address, get } from "../lib/api.js";
import { h, outside } from "../lib/dom.js";
import { isDate, zone } from "../lib/format.js";
import { link } from "../lib/router.js";
import { alone, latestNews, watchField } from "../parts/developments.js";
import { languageTag } from "../parts/languages.js";
import {
  empty,
  field,
  filters,
  heading,
  input,
  meta,
  note,
  opener,
  row,
  select,
  tag,
} from "../parts/layout.js";
import { sinceOf } from "../parts/summary.js";
import { zoneButton, zoneName } from "../parts/zone.js";
import { watchTitle } from "../parts/watches.js";

const SPANS = [
  ["", "A day"],
  ["6", "6 hours"],
  ["72", "3 days"],
  ["168", "A week"],
  ["720", "30 days"],
];

export default async function ({ params: { hours, day, watch }, signal }) {
  const wanted = { ...period(day || (await latestNews(signal)), hours), watch, timezone: zone };
  const [briefing, watches] = await Promise.all([get("digest", wanted, signal), watchField(watch, signal)]);
  const parts = [
    ["Watches", briefing.watches],
    ["Top stories", briefing.stories, briefing.note],
    ["Polarization", briefing.polarization],
  ]
    .filter(([, items]) => items.length)
    .map(([name, items, more]) => [
      h("h2.group", name),
      h("ul.card.rows", items.map(item)),
      more && note(more),
    ]);
  const download = (format, name) => h("a", { href: address("digest", { ...wanted, format }) }, name);
  return h(
    ".narrow",
    heading(
      "Briefing",
      `${briefing.title.replace("Briefing", "The news")} (${zoneName()})`,
      download("text", "Text"),
      download("markdown", "Markdown"),
      download("html", "HTML"),
    ),
    filters(
      "briefing",
      {},
      field("Length", select("hours", SPANS, hours)),
      field("Last day", input("day", day, { type: "date" })),
      watches,
      h("button", "Show"),
      zoneButton("Change time zone"),
    ),
    parts.length ? parts : empty("Nothing new."),
  );
}

/** A period that ends with a day is sent with no offset, so that the server reads it in the chosen zone. */
function period(last, hours) {
  if (!isDate(last)) return { since: sinceOf(last, hours) };
  const until = new Date(Date.parse(last) + 86_400_000).toJSON();
  return until && { since: sinceOf(until, hours).slice(0, -1), until: until.slice(0, -1) };
}

function item({ title, lines, story, watch, note: more }) {
  const target = story ? ["story", { id: story }] : watch ? ["watch", { id: watch }] : ["dipoles", {}];
  const entry = (line) =>
    h(
      "li",
      line.title &&
        line.title !== title &&
        h("h4", { dir: "auto" }, link("development", { id: line.development }, line.title)),
      line.text !== line.title && h("p", { dir: "auto" }, line.text),
      line.later.length > 0 &&
        h(".updated", h("p", h("strong", "Since updated."), ` ${line.later.join("; ")}`)),
      meta(
        line.at && h("time", { datetime: line.at }, line.when),
        [line, ...line.also].map(({ source, url }) => outside(url, source)),
        line.update && tag("Updates earlier news"),
        line.stands_alone && alone(),
        languageTag(line),
      ),
    );
  const name = watch ? watchTitle({ id: watch, query: title }) : title;
  return row(
    "li",
    h("h3", opener(...target, watch ? `Watch: ${name}` : name)),
    h("ul.lines", lines.map(entry)),
    more && note(more),
  );
}
