// A development in a list, and the filters that the views of developments share.
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { link } from "../lib/router.js";
import { languageTag } from "./languages.js";
import { credit, field, opener, row, score, select, tag } from "./layout.js";

export const alone = () => tag("Only one source so far");
export const watchLinks = (ids) => ids.map((id) => link("watch", { id }, `Watch: ${id}`));
export const support = ({ stands_alone, voices }) =>
  stands_alone ? alone() : counted(voices, "independent source");
export const IMPORTANCE =
  "Importance, from 0 to 1, grows with how major the news sounds and how many publishers take it up. An average lone report has 0.5.";
export const importance = (value) => score("Importance", value, IMPORTANCE);

/** The report that gives its title and sentence, which is in the reader's language if any is. */
export const quotedReport = ({ reports, text_from }) =>
  reports.find(({ source, id }) => source === text_from.source && id === text_from.id);

export function developmentRow(found) {
  const { id, title, text } = found;
  const quoted = quotedReport(found);
  return row(
    "li.development",
    h("header", h("h2", opener("development", { id }, title)), importance(found.importance)),
    text !== title && h("p", { dir: "auto" }, text),
    credit(quoted, quoted.url, quoted.at, support(found), languageTag(found), watchLinks(found.watches)),
  );
}

/** Periods count back from this time, so that an archive has news too. */
export async function latestNews(signal) {
  const [latest] = (await get("stories", { limit: 1 }, signal)).items;
  return latest && Date.parse(latest.last_at) < Date.now() ? latest.last_at : new Date().toJSON();
}

export async function watchField(chosen, signal) {
  const { items } = await get("watches", { limit: 500 }, signal);
  const options = [["", "All news"], ...items.map(({ id }) => [id, id])];
  return (items.length > 0 || Boolean(chosen)) && field("Watch", select("watch", options, chosen));
}
