// The live feed.
import { address, every, get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { follow } from "../lib/live.js";
import { markSeen } from "../lib/pulse.js";
import { link, reload } from "../lib/router.js";
import { alertCard, kindName } from "../parts/alert.js";
import { IMPORTANCE } from "../parts/developments.js";
import { columns, empty, field, filters, heading, input, note, select } from "../parts/layout.js";
import { sidebar } from "../parts/sidebar.js";

const PAGE = 30;
const RECHECK_SECONDS = 30;
const MOST_KEPT = 200; // so that a tab left open all day stays light
const SCORES = [
  ["", "Any"],
  ...["0.4", "0.5", "0.6", "0.7", "0.8"].map((least) => [least, `${least} or more`]),
];

export default async function ({ params: { kind, story, watch, entity, min_score }, signal }) {
  const wanted = { kind, story, watch, entity, min_score };
  const [first, kinds, watches, side, about] = await Promise.all([
    get("alerts", { ...wanted, limit: PAGE }, signal),
    get("alerts/kinds", {}, signal),
    get("watches", { limit: 500 }, signal),
    sidebar(signal),
    story &&
      get("story", { id: story, brief: true }, signal).catch(() => ({ title: "a story that has gone" })),
  ]);
  const state = h("span.state", { role: "status" }, "Connecting");
  return [
    heading(
      "Alerts",
      about
        ? ["In ", link("story", { id: story }, about.title), ". ", link("alerts", {}, "Show all")]
        : "Everything as it came in, the latest first.",
      action("Watches", () => side.scrollIntoView(), { class: "quiet jump" }),
      state,
    ),
    columns(
      [
        filters(
          "alerts",
          { story },
          field("Kind", select("kind", [["", "All"], ...kinds.items.map((k) => [k, kindName(k)])], kind)),
          field("Watch", select("watch", [["", "Any"], ...watches.items.map(({ id }) => [id, id])], watch)),
          field("Actor", input("entity", entity, { size: 12 })),
          field("Score", select("min_score", SCORES, min_score)),
          h("a.aside", { href: address("alerts.atom", wanted) }, "Atom feed"),
        ),
        (!kind || ["story", "novelty"].includes(kind)) && note(IMPORTANCE),
        feed(first, wanted, state, signal),
      ],
      side,
    ),
  ];
}

/** Agents race each other, so alerts that come together are put in the order of the news. */
const cards = (alerts) => alerts.toSorted((a, b) => b.at.localeCompare(a.at)).map(alertCard);

function feed(first, wanted, state, signal) {
  const list = h(".stack.feed", cards(first.items));
  const filtered = Object.values(wanted).some(Boolean);
  const nothing = empty(
    filtered
      ? "No alert matches so far."
      : ["No alerts so far. They appear here as news comes in. ", link("start", {}, "Add some news")],
  );
  const older = action("Show older alerts", showOlder, { class: "more", hidden: first.next === null });
  const pill = action("", showWaiting, { class: "pill", hidden: true });
  const byArrival = () => [...list.children].sort((a, b) => a.dataset.cursor - b.dataset.cursor);
  let waiting = [];
  let count = 0;
  let timer = null;
  if (!filtered) markSeen(first.items[0]?.cursor ?? 0);

  async function showOlder() {
    const page = await get(
      "alerts",
      { ...wanted, limit: PAGE, before: byArrival()[0].dataset.cursor },
      signal,
    );
    list.append(...cards(page.items));
    older.hidden = page.next === null;
  }

  function showWaiting() {
    if (count > waiting.length) fill(list); // or there would be a gap below the new ones
    for (const old of list.querySelectorAll(".new")) old.classList.remove("new");
    const added = cards(waiting.toReversed());
    for (const card of added) card.classList.add("new");
    list.prepend(...added);
    if (count > waiting.length || list.children.length > MOST_KEPT) older.hidden = false;
    for (const card of byArrival().slice(0, -MOST_KEPT)) card.remove();
    if (!filtered) markSeen(waiting.at(-1).cursor);
    [waiting, count] = [[], 0];
    nothing.remove();
    scrollTo(0, 0);
    announce();
  }

  // Nothing moves under a reader who has scrolled down, or is about to press a button.
  function offer() {
    timer = null;
    const busy = document.hidden || scrollY > 80 || list.querySelector(".controls:hover");
    if (count && !busy) showWaiting();
    else announce();
  }

  function announce() {
    pill.hidden = !count;
    pill.textContent = `Show ${counted(count, "new alert")}`;
    document.title = `${count ? `(${number(count)}) ` : ""}Alerts · newsloom`;
  }

  /** The stream tells of no removal, so this drops the alerts whose articles have been forgotten since. */
  async function dropForgotten() {
    const known = [...byArrival().map((card) => card.dataset), ...waiting];
    const page = await get(
      "alerts",
      { ...wanted, limit: Math.min(known.length + count + PAGE, 500) },
      signal,
    );
    const kept = new Set(page.items.map(({ id }) => id));
    const covered = known.filter(({ cursor }) => Number(cursor) >= (page.next ?? 0));
    const gone = new Set(covered.map(({ id }) => id).filter((id) => !kept.has(id)));
    for (const card of byArrival()) if (gone.has(card.dataset.id)) card.remove();
    const left = waiting.filter(({ id }) => !gone.has(id));
    [waiting, count] = [left, left.length && count - (waiting.length - left.length)];
    announce();
  }

  every(RECHECK_SECONDS, signal, dropForgotten);
  follow(wanted, first.last_event_id, signal, {
    alert(alert) {
      waiting = [...waiting.slice(1 - PAGE), alert];
      count += 1;
      if (!timer) timer = setTimeout(() => signal.aborted || offer(), 200);
    },
    state(live) {
      state.textContent = live ? "Live" : "Reconnecting";
      state.dataset.state = live ? "good" : "bad";
    },
    reset: reload,
  });
  document.addEventListener("visibilitychange", offer, { signal });
  addEventListener("scrollend", offer, { signal });
  return [pill, !first.items.length && nothing, list, older];
}
