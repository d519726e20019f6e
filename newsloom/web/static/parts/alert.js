// One alert.
import { h, marked } from "../lib/dom.js";
import { counted, percent, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { IMPORTANCE, watchLinks } from "./developments.js";
import { feedbackButtons } from "./feedback.js";
import { languageTag } from "./languages.js";
import { STYLE_NOTE, credit, explained, folded, meta, note, opener, row, score, tag } from "./layout.js";
import { muteButton, mutedTag } from "./mutes.js";

const KINDS = {
  story: "New story",
  novelty: "Development",
  contradiction: "Dispute",
  coherence: "Change of subject",
  credibility: "Source style",
  polarization: "Polarization",
  opinion: "Opinion shift",
  depth: "Deep finding",
  surge: "Surge",
};
const SCORES = {
  story: IMPORTANCE,
  novelty: IMPORTANCE,
  contradiction: "The score says how surely these conflict, not who is right.",
  coherence: "The score says how little this article shares with the story before it.",
  credibility: "The score says how far the source's style has moved.",
  polarization: "The score says how sharply the two camps are opposed.",
  opinion: "The score is the share of voices that changed sides.",
  depth: "The score grows with how much this adds to what was known, and with how many accounts say it.",
  surge: "The score says how far coverage is above its usual level.",
};
const ANY_SCORE = "The score, from 0 to 1, says how much this deserves your attention.";
const QUOTES_SHOWN = 3;

/** A kind that another package adds goes by its own name. */
export const kindName = (kind) => KINDS[kind] ?? kind[0].toUpperCase() + kind.slice(1).replaceAll("_", " ");

export function alertCard(alert) {
  const { detail, story } = alert;
  const target = destination(alert);
  const meaning = SCORES[alert.kind] ?? ANY_SCORE;
  const card = row(
    "article.card.alert",
    h(
      "header",
      meta(
        h("span.kind", kindName(alert.kind)),
        time(alert.at),
        watchLinks(alert.watches),
        !alert.title.includes(detail.story_title) && detail.story_title,
      ),
      score(meaning === IMPORTANCE ? "Importance" : "Score", alert.score, meaning),
    ),
    h("h2", opener(...target, alert.title)),
    folded(
      alert.evidence,
      QUOTES_SHOWN,
      (shown) => quotes(alert, shown),
      `Show all ${alert.evidence.length} quotes`,
    ),
    particulars(alert),
    meaning !== IMPORTANCE && note(meaning),
    h(
      ".controls",
      feedbackButtons(alert.labels),
      story && muteButton("story", story, detail.story_title ?? alert.title, "Mute story"),
      alert.source && mutedTag("source", alert.source, true),
    ),
  );
  Object.assign(card.dataset, { id: alert.id, kind: alert.kind, cursor: alert.cursor });
  return card;
}

export function destination({ kind, story, watch, source, detail }) {
  if (detail.pair) return ["graph", { a: detail.pair[0], b: detail.pair[1] }];
  if (story) return ["story", { id: story }];
  if (watch) return ["watch", { id: watch }];
  if (kind === "credibility" && source) return ["source", { name: source }];
  if (detail.fellowships?.length === 2) return ["dipoles", { id: detail.fellowships.join("-") }];
  if (!KINDS[kind]) return ["alerts", { kind }];
  return [kind === "depth" ? "findings" : "graph", {}];
}

/** Sentences that follow each other in one document share a credit. */
function quotes(alert, evidence) {
  const runs = [];
  for (const each of evidence) {
    const last = runs.at(-1)?.[0].document;
    const sides = alert.kind === "contradiction"; // each has a quotation of its own
    if (!sides && last?.source === each.document.source && last.id === each.document.id)
      runs.at(-1).push(each);
    else runs.push([each]);
  }
  return runs.map((run) => {
    const [{ document, url }] = run;
    const style = document.source === alert.source && sourceStyle(alert.source_style);
    const line = ({ text, marks, style }) =>
      h("p", { dir: "auto" }, marked(text, marks), style === "opinion" && [" ", tag("opinion")]);
    return h("blockquote", run.map(line), credit(document, url, null, style));
  });
}

function sourceStyle(style) {
  if (!style) return null;
  const over = `over ${counted(style.measured, "article")}${style.uncertain ? ", uncertain" : ""}`;
  const meaning = `The chance that a sentence of this source gives the writer's own view, ${over}. ${STYLE_NOTE}`;
  return explained(`${percent(style.opinion.mean)} opinion (style, not truth)`, meaning);
}

function particulars({ kind, detail, development }) {
  if (kind === "credibility") return note(STYLE_NOTE);
  if (kind === "opinion") {
    const [before, after] = [detail.before, detail.after].map((shares) => percent(shares[detail.towards]));
    return note(`From ${before} ${detail.towards} to ${after}, among ${counted(detail.voices, "voice")}.`);
  }
  return (
    development &&
    meta(
      detail.change && tag(`Update (${detail.change})`),
      detail.stands_alone && tag("Only one source at the time"),
      languageTag(detail),
      link("development", { id: development }, "All reports"),
    )
  );
}
