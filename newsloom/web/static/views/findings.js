// The deep findings of every story.
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { findingRow } from "../parts/findings.js";
import { empty, heading, paged } from "../parts/layout.js";

export default async function ({ signal }) {
  const load = (offset) => get("findings", { offset }, signal);
  const first = await load(0);
  return h(
    ".narrow",
    heading("Deep findings", "What several tweets say about a subject that its reference lacks."),
    first.total
      ? paged(h("ul.card.rows"), first, findingRow, load)
      : empty("No findings. They need a subject's reference: publish one, or set NEWSLOOM_WIKIPEDIA=true."),
  );
}
