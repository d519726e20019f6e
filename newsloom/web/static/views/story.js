// All that is known of one story.
import { get } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { counted, span } from "../lib/format.js";
import { link } from "../lib/router.js";
import { storyButtons } from "../parts/corrections.js";
import { disputesSection } from "../parts/disputes.js";
import { articleRow, tweetRow } from "../parts/documents.js";
import { currentFacts } from "../parts/facts.js";
import { FINDINGS_NOTE, findingRow } from "../parts/findings.js";
import { activity, freshButton } from "../parts/fresh.js";
import { whoCovers } from "../parts/groups.js";
import { languageList } from "../parts/languages.js";
import { columns, folded, heading, note, paged, section } from "../parts/layout.js";
import * as panels from "../parts/story_panels.js";
import { storyTimeline } from "../parts/story_timeline.js";
import { changesSection, sinceOf, summarySection } from "../parts/summary.js";

const PAGE = 8;
const MOST_DEVELOPMENTS = 40;

export default async function ({ params, signal }) {
  const brief = () => get("story", { id: params.id, brief: true }, signal);
  const { id, last_at } = await brief();
  const documents = (kind) => (offset) => get("documents", { story: id, kind, offset, limit: PAGE }, signal);
  const [story, developments, articles, tweets] = await Promise.all([
    get("story", { id, since: sinceOf(last_at, params.hours) }, signal),
    get("developments", { story: id, limit: MOST_DEVELOPMENTS }, signal),
    documents("article")(0),
    documents("tweet")(0),
  ]);
  const legend = h("span.note", h("mark", "Marked"), " sentences were new to the story");
  return [
    heading(
      story.title || "Untitled",
      facts(story),
      link("alerts", { story: id }, "Its alerts"),
      storyButtons(story),
    ),
    h(
      "p.chips",
      story.entities.map((entity) => link("search", { entity }, entity)),
    ),
    freshButton("Show what has come in", activity(story), async () => activity(await brief()), signal),
    columns(
      [
        currentFacts(story),
        disputesSection(story),
        storyTimeline(story, developments),
        story.articles > 0 && summarySection(story.summary),
        (story.articles > 1 || story.corrections?.length > 0) &&
          changesSection("story", params, story.since, story.corrections),
        story.findings.length > 0 &&
          section(
            "Deep findings",
            note(FINDINGS_NOTE),
            folded(story.findings, 3, (shown) => h("ul.lines", shown.map(findingRow))),
          ),
        articles.total > 0 &&
          section(
            [h("h2", "Articles"), legend],
            paged(h("ul.lines.articles"), articles, articleRow, documents("article")),
          ),
        tweets.total > 0 && section("Tweets", paged(h("ul.lines"), tweets, tweetRow, documents("tweet"))),
      ],
      [panels.sources, whoCovers, panels.sentiment, panels.camps, panels.coherence].map((panel) =>
        panel(story),
      ),
    ),
  ];
}

function facts(story) {
  return joined([
    span(story.first_at, story.last_at),
    story.articles > 0 && `${counted(story.articles, "article")} from ${counted(story.voices, "publisher")}`,
    languageList(story.languages),
    story.reprints > 0 && counted(story.reprints, "reprint"),
    story.tweets > 0 && counted(story.tweets, "tweet"),
  ]);
}
