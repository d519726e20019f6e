// What several tweets say, and their subject's reference lacks.
import { h } from "../lib/dom.js";
import { counted, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { meta, quotation, row, tag } from "./layout.js";

const STATUSES = {
  confirmed: ["An article says so too", "positive"],
  disputed: ["Disputed", "negative"],
  unverified: ["In no article yet", "warning"],
};
export const FINDINGS_NOTE =
  "A finding is a claim that several people make in tweets, and that is not in the reference: " +
  "the text, such as a Wikipedia page, that says what is already known of the subject.";

export function findingRow(finding) {
  const { confirmed_by: confirmation, contradicted_by: contradiction, stories } = finding;
  return row(
    "li",
    h("p", { dir: "auto" }, finding.text),
    meta(
      tag(STATUSES[finding.status][0], STATUSES[finding.status][1]),
      stories.length ? link("story", { id: stories[0] }, finding.subject) : finding.subject,
      time(finding.at),
    ),
    contradiction && quotation(contradiction, "contradicts it"),
    finding.disputes.slice(0, 1).map((tweet) => quotation(tweet, "disputes it")),
    h(
      "details",
      h("summary", `Said by ${counted(finding.voices, "author")}`),
      finding.tweets.map((tweet) => quotation(tweet)),
      finding.agreements.map((tweet) => quotation(tweet, "agrees in a reply")),
      finding.disputes.slice(1).map((tweet) => quotation(tweet, "disputes it")),
      confirmation && quotation(confirmation, "confirms it"),
    ),
  );
}
