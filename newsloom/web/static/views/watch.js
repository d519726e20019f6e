// One watch: its coverage report, its summary, what changed, and its latest alerts.
import { get } from "../lib/api.js";
import { action, ask } from "../lib/dialog.js";
import { h, joined } from "../lib/dom.js";
import { counted, minute, number } from "../lib/format.js";
import { go, link } from "../lib/router.js";
import { alertCard } from "../parts/alert.js";
import { apply } from "../parts/corrections.js";
import { heading, note } from "../parts/layout.js";
import { reportFilters, reportQuery, reportSections } from "../parts/report.js";
import { changesSection, sinceOf, summarySection } from "../parts/summary.js";
import { watchButton, watchTitle } from "../parts/watches.js";

const ALERTS_SHOWN = 3;

export default async function ({ params, signal }) {
  const { id } = params;
  const rival = Object.keys(params)
    .filter((name) => name.startsWith("rival") && params[name])
    .map((name) => params[name]);
  const wanted = reportQuery({ ...params, rival });
  const [watch, alerts, report, watches] = await Promise.all([
    get("watch", { id }, signal),
    get("alerts", { watch: id, limit: ALERTS_SHOWN }, signal),
    get("report", wanted, signal),
    get("watches", { limit: 500 }, signal),
  ]);
  const changed =
    watch.last_at && (await get("watch", { id, since: sinceOf(watch.last_at, params.hours) }, signal));
  const remove = () =>
    ask({
      title: `Remove the watch “${watchTitle(watch)}”?`,
      body: [
        h("p", watch.query),
        note(
          "Its coverage figures and its summary go, with what it has learned from your marks. This cannot be undone. The articles and its past alerts stay.",
        ),
      ],
      verb: "Remove",
      danger: true,
      submit: () => apply("watches", { id, query: null }, "Removed.", { then: () => go("alerts") }),
    });
  return [
    heading(
      watchTitle(watch),
      joined([
        h("span", "Watches for ", h("strong", { dir: "auto" }, watch.query)),
        `${counted(watch.articles, "article")} in all, without reprints`,
        watch.passing > 0 && `${number(watch.passing)} in passing`,
        watch.tweets > 0 && counted(watch.tweets, "tweet"),
        watch.reading_archive && "still reading the archive",
        watch.last_at && `the latest ${minute(watch.last_at)}`,
      ]),
      link("search", { watch: id }, "Its documents"),
      link("alerts", { watch: id }, "Follow its alerts"),
      watchButton("Change", watch),
      action("Remove", remove),
    ),
    reportFilters({ ...params, rival }, watches.items, wanted),
    reportSections(report, wanted),
    h(
      ".columns.even",
      h(".stack", summarySection(watch.summary), changed && changesSection("watch", params, changed.since)),
      h(
        ".stack",
        alerts.items.length > 0 && h("h2.group.latest", "Its latest alerts"),
        alerts.items.map(alertCard),
      ),
    ),
  ];
}
