// The history of corrections, with a way to undo each, and to load a list of actors.
import { get, request } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { counted, time } from "../lib/format.js";
import { reload } from "../lib/router.js";
import { correct } from "../parts/corrections.js";
import { empty, field, heading, meta, note, paged, row, tag } from "../parts/layout.js";

const loadActors = () =>
  ask({
    title: "Load a list of actors",
    body: [
      field("File", h("input", { type: "file", name: "file", required: true })),
      note("A spreadsheet with the columns name, type and aliases. Separate aliases with semicolons."),
    ],
    verb: "Load",
    async submit({ file }) {
      const { actors } = await request("api/graph/actors", { method: "POST", body: file });
      toast(`Loaded ${counted(actors, "actor")}.`);
      reload();
    },
  });

function item({ summary, at, status, undo }) {
  const button = undo.length > 0 && action("Undo", () => correct(undo, "Undone."));
  const state = button ? null : tag(status === "in force" ? "cannot be undone" : status);
  return row("li.card.split", h("div", h("p", { dir: "auto" }, summary), meta(at && time(at), state)), button);
}

export default async function ({ signal }) {
  const load = (offset) => get("corrections", { offset }, signal);
  const first = await load();
  return [
    heading("Corrections", "What you have overruled, the latest first.", action("Load actors", loadActors)),
    first.items.length ? paged(h("ul.stack"), first, item, load) : empty("Nothing has been corrected."),
  ];
}
