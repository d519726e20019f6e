// An edge of the graph: its relation, each direction, its weeks and its sentences.
import { h } from "../lib/dom.js";
import { counted, day, signed } from "../lib/format.js";
import { rejectEvidenceButton } from "./corrections.js";
import { folded, meta, note, quotation, table, tag } from "./layout.js";

const RELATIONS = {
  for: ["positive", "The news reports mostly support between them."],
  against: ["negative", "The news reports mostly hostility between them."],
  mixed: [undefined, "The news reports both support and hostility between them."],
  member: [undefined, "One belongs to the other, or works for it."],
  listed: [undefined, "They are only named in the same lists, which shows no support."],
};
const STATUSES = {
  "too little evidence": "Too few sentences or publishers report a relation between them.",
  "never observed": "No sentence reports a relation between them.",
  rejected: "You have rejected this relation, so the graph leaves it out.",
};
export const SCALE = "Scores run from −1, wholly against, to +1, wholly for.";
/** An actor's relations by kind. `field` is their name in the API. */
export const GROUPS = [
  ["opponents", "against", "Opponents", `The news reports mostly hostility with these. ${SCALE}`],
  ["allies", "for", "Allies", `The news reports mostly support with these. ${SCALE}`],
  ["mixed", "mixed", "Both for and against", `The news reports support and hostility with these. ${SCALE}`],
  ["memberships", "member", "Membership and staff", RELATIONS.member[1]],
  ["listed", "listed", "Only listed together", RELATIONS.listed[1]],
].map(([field, relation, title, about]) => ({ field, relation, title, about }));
const WEEKS_SHOWN = 8;

export const relationText = ({ relation, weight }) =>
  ({ listed: "listed together", member: "member" })[relation] ?? `${relation} ${signed(weight)}`;

export const stanceTag = (stance) =>
  tag(`${stance < 0 ? "against" : "for"} ${signed(stance)}`, stance < 0 ? "negative" : "positive");

export const relationTag = (edge) => tag(relationText(edge), RELATIONS[edge.relation][0]);

export function edgeDetails(edge) {
  const way = ({ holder, target, attitude, observations }) => [
    `${holder} → ${target}`,
    attitude === null ? "none" : signed(attitude),
    observations,
  ];
  const weeks = edge.history
    .toReversed()
    .map(({ week, positive, negative }) => [day(week), positive, negative]);
  return [
    meta(
      edge.relation && relationTag(edge),
      counted(edge.observations, "sentence"),
      counted(edge.voices, "publisher"),
    ),
    note(
      RELATIONS[edge.relation]?.[1] ?? STATUSES[edge.status],
      ` ${SCALE} A sentence's score is how sure the model is of it.`,
    ),
    edge.directions.some(({ observations }) => observations) &&
      table(["Who, towards whom", "#Attitude", "#Sentences"], edge.directions.map(way)),
    edge.examples.map((example) =>
      quotation(
        example,
        example.holder && `${example.holder}: ${signed(example.score)}`,
        rejectEvidenceButton(edge, example),
      ),
    ),
    !edge.examples.length && note("No sentence is kept for these two."),
    weeks.length > 0 && [
      h("h3", "Sentences by week"),
      folded(weeks, WEEKS_SHOWN, (shown) => table(["Week of (UTC)", "#For", "#Against"], shown)),
    ],
  ];
}
