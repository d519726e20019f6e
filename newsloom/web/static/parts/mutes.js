// Muting. Every control on the page shows whether its story, source or actor is muted now.
import { every, get } from "../lib/api.js";
import { action, ask } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { minute } from "../lib/format.js";
import { correct } from "./history.js";
import { field, note, select, tag } from "./layout.js";

const SECONDS = 15;
const PAGE = 500;
const NOUNS = { story: "story", source: "source", entity: "actor" };
const SPANS = [
  ["24", "A day"],
  ["1", "An hour"],
  ["168", "A week"],
  ["", "For good"],
];
const drawers = new WeakMap();
let mutes = [];
let latest;

const stay = { then: () => {} };
const muteOf = (what, name) =>
  mutes.find((m) => m.what === what && m.name.toLowerCase() === name.toLowerCase());

export const muteNoun = (what) => NOUNS[what];
export const unmute = (what, name) => correct({ action: "mute", what, name, hours: 0 }, "Unmuted.", stay);

export function followMutes() {
  const load = () => loadMutes().catch(() => {}); // the banner tells of an outage
  every(SECONDS, undefined, load);
  for (const name of ["drawn", "corrected"]) addEventListener(name, load);
}

export async function loadMutes() {
  const turn = Symbol();
  latest = turn;
  const found = [];
  for (let offset = 0; offset !== null; ) {
    const { items, next } = await get("mutes", { limit: PAGE, offset });
    found.push(...items);
    offset = next;
  }
  if (turn === latest) mutes = found;
  for (const place of document.querySelectorAll(".mute")) drawers.get(place)();
  return found;
}

function control(what, name, label, otherwise) {
  const place = h("span.mute");
  let drawn;
  const draw = () => {
    const mute = muteOf(what, name);
    const state = mute ? `${label}${mute.until ? ` until ${minute(mute.until)}` : ""}` : "";
    if (state === drawn) return;
    drawn = state;
    const focused = place.contains(document.activeElement);
    fill(place, mute ? [tag(state, "warning"), action("Unmute", () => unmute(what, name))] : otherwise);
    if (focused) place.querySelector("button")?.focus({ preventScroll: true });
  };
  drawers.set(place, draw);
  draw();
  return place;
}

/** Shows only while it is muted. Where the page is not about it alone, it should be `named`. */
export const mutedTag = (what, name, named = false) =>
  control(what, name, named ? `${name} is muted` : "Muted", null);

export function muteButton(what, name, shown = name, label = "Mute") {
  const question = () =>
    ask({
      title: `Mute this ${NOUNS[what]}`,
      body: [
        h("p", shown),
        field("For", select("hours", SPANS, "24")),
        note("Its alerts stop, and briefings leave it out. Its news is still read and kept."),
      ],
      verb: "Mute",
      submit: ({ hours }) =>
        correct({ action: "mute", what, name, hours: hours ? Number(hours) : null }, "Muted.", stay),
    });
  return control(what, name, "Muted", action(label, question));
}
