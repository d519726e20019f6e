// Beside the front page and the feed: the watches, the active stories and the mutes, kept current.
import { every, get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted, time } from "../lib/format.js";
import { href, link } from "../lib/router.js";
import { kindName, destination } from "./alert.js";
import { meta, note, section } from "./layout.js";
import { loadMutes, muteNoun, unmute } from "./mutes.js";
import { watchButton, watchListButton, watchTitle } from "./watches.js";

const SECONDS = 30;

/** The front page has only developments, so it also wants the `otherAlerts`. */
export async function sidebar(signal, otherAlerts = false) {
  const place = h(".stack");
  const kinds = otherAlerts ? (await get("alerts/kinds", {}, signal)).items : [];
  const kind = kinds.filter((each) => !["story", "novelty"].includes(each));
  async function draw() {
    const [watches, stories, mutes, alerts] = await Promise.all([
      get("watches", { limit: 500 }, signal),
      get("stories", { limit: 5, min_articles: 2 }, signal),
      loadMutes(),
      otherAlerts && get("alerts", { kind, limit: 3 }, signal),
    ]);
    const muted = await Promise.all(mutes.map((mute) => muteRow(mute, signal)));
    return fill(
      place,
      watchesSection(watches.items),
      muted.length > 0 && section("Muted", h("ul.lines", muted)),
      alerts && alertsSection(alerts.items),
      latestStories(stories.items),
    );
  }
  every(SECONDS, signal, () => place.matches(":hover, :focus-within") || draw());
  addEventListener("corrected", () => draw().catch(() => {}), { signal });
  return draw();
}

function alertsSection(alerts) {
  const item = (alert) =>
    h(
      "li",
      h("a.plain", { href: href(...destination(alert)) }, alert.title),
      meta(kindName(alert.kind), time(alert.at)),
    );
  const title = [h("h2", "Other alerts"), h(".controls", link("alerts", {}, "See all"))];
  return alerts.length > 0 && section(title, h("ul.lines", alerts.map(item)));
}

function watchesSection(watches) {
  const item = ({ id, query, articles }) =>
    h(
      "li",
      link("watch", { id }, watchTitle({ id, query })),
      meta(counted(articles, "article"), link("alerts", { watch: id }, "its alerts")),
    );
  return section(
    [h("h2", "Watches"), h(".controls", watchListButton(), watchButton("Add"))],
    watches.length
      ? h("ul.lines", watches.map(item))
      : note("A watch follows a query across stories, and tells what is new in it."),
  );
}

function latestStories(stories) {
  const item = ({ id, title, articles, last_at }) =>
    h(
      "li",
      h("a.plain", { href: href("story", { id }) }, title),
      meta(counted(articles, "article"), time(last_at)),
    );
  return stories.length > 0 && section("Active stories", h("ul.lines", stories.map(item)));
}

async function muteRow({ what, name, until }, signal) {
  const gone = { title: "A story that has gone" };
  const story = what === "story" && (await get("story", { id: name, brief: true }, signal).catch(() => gone));
  const about = meta(muteNoun(what), until ? h("span", "until ", time(until)) : "for good");
  return h(
    "li.split",
    h("div", story ? story.title : name, about),
    action("Unmute", () => unmute(what, name)),
  );
}
