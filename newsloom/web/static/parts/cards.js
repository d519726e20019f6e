// Developments as the front page shows them. A later report changes a card, and adds none.
import { address, get, request } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { h, joined, marked, outside } from "../lib/dom.js";
import { counted, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { importance, quotedReport, support, watchLinks } from "./developments.js";
import { languageList, languageTag } from "./languages.js";
import { articleLink, meta, opener, row, tag } from "./layout.js";
import { muteButton, mutedTag } from "./mutes.js";

const IN_A_REQUEST = 100; // ids, which go in the address
const SOURCES_SHOWN = 3;
const DISPUTES_SHOWN = 2;

export const markRead = (ids, read = true) =>
  request(address("front/read", { undo: !read }), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(ids),
  });

/** A list in order of importance. `changed` is called once the reader has marked a card. */
export function cardList(signal, changed) {
  const element = h(".stack.cards");
  const shown = new Map();
  let queue = Promise.resolve([]);
  // One request at a time, so that a slow answer never overwrites a later one.
  const inTurn = (work) => {
    queue = queue.then(work, work);
    return queue;
  };

  async function load(ids) {
    const found = [];
    for (let at = 0; at < ids.length; at += IN_A_REQUEST)
      found.push(...(await get("front/cards", { id: ids.slice(at, at + IN_A_REQUEST) }, signal)).items);
    return new Map(found.map((each) => [each.id, each]));
  }

  function draw(found) {
    const card = developmentCard(found, changed);
    shown.set(found.id, { card, importance: found.importance, json: JSON.stringify(found) });
    return card;
  }

  async function add(ids) {
    const found = await load(ids.filter((id) => !shown.has(id)));
    return [...found.values()].map((each) => {
      const lesser = new Set(
        [...shown.values()].filter((s) => s.importance < each.importance).map((s) => s.card),
      );
      return element.insertBefore(draw(each), [...element.children].find((card) => lesser.has(card)) ?? null);
    });
  }

  /** Cards keep their places, so that the page does not move under the reader. */
  async function update() {
    const found = await load([...shown.keys()]);
    for (const [id, { card, json }] of [...shown]) {
      if (!found.has(id)) {
        shown.delete(id);
        card.remove();
      } else if (JSON.stringify(found.get(id)) !== json) replace(card, draw(found.get(id)));
    }
  }

  return {
    element,
    has: (id) => shown.has(id),
    add: (ids) => inTurn(() => add(ids)),
    update: () => inTurn(update),
  };
}

function replace(old, card) {
  const focused = old.contains(document.activeElement);
  const key = document.activeElement.getAttribute("data-key");
  old.replaceWith(card);
  if (focused) (card.querySelector(`[data-key="${key}"]`) ?? card).focus({ preventScroll: true });
}

function developmentCard(found, changed) {
  const { id, title, text, story, story_title, reports, read, disputes } = found;
  const own = reports.filter((report) => !report.duplicate);
  const latest = [found.at, ...own.map(({ at }) => at)].sort().at(-1);
  const quoted = quotedReport(found);
  const toggle = () => markRead([id], !read).then(changed);
  return row(
    `article.card.front${read ? ".read" : ""}`,
    h("header", meta(time(found.at), watchLinks(found.watches)), importance(found.importance)),
    h("h2", { lang: found.lang }, opener("development", { id }, title)),
    text !== title && h("p.says", { dir: "auto", lang: found.lang }, text),
    meta(
      h("span", h("strong", support(found)), " ", languageList(found.languages)),
      sources(own, quoted),
      latest !== found.at && h("span", "latest ", time(latest)),
      quoted.url && outside(quoted.url, "original"),
    ),
    found.updates.map(update),
    disputes.slice(0, DISPUTES_SHOWN).map(dispute),
    h(
      "p.tags",
      languageTag(found),
      found.new_reports > 0 && tag(`${counted(found.new_reports, "report")} since you read it`, "positive"),
      disputes.length > DISPUTES_SHOWN && link("story", { id: story }, `All ${disputes.length} disputes`),
      [...new Set(own.map((report) => report.source))]
        .slice(0, SOURCES_SHOWN)
        .map((name) => mutedTag("source", name, true)),
    ),
    h(
      "footer",
      h(
        ".controls",
        action(read ? "Mark as unread" : "Mark as read", toggle, { "data-key": "r" }),
        muteButton("story", story, story_title || title, "Mute story"),
      ),
      meta(
        link(
          "story",
          { id: story },
          story_title && story_title !== title ? `Story: ${story_title}` : "Its story",
        ),
      ),
    ),
  );
}

/** Each once, and first the one that is quoted. */
function sources(reports, quoted) {
  const all = [...Map.groupBy([quoted, ...reports], (report) => report.source).values()];
  const named = all.slice(0, SOURCES_SHOWN).map(([report]) => articleLink(report, report.source));
  return h(
    "span",
    joined(named, ", "),
    all.length > named.length && ` and ${all.length - named.length} more`,
  );
}

function update({ label, shown, document, at }) {
  const source = meta(articleLink(document, document.source), time(at));
  return h(".updated", h("p", h("strong", "Since updated."), ` ${label}: `, h("strong", shown)), source);
}

function dispute({ claims, settled_by: last }) {
  const quote = ({ text, marks, document }) => [
    h("q", { dir: "auto" }, marked(text, marks)),
    " ",
    articleLink(document, document.source),
  ];
  return h(
    ".disputed",
    h("p", h("strong", "Disputed."), " These two claims conflict."),
    claims.map((claim) => h("p", quote(claim))),
    last && h("p", h("strong", "Settled later. "), quote(last)),
  );
}
