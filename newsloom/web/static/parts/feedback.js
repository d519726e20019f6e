// One-click feedback on sentences. The marks are the service's own labels, so every browser shows the same.
import { action } from "../lib/dialog.js";
import { apply } from "./history.js";

const LABELS = ["relevant", "novel"];
const VERDICTS = [
  { name: "Useful", key: "u", labels: { relevant: true, novel: true } },
  { name: "Not new", key: "n", labels: { relevant: null, novel: false } },
  { name: "Not relevant", key: "x", labels: { relevant: false, novel: null } },
];
const CLEARED = { name: "Clear mark", key: "z", labels: { relevant: null, novel: null } };

function verdictOf(sentences) {
  const [useful, old, irrelevant] = VERDICTS;
  if (sentences.some(({ relevant }) => relevant === false)) return irrelevant;
  if (sentences.some(({ novel }) => novel === false)) return old;
  return sentences.some(({ relevant, novel }) => relevant || novel) ? useful : CLEARED;
}

/** `sentences` are as the server lists their labels. Pressing a mark again clears it. */
export function feedbackButtons(sentences, then = () => {}) {
  if (!sentences.length) return null;
  const choices = [...VERDICTS, CLEARED];
  const buttons = choices.map((verdict) =>
    action(verdict.name, () => mark(verdict === verdictOf(sentences) ? CLEARED : verdict), {
      "data-key": verdict.key,
    }),
  );
  const clear = buttons.at(-1);

  async function mark({ name, labels }) {
    const records = sentences.flatMap((given) =>
      LABELS.filter((label) => labels[label] !== null || given[label] !== null).map((label) => {
        const { document, sentence, watch } = given;
        return { document, sentence, watch, label, value: labels[label] };
      }),
    );
    if (!records.length) return;
    records.sort((a, b) => Number(a.value !== null) - Number(b.value !== null)); // the new mark has the last word
    const learner = sentences[0].watch ? "watch" : "story";
    const done =
      name === CLEARED.name
        ? "The mark is cleared."
        : `Marked ${name.toLowerCase()}. The ${learner} learns from it.`;
    await apply("feedback", records, done, { then: () => {} });
    for (const sentence of sentences) Object.assign(sentence, labels);
    show();
    then();
  }

  function show() {
    const given = verdictOf(sentences);
    for (const [at, verdict] of VERDICTS.entries()) buttons[at].ariaPressed = String(verdict === given);
    if (given === CLEARED && document.activeElement === clear) buttons[0].focus();
    clear.hidden = given === CLEARED;
  }

  show();
  return buttons;
}
