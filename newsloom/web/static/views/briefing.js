// What changed in the watches, the top stories and the camps.
import { address, get } from "../lib/api.js";
import { h, outside } from "../lib/dom.js";
import { minute } from "../lib/format.js";
import { empty, field, filters, heading, meta, opener, row, select } from "../parts/layout.js";

const SPANS = [
  ["", "A day"],
  ["6", "6 hours"],
  ["72", "3 days"],
  ["168", "A week"],
  ["720", "30 days"],
];

export default async function ({ params: { hours }, signal }) {
  // Counted back from the latest news, so that an archive has a briefing too.
  const [latest] = (await get("stories", { limit: 1 }, signal)).items;
  const end = latest ? Math.min(Date.parse(latest.last_at), Date.now()) : Date.now();
  const since = new Date(end - (Number(hours) || 24) * 3_600_000).toJSON();
  const briefing = await get("digest", { since }, signal);
  const parts = [
    ["Watches", briefing.watches],
    ["Top stories", briefing.stories],
    ["Polarization", briefing.polarization],
  ]
    .filter(([, items]) => items.length)
    .map(([name, items]) => [h("h2.group", name), h("ul.card.rows", items.map(item))]);
  const download = (format, name) => h("a", { href: address("digest", { since, format }) }, name);
  return h(
    ".narrow",
    heading(
      "Briefing",
      `What has changed since ${minute(briefing.since)}.`,
      download("markdown", "Markdown"),
      download("html", "HTML"),
    ),
    filters("briefing", {}, field("Back from the latest news", select("hours", SPANS, hours))),
    parts.length ? parts : empty("Nothing new."),
  );
}

function item({ title, note, lines, story, watch }) {
  const target = story ? ["story", { id: story }] : watch ? ["watch", { id: watch }] : ["dipoles", {}];
  const line = ({ text, source, url }) =>
    h("li", { dir: "auto" }, text, " ", h("span.meta", outside(url, source)));
  return row(
    "li",
    h("h3", opener(...target, title)),
    meta(story || watch ? note : minute(note)),
    h("ul.bullets", lines.map(line)),
  );
}
