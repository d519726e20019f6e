// Articles and tweets within a story.
import { action } from "../lib/dialog.js";
import { fill, h, joined, outside } from "../lib/dom.js";
import { capital, time } from "../lib/format.js";
import { link } from "../lib/router.js";
import { apply, documentButtons } from "./corrections.js";
import { meta, opener, row, tag } from "./layout.js";
import { pickButton } from "./picks.js";

export const SENTIMENTS = ["positive", "neutral", "negative"];
const NEW_SHOWN = 2;

export const isNews = (sentence) => sentence.novel && sentence.relevant;
const worth = ({ relevance, novelty }) => relevance * novelty;

/** `draw` makes each sentence's element. */
export function paragraphs(sentences, draw) {
  const groups = Map.groupBy(sentences.entries(), ([, sentence]) => sentence.paragraph);
  const paragraph = (group) =>
    h(
      "p",
      { dir: "auto" },
      joined(
        group.map(([at, sentence]) => draw(sentence, at)),
        " ",
      ),
    );
  return [...groups.values()].map(paragraph);
}

export function articleRow(article) {
  const { source, id, sentences, duplicate_of: original } = article;
  const news = sentences.filter(isNews);
  const draw = (sentence) => h(isNews(sentence) ? "mark" : "span", sentence.text);
  // Where nothing is new, the sentence that comes nearest gives an idea of the article.
  const ranked = (news.length || original ? news : sentences).toSorted((a, b) => worth(b) - worth(a));
  const best = ranked.slice(0, news.length ? NEW_SHOWN : 1);
  const excerpt = () =>
    best.length > 0 &&
    h("p", { dir: "auto" }, joined(sentences.filter((s) => best.includes(s)).map(draw), " … "));
  const text = h(".prose", excerpt());
  const unfold = (button) => {
    const open = button.ariaExpanded !== "true";
    button.ariaExpanded = open;
    fill(text, open ? paragraphs(sentences, draw) : excerpt());
  };
  return row(
    "li",
    h("h3", opener("article", { source, id }, article.title ?? sentences[0].text)),
    meta(
      link("source", { name: source }, source),
      time(article.published_at),
      original ? `a reprint of ${original.source}` : `${news.length} of ${sentences.length} sentences new`,
      article.url && outside(article.url, "original"),
    ),
    text,
    h(
      ".controls",
      action("Whole text", unfold, { "aria-expanded": "false" }),
      pickButton(article),
      documentButtons(article),
    ),
  );
}

export function tweetRow(tweet) {
  const { source, id } = tweet;
  return row(
    "li",
    h("p", { dir: "auto" }, tweet.sentences.map(({ text }) => text).join(" ")),
    meta(
      opener("article", { source, id }, source),
      time(tweet.published_at),
      tweet.duplicate_of && "a repost",
      tweet.explanatory && "explanatory",
      tweet.sentiment && tag(tweet.sentiment, tweet.sentiment),
    ),
  );
}

export function sentimentButtons({ source, id, sentiment }) {
  return SENTIMENTS.map((value) =>
    action(
      capital(value),
      () => apply("feedback", { document: { source, id }, label: "sentiment", value }, `Marked ${value}.`),
      {
        "aria-pressed": String(value === sentiment),
      },
    ),
  );
}
