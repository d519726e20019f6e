// One-click feedback on sentences.
import { get, post } from "../lib/api.js";
import { action, toast } from "../lib/dialog.js";

const REMEMBERED = 500;
const VERDICTS = [
  { name: "Useful", key: "u", labels: { relevant: true, novel: true } },
  { name: "Not new", key: "n", labels: { novel: false } },
  { name: "Not relevant", key: "x", labels: { relevant: false } },
];

const given = () => new Map(JSON.parse(localStorage.getItem("feedback") ?? "[]"));

/** `targets` resolves to the sentences, each `{document, sentence, watch}`. This browser remembers the choice under `id`. */
export function feedbackButtons(id, targets, then = () => {}) {
  const buttons = VERDICTS.map(({ name, key, labels }) =>
    action(
      name,
      async () => {
        const records = (await targets()).flatMap((target) =>
          Object.entries(labels).map(([label, value]) => ({ ...target, label, value })),
        );
        if (!records.length) throw new Error("The text has changed since, so there is nothing to mark.");
        await post("feedback", records);
        localStorage.setItem("feedback", JSON.stringify([...given().set(id, name)].slice(-REMEMBERED)));
        press(name);
        toast(`Marked ${name.toLowerCase()}. The ${records[0].watch ? "watch" : "story"} learns from it.`);
        then();
      },
      { "data-key": key },
    ),
  );
  const press = (name) => {
    for (const button of buttons) button.ariaPressed = button.textContent === name;
  };
  press(given().get(id));
  return buttons;
}

/** An alert quotes sentences, where feedback numbers them. */
export async function sentencesOf({ evidence, watch }) {
  const found = evidence.map(async ({ document, text }) => {
    const { sentences } = await get("document", document);
    const words = text.replace(/^…|…$/g, "").trim();
    return { document, watch, sentence: sentences.findIndex((sentence) => sentence.text.includes(words)) };
  });
  return (await Promise.all(found)).filter(({ sentence }) => sentence >= 0);
}
