// The deep findings of every story.
import { get } from "../lib/api.js";
import { action, ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { correct } from "../parts/corrections.js";
import { FINDINGS_NOTE, findingRow } from "../parts/findings.js";
import { empty, field, heading, input, note, paged } from "../parts/layout.js";

export default async function ({ signal }) {
  const load = (offset) => get("findings", { offset }, signal);
  const first = await load(0);
  return h(
    ".narrow",
    heading("Deep findings", FINDINGS_NOTE, withdrawButton()),
    first.total
      ? paged(h("ul.card.rows"), first, findingRow, load)
      : empty("No findings. They need a subject's reference: publish one, or set NEWSLOOM_WIKIPEDIA=true."),
  );
}

function withdrawButton() {
  return action("Withdraw a reference", () =>
    ask({
      title: "Withdraw a reference?",
      body: [
        field("Its subject", input("subject", "", { required: true })),
        note("Its text is erased, and no page is fetched for that subject again. You may publish a new one."),
      ],
      verb: "Withdraw",
      danger: true,
      submit: ({ subject }) => correct({ action: "forget", source: "reference", id: subject }, "Withdrawn."),
    }),
  );
}
