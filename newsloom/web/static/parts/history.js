// Sending a correction, and taking one back from the history.
import { get, post } from "../lib/api.js";
import { action, toast } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { time } from "../lib/format.js";
import { reload } from "../lib/router.js";
import { meta, row, tag } from "./layout.js";

const LATEST = 10;
// The server may have put another id in these, such as that of a story's survivor.
const RESOLVED = ["story", "into", "entity"];

/** Sends a record, says what came of it, and calls `then`. A refusal is thrown, with its reason. */
export async function apply(topic, record, done, { then = () => void reload() } = {}) {
  const { applied } = await post(topic, record);
  const past = applied && topic === "corrections" && (await inHistory(record).catch(() => null));
  toast(applied ? done : "Saved. It takes effect when the workers catch up.", past && undoButton(past));
  dispatchEvent(new Event("corrected"));
  then();
}

export const correct = (record, done, options) => apply("corrections", record, done, options);

/** Another user's correction may have come since, so it need not be the latest. */
async function inHistory(record) {
  if (Array.isArray(record)) return null;
  const { items } = await get("corrections", { limit: LATEST });
  const same = (correction) =>
    Object.entries(record).every(
      ([name, value]) =>
        RESOLVED.includes(name) || JSON.stringify(correction[name]) === JSON.stringify(value),
    );
  return items.find(({ correction }) => same(correction));
}

const undoButton = ({ undo }) => undo.length > 0 && action("Undo", () => correct(undo, "Undone."));

export function correctionRow(past) {
  const { summary, at, status, undo } = past;
  const state = !undo.length && tag(status === "in force" ? "cannot be undone" : status);
  return row(
    "li.split",
    h("div", h("p", { dir: "auto" }, summary), meta(at && time(at), state)),
    undoButton(past),
  );
}
