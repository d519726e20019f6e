// A story's current figures and states, each with its source and history.
import { h, marked } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { stepChart } from "./charts.js";
import { credit, note, section } from "./layout.js";

export function currentFacts({ facts }) {
  return (
    facts.length > 0 &&
    section(
      "Current facts",
      note("The figures and states that its reports now give. A line shows how one has changed."),
      h("ul.facts", facts.map(fact)),
    )
  );
}

function fact({ label, kind, shown, history, document, url, at }) {
  const points = history.map((each) => ({ time: new Date(each.at), value: each.value, label: each.shown }));
  // Each vote is on a question of its own, so a line between them would mean nothing.
  const chart = history.length > 1 && kind !== "vote" && stepChart(label, points);
  const opens = history.length > 1 ? counted(history.length - 1, "change") : "As reported";
  return h(
    "li",
    h(".fact", h("div", h("p.soft", { dir: "auto" }, label), h("strong", shown)), chart),
    credit(document, url, at),
    h("details", h("summary", opens), history.toReversed().map(report)),
  );
}

function report({ text, marks, document, url, at }) {
  return h("blockquote", h("p", { dir: "auto" }, marked(text, marks)), credit(document, url, at));
}
