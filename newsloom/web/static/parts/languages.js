// The languages of a story, of a quotation and of an actor's coverage.
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { note, tag } from "./layout.js";

const NAMES = new Intl.DisplayNames("en", { type: "language" });

export const languageName = (code) => NAMES.of(code);
export const languageList = (codes) => codes.length > 1 && `in ${codes.map(languageName).join(", ")}`;

/** Says that only one language's press has it, or else names a language other than the page's. */
export function languageTag({ lang, only_in }) {
  if (only_in) return tag(`Only in ${languageName(only_in)}`, "warning");
  return Boolean(lang) && lang !== "en" && tag(`In ${languageName(lang)}`);
}

export function coverageByLanguage(rows) {
  const pair = ({ lang, articles, tweets }) => [
    h("dt", languageName(lang)),
    h("dd", counted(articles, "article"), tweets > 0 && `, ${counted(tweets, "tweet")}`),
  ];
  return (
    rows.length > 0 && [
      h("h3", "Coverage by language"),
      h("dl.pairs", rows.map(pair)),
      note("The kept documents that name this actor, in any script."),
    ]
  );
}
