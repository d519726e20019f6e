// Which groups of the source list cover a story.
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { note, section } from "./layout.js";

export const voicesOf = (groups) =>
  groups.map(({ group, voices }) => `${group ?? "not listed"} ${voices}`).join(", ");

export function whoCovers({ breakdowns }) {
  const known = breakdowns.filter(({ groups }) => groups.length > 0);
  const pair = ({ column, groups }) => [h("dt", capital(column)), h("dd", voicesOf(groups))];
  return (
    known.length > 0 &&
    section(
      "Who covers it",
      h("dl.pairs", known.map(pair)),
      note("How many independent publishers cover it, in each group of your source list."),
    )
  );
}
