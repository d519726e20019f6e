// The documents behind a figure of a coverage report.
import { get } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { link } from "../lib/router.js";
import { credit, empty, heading, note, opener, paged, row, tag } from "../parts/layout.js";
import { TONE_NOTE } from "../parts/report.js";

const FILTERS = ["kind", "prominence", "tone", "source", "group", "backer", "critic"];

export default async function ({ params, signal }) {
  const load = (offset) => get("mentions", { ...params, offset, limit: 50 }, signal);
  const first = await load(0);
  const chosen = FILTERS.map((name) => params[name] && `${name}: ${params[name]}`);
  return h(
    ".narrow",
    heading(
      `Documents of ${params.watch}`,
      joined([counted(first.total, "document"), chosen]),
      link("watch", { id: params.watch }, "Its report"),
    ),
    first.items.length
      ? paged(h("ul.card.rows"), first, mention, load)
      : empty("None of them is still kept."),
    note(TONE_NOTE),
  );
}

function mention({ source, id, title, url, published_at, kind, prominence, tone }) {
  const remarks = [
    kind !== "article" && kind,
    prominence === "passing" && "passing mention",
    tone && tag(tone, tone),
  ];
  return row(
    "li",
    h("h2", opener("article", { source, id }, title)),
    credit({ source, id }, url, published_at, remarks),
  );
}
