// Keyboard shortcuts. A view takes part by marking its list items `data-row`, and their controls `data-key`.
import { ask } from "./dialog.js";
import { findAll, h } from "./dom.js";

const SHORTCUTS = [
  ["1 to 9", "Go to a view"],
  ["/", "Search"],
  ["j, k", "Next or previous item"],
  ["o", "Open the item"],
  ["r", "Mark a development as read, or unread"],
  ["u, n, x", "Mark an alert useful, not new, or not relevant"],
  ["z", "Clear an alert's mark"],
  ["c", "Pick an article to connect"],
  ["?", "This list"],
];

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const { key } = event;
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches("select, textarea, input:not([type=checkbox])")) return;
    const row = target.closest("[data-row]");
    const control = findAll("[data-key]").find((each) => row?.contains(each) && each.dataset.key === key);
    if (key === "/") findAll("#find input")[0].focus();
    else if (key === "?") showShortcuts();
    else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
    else if (/^[1-9]$/.test(key)) findAll(".bar nav a")[Number(key) - 1].click();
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
  const rows = findAll("[data-row]");
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  const next = at < 0 ? rows.find((row) => row.getBoundingClientRect().top > 0) : rows[at + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
