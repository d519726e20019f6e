// One alert.
import { h, marked } from "../lib/dom.js";
import { counted, figure, percent, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { muteButton } from "./corrections.js";
import { watchLinks } from "./developments.js";
import { feedbackButtons, sentencesOf } from "./feedback.js";
import { STYLE_NOTE, credit, folded, meta, meter, note, opener, row, tag } from "./layout.js";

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
const QUOTES_SHOWN = 3;

/** A kind that another package adds goes by its own name. */
export const kindName = (kind) => KINDS[kind] ?? kind[0].toUpperCase() + kind.slice(1).replaceAll("_", " ");

export function alertCard(alert) {
  const { detail, story } = alert;
  const target = destination(alert);
  const teachable = ["story", "novelty"].includes(alert.kind) && alert.evidence.length > 0;
  const card = row(
    "article.card.alert",
    h(
      "header",
      meta(
        h("span.kind", kindName(alert.kind)),
        time(alert.at),
        watchLinks(alert.watches),
        detail.story_title !== alert.title && detail.story_title,
      ),
      h("span.score", { title: "Score, from 0 to 1" }, meter(alert.score), figure(alert.score)),
    ),
    h("h2", opener(...target, alert.title)),
    folded(
      alert.evidence,
      QUOTES_SHOWN,
      (shown) => quotes(alert, shown),
      `Show all ${alert.evidence.length} quotes`,
    ),
    particulars(alert),
    h(
      ".controls",
      teachable && feedbackButtons(alert.id, () => sentencesOf(alert)),
      story && muteButton("story", story, detail.story_title ?? alert.title, "Mute story"),
    ),
  );
  Object.assign(card.dataset, { kind: alert.kind, cursor: alert.cursor });
  return card;
}

function destination({ kind, story, watch, source, detail }) {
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
    if (!sides && last?.source === each.document.source && last.id === each.document.id) runs.at(-1).push(each);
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
  return h("span", { title: STYLE_NOTE }, `opinion ${figure(style.opinion.mean)} ${over} (style, not truth)`);
}

function particulars({ kind, detail, development }) {
  if (kind === "credibility") return note(STYLE_NOTE);
  if (kind === "contradiction") return note("The score says how surely these conflict, not who is right.");
  if (kind === "opinion") {
    const [before, after] = [detail.before, detail.after].map((shares) => percent(shares[detail.towards]));
    return note(`From ${before} ${detail.towards} to ${after}, among ${counted(detail.voices, "voice")}.`);
  }
  if (kind === "coherence") return note(`The link has strength ${figure(detail.link.strength)}.`);
  return (
    development &&
    meta(
      detail.change && tag(`Update (${detail.change})`),
      detail.stands_alone && tag("Only one source at the time"),
      link("development", { id: development }, "All reports"),
    )
  );
}
