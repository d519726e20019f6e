// Beside the feed: the watches, the active stories and the mutes, kept current.
import { every, get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted, time } from "../lib/format.js";
import { href, link } from "../lib/router.js";
import { correct } from "./corrections.js";
import { meta, note, section } from "./layout.js";
import { watchButton, watchListButton } from "./watches.js";

const SECONDS = 30;

export async function sidebar(signal) {
  const place = h(".stack");
  async function draw() {
    const [watches, stories, mutes] = await Promise.all([
      get("watches", { limit: 500 }, signal),
      get("stories", { limit: 6, min_articles: 2 }, signal),
      get("mutes", { limit: 500 }, signal),
    ]);
    const muted = await Promise.all(mutes.items.map((mute) => muteRow(mute, draw, signal)));
    return fill(
      place,
      watchesSection(watches.items),
      latestStories(stories.items),
      muted.length > 0 && section("Muted", h("ul.lines", muted)),
    );
  }
  every(SECONDS, signal, () => place.matches(":hover, :focus-within") || draw());
  addEventListener("muted", draw, { signal });
  return draw();
}

function watchesSection(watches) {
  const item = ({ id, query, articles }) =>
    h(
      "li",
      link("watch", { id }, query),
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

async function muteRow({ what, name, until }, then, signal) {
  const story =
    what === "story" ? await get("story", { id: name, brief: true }, signal).catch(() => null) : null;
  const lift = () => correct({ action: "mute", what, name, hours: 0 }, "Unmuted.", { then });
  const about = meta(what, until ? h("span", "until ", time(until)) : "for good");
  return h("li.split", h("div", story?.title ?? name, about), action("Unmute", lift));
}
