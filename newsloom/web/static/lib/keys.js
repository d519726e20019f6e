// Keyboard shortcuts. A view takes part by marking its list items `data-row`, and their controls `data-key`.
import { ask } from "./dialog.js";
import { h } from "./dom.js";

const SHORTCUTS = [
  ["1 to 8", "Go to a view"],
  ["/", "Search"],
  ["j, k", "Next or previous item"],
  ["o", "Open the item"],
  ["u, n, x", "Mark an alert useful, not new, or not relevant"],
  ["c", "Pick an article to connect"],
  ["?", "This list"],
];

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches("select, textarea, input:not([type=checkbox])")) return;
    const controls = target.closest("[data-row]")?.querySelectorAll("[data-key]") ?? [];
    const control = [...controls].find((each) => each.dataset.key === key);
    if (key === "/") document.querySelector("#find input").focus();
    else if (key === "?") showShortcuts();
    else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
    else if (/^[1-8]$/.test(key)) document.querySelectorAll(".bar nav a")[key - 1].click();
    else if (control) control.click();
    else return;
    event.preventDefault();
  });
}

export function showShortcuts() {
  const rows = SHORTCUTS.map(([keys, what]) => [h("dt", h("kbd", keys)), h("dd", what)]);
  ask({ title: "Keyboard shortcuts", body: h("dl.pairs", rows) });
}

function step(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  const next = at < 0 ? rows.find((row) => row.getBoundingClientRect().top > 0) : rows[at + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
