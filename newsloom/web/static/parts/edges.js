// An edge of the graph: its relation, each direction, its weeks and its sentences.
import { h } from "../lib/dom.js";
import { counted, signed } from "../lib/format.js";
import { rejectEvidenceButton } from "./corrections.js";
import { folded, meta, note, quotation, table, tag } from "./layout.js";

const RELATIONS = {
  for: ["positive", "The news reports mostly support between them."],
  against: ["negative", "The news reports mostly hostility between them."],
  mixed: [undefined, "The news reports both support and hostility between them."],
  member: [undefined, "One belongs to the other, or works for it."],
  listed: [undefined, "They are only named in the same lists, which shows no support."],
};
const SCALE = "Scores run from -1 (against) to 1 (for). A sentence's score is how sure the model is of it.";
const WEEKS_SHOWN = 8;

export const relationText = ({ relation, weight }) =>
  relation === "listed" ? relation : `${relation} ${signed(weight)}`;

export const relationTag = (edge) => tag(relationText(edge), RELATIONS[edge.relation][0]);

export function edgeDetails(edge) {
  const way = ({ holder, target, attitude, observations }) => [
    `${holder} → ${target}`,
    attitude === null ? "none" : signed(attitude),
    observations,
  ];
  const weeks = edge.history.toReversed().map(({ week, positive, negative }) => [week, positive, negative]);
  return [
    meta(
      edge.relation ? relationTag(edge) : tag(edge.status),
      counted(edge.observations, "sentence"),
      counted(edge.voices, "publisher"),
    ),
    edge.relation && note(`${RELATIONS[edge.relation][1]} ${SCALE}`),
    edge.directions.some(({ observations }) => observations) &&
      table(["Holder and target", "#Attitude", "#Sentences"], edge.directions.map(way)),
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
      folded(weeks, WEEKS_SHOWN, (shown) => table(["Week of", "#For", "#Against"], shown)),
    ],
  ];
}
