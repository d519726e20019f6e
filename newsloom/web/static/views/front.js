// The front page: the developments that have not been read yet, the most important first.
import { every, get } from "../lib/api.js";
import { action, toast } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { counted, day, number } from "../lib/format.js";
import { href, link, reload, remember } from "../lib/router.js";
import { cardList, markRead } from "../parts/cards.js";
import { IMPORTANCE, watchField } from "../parts/developments.js";
import { columns, field, filters, heading, note, select } from "../parts/layout.js";
import { sidebar } from "../parts/sidebar.js";
import start from "./start.js";

const PAGE = 20;
const SECONDS = 5;
const SPANS = [
  ["1", "A day"],
  ["3", "3 days"],
  ["", "A week"],
  ["30", "30 days"],
  ["0", "All"],
];

export default async function (context) {
  const { params, signal } = context;
  const { days, watch, show } = params;
  const load = () => get("front", { days, watch }, signal);
  const [first, watches, side] = await Promise.all([
    load(),
    watchField(watch, signal),
    sidebar(signal, true),
  ]);
  if (
    !first.unread.length &&
    !first.read.length &&
    !(await get("stories", { limit: 1 }, signal)).items.length
  ) {
    remember("start");
    return start(context);
  }
  const list = cardList(signal, () => refresh());
  const [tabs, rest] = [h("nav.tabs", { "aria-label": "Developments" }), h(".rest")];
  const [unreadTab, readTab] = [undefined, "read"].map((each) =>
    h("a", { href: href("front", { days, watch, show: each }), "aria-current": each === show && "true" }),
  );
  const readAll = action("Mark all as read", markAll);
  const pill = action("", showArrived, { class: "pill" });
  const more = action("Show more", showMore, { class: "more" });
  const done = h(".done", h("h2", show ? "Nothing has been read yet" : "You are up to date"));
  const [older, muted] = [h("a", { href: href("front", { watch, days: "0" }) }), h("span")];
  tabs.append(unreadTab, readTab, readAll);
  rest.append(done, more, note(muted, " ", older));

  let page = first;
  const wanted = () => (show ? page.read : page.unread);
  const known = new Set([...first.unread, ...first.read]); // so that only news is announced
  const arrived = () => (show ? [] : page.unread.filter((id) => !known.has(id)));
  const unlisted = () => wanted().filter((id) => !list.has(id) && (show || known.has(id)));

  async function showMore() {
    const [added] = await list.add(unlisted().slice(0, PAGE));
    added?.focus({ preventScroll: true });
    draw();
  }

  async function showArrived() {
    const ids = arrived();
    for (const id of ids) known.add(id);
    const added = await list.add(ids.slice(0, PAGE));
    for (const card of added) card.classList.add("new");
    draw();
    return added;
  }

  /** Not those that wait behind the button, which the reader has had no chance to see. */
  async function markAll() {
    const ids = page.unread.filter((id) => known.has(id));
    await markRead(ids);
    const undo = action("Undo", () => markRead(ids, false).then(reload));
    toast(`Marked ${counted(ids.length, "development")} as read.`, undo);
    await reload();
  }

  async function refresh() {
    [page] = await Promise.all([load(), list.update()]);
    // Nothing moves under a reader who has scrolled down, or is about to press a button.
    const busy = scrollY > 80 || list.element.querySelector(".controls:hover");
    if (arrived().length && !busy) await showArrived();
    else draw();
  }

  function draw() {
    if (signal.aborted) return;
    unreadTab.replaceChildren("Unread ", h("span.soft", number(page.unread.length)));
    readTab.replaceChildren("Read ", h("span.soft", number(page.read.length)));
    readAll.hidden = Boolean(show) || !page.unread.length;
    pill.hidden = !arrived().length;
    pill.textContent = `Show ${counted(arrived().length, "new development")}`;
    more.hidden = !unlisted().length;
    done.hidden = wanted().length > 0;
    muted.textContent = !show && page.muted ? `Muted, and left out: ${number(page.muted)}.` : "";
    older.hidden = Boolean(show) || !page.older;
    if (page.older)
      older.textContent = `Show ${number(page.older)} more unread from before ${day(page.since)}`;
    document.title = `${page.unread.length ? `(${number(page.unread.length)}) ` : ""}Latest · newsloom`;
  }

  pill.addEventListener("click", () => scrollTo(0, 0));
  await list.add(wanted().slice(0, PAGE));
  draw();
  every(SECONDS, signal, refresh, { unseen: true });
  addEventListener("drawn", draw, { signal });
  addEventListener("corrected", () => refresh().catch(() => {}), { signal });
  return [
    heading(
      "Since you last looked",
      "Each thing that happened, once, the most important first.",
      action("Watches", () => side.scrollIntoView(), { class: "quiet jump" }),
      link("developments", { watch }, "All developments"),
      link("alerts", { watch }, "Feed in order of time"),
    ),
    columns(
      [
        h(
          ".toolbar",
          tabs,
          filters("front", { show }, watches, field("Period", select("days", SPANS, days))),
        ),
        note(IMPORTANCE),
        pill,
        list.element,
        rest,
      ],
      side,
    ),
  ];
}
