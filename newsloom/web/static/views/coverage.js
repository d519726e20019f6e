// The user's source list, and the stories that one of its groups ignores.
import { address, get, request } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { counted, span } from "../lib/format.js";
import { reload } from "../lib/router.js";
import { voicesOf } from "../parts/groups.js";
import { empty, field, filters, folded, heading, meta, note, opener } from "../parts/layout.js";
import { paged, row, section, select, table, tag } from "../parts/layout.js";

const ABOUT =
  "A spreadsheet with a column “source”, and any others, such as owner, country, leaning or reach. " +
  "Reports and stories break down by each, and the sources of one owner count as one voice.";

export default async function ({ params, signal }) {
  const list = await get("sources/list", { limit: 500 }, signal);
  const columns = [...new Set(list.items.flatMap(({ attributes }) => Object.keys(attributes)))];
  const top = heading(
    "Who covers what",
    "The stories that one group of sources covers and another ignores, beyond what their sizes explain.",
    list.total > 0 && h("a", { href: address("sources/list", { format: "xlsx" }) }, "Save the list"),
    action("Load a source list", upload),
  );
  if (!columns.length) return [top, empty(`Load a source list first. ${ABOUT}`)];
  const column = params.column ?? (columns.includes("leaning") ? "leaning" : columns[0]);
  const load = (offset) => get("stories/blind_spots", { column, offset, limit: 30 }, signal);
  const first = await load(0);
  const cells = ({ source, attributes }) => [source, ...columns.map((name) => attributes[name])];
  const options = columns.map((name) => [name, name]);
  return [
    top,
    filters("coverage", {}, field("Group by", select("column", options, column))),
    h(
      ".stack",
      first.items.length
        ? paged(h("ul.card.rows"), first, blindSpot, load)
        : empty("No group ignores a story by more than chance and its size explain."),
      section(
        `The source list: ${counted(list.total, "source")}`,
        folded(list.items, 10, (shown) => table(["source", ...columns], shown.map(cells)), "Show more"),
      ),
    ),
  ];
}

function blindSpot({ id, title, first_at, last_at, ignored_by, voices, expected, groups }) {
  return row(
    "li",
    h("h2", opener("story", { id }, title || "Untitled")),
    h(
      "p",
      tag(`Ignored by ${ignored_by}`, "warning"),
      ` ${counted(voices, "voice")}, where ${expected} would be usual`,
    ),
    meta(span(first_at, last_at), `Covered by ${voicesOf(groups)}`),
  );
}

function upload() {
  ask({
    title: "Load a source list",
    body: [
      note(ABOUT),
      field(
        "File",
        h("input", { type: "file", name: "file", required: true, accept: ".csv,.tsv,.xlsx,.ods" }),
      ),
      h(
        "label",
        h("input", { type: "checkbox", name: "replace" }),
        " Drop the sources that it does not list",
      ),
    ],
    verb: "Load",
    async submit({ file, replace }) {
      const target = address("sources/list", { replace: Boolean(replace) });
      const { sources, unseen } = await request(target, { method: "POST", body: file });
      const unmatched = unseen.length
        ? ` ${unseen.length} of them have no article so far, such as ${unseen[0]}.`
        : "";
      toast(`Loaded ${counted(sources, "source")}.${unmatched}`);
      reload();
    },
  });
}
