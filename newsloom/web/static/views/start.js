// Leads the user of an empty service to a first alert.
import { every, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { href, link } from "../lib/router.js";
import { alertCard } from "../parts/alert.js";
import { addFeedButton } from "../parts/add-feed.js";
import { heading, note } from "../parts/layout.js";
import { dropZone } from "../parts/upload.js";
import { watchButton } from "../parts/watches.js";

const SECONDS = 2;

export default async function ({ signal }) {
  const list = h("ol.steps");
  let drawn;
  async function draw() {
    const lists = ["stories", "feeds", "watches", "alerts"].map((path) => get(path, { limit: 5 }, signal));
    const [stories, feeds, watches, alerts] = (await Promise.all(lists)).map(({ items }) => items);
    const found = {
      news: stories.length > 0,
      feeds: feeds.map(({ url, title, state, last_error }) => ({ name: title || url, state, last_error })),
      watches: watches.map(({ id, query }) => ({ id, query })),
      alert: alerts.find((alert) => alert.watches.length) ?? alerts[0],
    };
    if (drawn !== JSON.stringify(found)) fill(list, steps(found));
    drawn = JSON.stringify(found);
  }
  await draw();
  every(SECONDS, signal, draw);
  const about = "newsloom reads the news for you, and tells you of each development once.";
  return h(".narrow", heading("Get your first alert", about), list);
}

function steps({ news, feeds, watches, alert }) {
  const all = [
    [news, "Add some news", newsStep(news, feeds)],
    [watches.length > 0, "Watch a subject", watchStep(watches)],
    [Boolean(alert), "Get an alert", alertStep(alert, news)],
  ];
  const current = all.findIndex(([done]) => !done);
  return all.map(([done, title, body], at) =>
    h(
      "li.card",
      { "aria-current": at === current && "step", "data-done": done },
      h("header", h("h2", title), done && h("span.note", "Done")),
      body,
    ),
  );
}

function newsStep(news, feeds) {
  const feed = ({ name, state, last_error }) =>
    last_error
      ? h("p.error", `${name} could not be read: ${last_error}`)
      : note(state === "waiting" ? `Reading ${name} for the first time…` : `Following ${name}.`);
  return [
    h(
      "p",
      news
        ? "News has come in. You can add more now, or later under Health."
        : "Follow a site's feed, or send a file of articles or tweets.",
    ),
    feeds.map(feed),
    dropZone(addFeedButton("Follow a feed")),
  ];
}

const watchStep = (watches) => [
  h("p", "A watch follows a name or some words across all stories, and has its own alerts and report."),
  watches.map(({ id, query }) => note("Watching ", link("watch", { id }, query), ".")),
  h(".controls.plain", watchButton(watches.length ? "Add another watch" : "Add a watch", { archive: true })),
];

function alertStep(alert, news) {
  const front = h("a.button", { href: href("front") }, "Go to the front page");
  if (alert) return [alertCard(alert), h("p", front)];
  return news
    ? [
        h("p", "Nothing so far has called for one. It appears here with the next new development."),
        h("p", front),
      ]
    : h("p", "It appears here as soon as an article reports something new.");
}
