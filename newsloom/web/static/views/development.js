// One development, with all its reports.
import { get } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { day, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { markRead } from "../parts/cards.js";
import { IMPORTANCE, importance, support, watchLinks } from "../parts/developments.js";
import { languageList, languageTag } from "../parts/languages.js";
import { articleLink, credit, folded, heading, note, row, section, tag } from "../parts/layout.js";

const REPORTS_SHOWN = 10;

export default async function ({ params: { id }, signal }) {
  const found = await get("development", { id }, signal);
  await markRead([id]);
  const facts = joined([
    found.happened_on && `Happened on ${day(found.happened_on)}`,
    h("span", "First reported ", time(found.at)),
    support(found),
    languageList(found.languages),
    watchLinks(found.watches),
  ]);
  const comments = await Promise.all(found.comments.map((each, at) => commentRow(each, at, signal)));
  return h(
    ".narrow",
    heading(
      found.title,
      facts,
      importance(found.importance),
      link("story", { id: found.story }, "Its story"),
    ),
    h(
      ".stack",
      section(
        "Reports",
        folded(found.reports, REPORTS_SHOWN, (shown) => h("ul.lines", shown.map(reportRow))),
      ),
      comments.length > 0 &&
        section(
          "Comment and analysis",
          folded(comments, REPORTS_SHOWN, (shown) => h("ul.lines", shown)),
        ),
      note(IMPORTANCE),
    ),
  );
}

/** Only the first few are looked up for their headlines. */
async function commentRow(comment, at, signal) {
  const found = at < REPORTS_SHOWN && (await get("document", comment, signal).catch(() => null));
  if (!found?.title) return h("li", articleLink(comment, comment.source));
  return h(
    "li",
    h("h3", { dir: "auto" }, articleLink(comment, found.title)),
    credit(comment, found.url, found.published_at),
  );
}

function reportRow(report) {
  const { title, text, url, at, duplicate } = report;
  return row(
    "li",
    h("h3", { dir: "auto" }, articleLink(report, title)),
    !duplicate && text !== title && h("p", { dir: "auto" }, text),
    credit(
      report,
      url,
      at,
      duplicate && tag("reprint"),
      report.translation && tag("translation"),
      languageTag(report),
    ),
  );
}
