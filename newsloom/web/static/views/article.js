// One article or tweet, sentence by sentence.
import { get } from "../lib/api.js";
import { fill, h, joined, marked, outside } from "../lib/dom.js";
import { figure, signed, time } from "../lib/format.js";
import { go, link, reload, remember } from "../lib/router.js";
import { documentButtons } from "../parts/corrections.js";
import { isNews, paragraphs, sentimentButtons } from "../parts/documents.js";
import { feedbackButtons } from "../parts/feedback.js";
import {
  STYLE_NOTE,
  articleLink,
  columns,
  folded,
  heading,
  meter,
  note,
  section,
  table,
} from "../parts/layout.js";
import { mutedTag } from "../parts/mutes.js";
import { pickButton } from "../parts/picks.js";

const MEANINGS = {
  Relevance: "How much it is about the story's subject.",
  Novelty: "How surely it says something that the story had not said.",
  Contradiction: "How surely it conflicts with an earlier report.",
  Opinion: "The chance that a sentence gives the writer's own view.",
  "Biased wording": "The chance that a sentence's wording is loaded or one-sided.",
  Depth: "How much it adds to what is already known of its subject.",
};

const scores = (pairs) =>
  h(
    "dl.scores",
    pairs
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [
        h("dt", name),
        h("dd.score", meter(value), figure(value)),
        h("dd.note", MEANINGS[name]),
      ]),
  );

const earlier = ({ text, document }) =>
  h("p", { dir: "auto" }, "Earlier, ", articleLink(document, document.source), " wrote: ", h("q", text));

export default async function ({ params: { source, id, sentence: chosen }, signal }) {
  const document = await get("document", { source, id }, signal);
  const story = await get("story", { id: document.story, brief: true }, signal).catch(() => null);
  const { items: labels } = await get("document/labels", { source, id }, signal);
  const isTweet = document.kind === "tweet";
  const inspector = h(".stack.tight", note("Choose a sentence to see its scores, or to correct them."));

  function inspect(element, sentence, at) {
    element.closest(".prose")?.querySelector(".chosen")?.classList.remove("chosen");
    element.classList.add("chosen");
    remember("article", { source, id, sentence: String(at) });
    fill(
      inspector,
      h(".controls", feedbackButtons(labels.slice(at, at + 1), reload)),
      scores([
        ["Relevance", sentence.relevance],
        ["Novelty", sentence.novelty],
        ["Contradiction", sentence.contradiction],
        ["Opinion", sentence.opinion],
        ["Biased wording", sentence.bias],
      ]),
    );
  }

  function draw(sentence, at) {
    // The published lists of bias words hold many everyday ones, so only the loaded are marked.
    const loaded = (sentence.style?.marks ?? []).filter(({ classes }) => classes.includes("loaded"));
    const words = marked(
      sentence.text,
      loaded.map(({ start, end }) => [start, end]),
      "u",
    );
    const choose = (event) =>
      (event.type === "click" || event.key === "Enter") && inspect(element, sentence, at);
    const element = h(
      `${isNews(sentence) ? "mark" : "span"}.sentence`,
      { id: `sentence-${at}`, role: "button", tabindex: 0, onclick: choose, onkeydown: choose },
      sentence.style?.kind === "opinion" ? h("i", words) : words,
    );
    if (chosen === String(at)) inspect(element, sentence, at);
    return element;
  }

  const conflicts = document.sentences
    .filter((sentence) => sentence.contradicts)
    .map(({ text, contradicts }) =>
      h(".stack.tight", h("p", { dir: "auto" }, h("q", text)), earlier(contradicts)),
    );
  const attitudes = (document.attitudes ?? []).map(({ holder, target, score }) => [
    link(
      "graph",
      { a: holder, b: target },
      `${document.names[holder] ?? holder} → ${document.names[target] ?? target}`,
    ),
    signed(score),
  ]);
  return [
    heading(
      document.title ?? `${isTweet ? "A tweet" : "An article"} from ${source}`,
      joined([
        isTweet ? source : link("source", { name: source }, source),
        time(document.published_at),
        document.duplicate_of &&
          articleLink(document.duplicate_of, `a copy of ${document.duplicate_of.source}`),
        document.url && outside(document.url, "original"),
      ]),
      mutedTag("source", source, true),
      !isTweet && pickButton(document),
      documentButtons(document, (ended) => (ended ? go("stories") : go("story", { id: document.story }))),
    ),
    columns(
      h(
        "article.card",
        h(".prose.reading", paragraphs(document.sentences, draw)),
        h("p.note.legend", h("mark", "New to the story"), h("i", "Reads as opinion"), h("u", "Loaded word")),
      ),
      [
        story && section("Story", link("story", { id: story.id }, story.title), mutedTag("story", story.id)),
        isTweet &&
          section(
            "Sentiment",
            h(".controls", sentimentButtons(document)),
            scores([["Depth", document.depth]]),
          ),
        conflicts.length > 0 &&
          section(
            "Conflicts with earlier reports",
            h(
              ".soft",
              "A language model found that these sentences cannot both be true. Contradiction, from 0 to 1, is how sure it is. It does not say which is right.",
            ),
            conflicts,
          ),
        h(".inspector", section("Sentence", inspector)),
        document.opinion !== null &&
          section(
            "Style",
            scores([
              ["Opinion", document.opinion],
              ["Biased wording", document.bias],
            ]),
            note(STYLE_NOTE),
          ),
        attitudes.length > 0 &&
          section(
            "Attitudes",
            folded(attitudes, 3, (shown) => table(["Holder and target", "#Score"], shown)),
            note("How the article says one actor stands to another, from −1 (against) to 1 (for)."),
          ),
      ],
    ),
  ];
}
