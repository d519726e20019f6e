// What several tweets say, and their subject's reference lacks.
import { h } from "../lib/dom.js";
import { counted, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { meta, quotation, row, tag } from "./layout.js";

const TONES = { confirmed: "positive", disputed: "negative", unverified: "warning" };

export function findingRow(finding) {
  const { confirmed_by: confirmation, stories } = finding;
  return row(
    "li",
    h("p", { dir: "auto" }, finding.text),
    meta(
      tag(finding.status, TONES[finding.status]),
      stories.length ? link("story", { id: stories[0] }, finding.subject) : finding.subject,
      time(finding.at),
    ),
    h(
      "details",
      h("summary", counted(finding.voices, "voice")),
      finding.tweets.map((tweet) => quotation(tweet)),
      finding.disputes.map((tweet) => quotation(tweet, "disputes it")),
      confirmation && quotation(confirmation, "confirms it"),
    ),
  );
}
