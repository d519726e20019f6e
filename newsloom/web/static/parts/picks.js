// Picking two articles to connect. The first waits at the foot of every view until there is a second.
import { get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { shortened } from "../lib/format.js";
import { go } from "../lib/router.js";

const picked = () => JSON.parse(sessionStorage.getItem("picked"));

function pick(article) {
  sessionStorage.setItem("picked", JSON.stringify(article));
  showPicked();
}

export function showPicked() {
  const first = picked();
  const slip = () => [
    h("span", `Pick a second article to connect with “${shortened(first.title, 60)}”`),
    action("Cancel", () => pick(null)),
  ];
  fill(document.getElementById("picked"), first && h(".slip", slip()));
}

export function pickButton({ source, id, title }) {
  const name = `${source}:${id}`;
  const choose = () => {
    const first = picked();
    pick(first ? null : { name, title: title ?? source });
    if (first && first.name !== name) go("connect", { a: first.name, b: name });
    // The server indexes articles on first use, and can do so while the second is chosen.
    if (!first) get("chains/score", { article: name }).catch(() => {});
  };
  return action("Connect", choose, {
    "data-key": "c",
    title: "Pick two articles to find the chain between them",
  });
}
