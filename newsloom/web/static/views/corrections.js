// The history of corrections, with a way to undo each, and to load a list of actors.
import { get, request } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { reload } from "../lib/router.js";
import { correctionRow } from "../parts/history.js";
import { empty, field, heading, note, paged } from "../parts/layout.js";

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

export default async function ({ signal }) {
  const load = (offset) => get("corrections", { offset }, signal);
  const first = await load();
  return h(
    ".narrow",
    heading("Corrections", "What you have overruled, the latest first.", action("Load actors", loadActors)),
    first.items.length
      ? paged(h("ul.card.rows"), first, correctionRow, load)
      : empty("Nothing has been corrected."),
  );
}
