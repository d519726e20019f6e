// Where a story's sources disagree, with who says what.
import { h, marked } from "../lib/dom.js";
import { credit, folded, meta, note, section, tag } from "./layout.js";

const SHOWN = 3;

export function disputesSection({ disputes, publisher_corrections: corrections }) {
  const all = [...disputes, ...corrections];
  return (
    all.length > 0 &&
    section(
      "Disputes",
      note("These claims conflict. We show who says what, and do not judge who is right."),
      folded(all, SHOWN, (shown) => h("ul.lines.disputes", shown.map(dispute))),
    )
  );
}

function dispute({ case: kind, claims, settled_by: last }) {
  const status = kind === "correction" ? "A publisher corrected itself" : last ? "Settled later" : "Open";
  return h(
    "li.stack",
    meta(tag(status)),
    claims.map(({ reports }) => claim(reports)),
    last && [note("It was settled by this report:"), claim([last])],
  );
}

function claim(reports) {
  const [{ speaker, text, marks }] = reports;
  return h(
    "blockquote",
    speaker && h("strong", { dir: "auto" }, speaker[0].toUpperCase() + speaker.slice(1)),
    h("p", { dir: "auto" }, marked(text, marks)),
    reports.map(({ document, url, at }) => credit(document, url, at)),
  );
}
