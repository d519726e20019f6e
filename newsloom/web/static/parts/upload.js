// Sending a file of news, after a look at how it is understood.
import { address, request } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { field, input, note, select } from "./layout.js";

const KINDS = [
  ["article", "Articles"],
  ["tweet", "Tweets"],
];
const DATES = [
  ["", "Reject them"],
  ["dmy", "Day first"],
  ["mdy", "Month first"],
];

function send(values, dry_run) {
  const { file, kind, dates, backfill, columns } = values;
  const pairs = columns.split(/,(?=[^,=]+=)/).filter((pair) => pair.trim());
  const options = { name: file.name, kind, dates, backfill, field: pairs, dry_run };
  return request(address("files", options), { method: "POST", body: file });
}

const counts = ({ accepted, rejected, undated }) =>
  `${counted(accepted, "record")}; ${rejected} rejected, ${undated} without a date.`;

function understood(found) {
  const origins = Object.entries(found.fields).map(([name, from]) => `${name} from ${from.join(" or ")}`);
  const item = ({ source, title, text }) => h("li", `${source ?? ""}: ${(title || text || "").slice(0, 80)}`);
  return [
    h("p", `It holds ${counts(found)}`),
    origins.length > 0 && note(`Fields: ${origins.join(", ")}.`),
    found.unused.length > 0 && note(`Not used: ${found.unused.join(", ")}.`),
    h("ul.bullets", found.first.map(item)),
    found.notes.map((text) => h("p.error", text)),
  ];
}

export const uploadButton = () => action("Upload a file", () => askForFile());

/** A place on which to drop a file, with the button that does the same, and any `others`. */
export function dropZone(...others) {
  const zone = h(
    ".drop",
    h("p.soft", "Drop a spreadsheet, CSV or JSON file here"),
    h(".controls.plain", uploadButton(), others),
  );
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer.files.length) askForFile(event.dataTransfer.files[0]);
  };
  return zone;
}

function askForFile(dropped) {
  const preview = h("div", { role: "status" });
  const file = h("input", { type: "file", name: "file", required: true });
  let latest = 0;
  const look = async () => {
    const values = Object.fromEntries(new FormData(file.form));
    if (!file.files.length) return;
    const turn = ++latest;
    const shown = await send(values, true).then(understood, (error) => h("p.error", error.message));
    if (turn === latest) fill(preview, shown);
  };
  ask({
    title: "Upload a file",
    body: h(
      ".stack",
      { onchange: look },
      field("File", file),
      note("A spreadsheet, CSV, JSON, a feed, a saved page, or an export of Nexis, Reddit or Telegram."),
      field("It holds", select("kind", KINDS, "article")),
      field("Dates such as 01/02/2024", select("dates", DATES)),
      field("Columns (optional)", input("columns", "", { placeholder: "text=Body, source=Paper" })),
      h("label.choice", input("backfill", "true", { type: "checkbox" }), "Old news: raise no alerts"),
      preview,
    ),
    verb: "Send",
    submit: async (values) => toast(`Sent ${counts(await send(values, false))}`),
  });
  if (!dropped) return;
  const chosen = new DataTransfer();
  chosen.items.add(dropped);
  file.files = chosen.files;
  look();
}
