// Picking two articles to connect. The first waits at the foot of every view until there is a second.
// Its headline is not stored in the browser, so that it goes when the article is forgotten.
import { every, get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { shortened } from "../lib/format.js";
import { go } from "../lib/router.js";

const SECONDS = 5;
const place = document.getElementById("picked");
const picked = () => JSON.parse(sessionStorage.getItem("pick"));
const nameOf = ({ source, id }) => `${source}:${id}`;

function pick(article) {
  if (!article) {
    sessionStorage.removeItem("pick");
    fill(place);
    return;
  }
  const { source, id, title } = article;
  sessionStorage.setItem("pick", JSON.stringify({ source, id }));
  const text = `Pick a second article to connect with “${shortened(title ?? source, 60)}”`;
  if (place.querySelector("span")?.textContent !== text)
    fill(
      place,
      h(
        ".slip",
        h("span", text),
        action("Cancel", () => pick(null)),
      ),
    );
}

async function check() {
  const first = picked();
  if (!first) return;
  const found = await get("document", first).catch((error) => (error.status === 404 ? null : undefined));
  if (found !== undefined && picked() && nameOf(picked()) === nameOf(first)) pick(found);
}

export function followPicked() {
  every(SECONDS, undefined, check);
  for (const name of ["drawn", "corrected"]) addEventListener(name, check);
}

export function pickButton(article) {
  const name = nameOf(article);
  const choose = () => {
    const first = picked();
    pick(first ? null : article);
    if (first && nameOf(first) !== name) go("connect", { a: nameOf(first), b: name });
    // The server indexes articles on first use, and can do so while the second is chosen.
    if (!first) get("chains/score", { article: name }).catch(() => {});
  };
  return action("Connect", choose, {
    "data-key": "c",
    title: "Pick two articles to find the chain between them",
  });
}
