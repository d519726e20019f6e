// One person or body: its relations with their evidence, their history, and its coverage.
import { get } from "../lib/api.js";
import { fill, h, joined } from "../lib/dom.js";
import { capital, counted, day } from "../lib/format.js";
import { href, link } from "../lib/router.js";
import { weekChart } from "../parts/charts.js";
import { entityButtons } from "../parts/corrections.js";
import { GROUPS, SCALE, edgeDetails, relationTag, stanceTag } from "../parts/edges.js";
import {
  columns,
  empty,
  folded,
  heading,
  meta,
  note,
  opener,
  quotation,
  row,
  section,
} from "../parts/layout.js";
import { coverageByLanguage } from "../parts/languages.js";
import { watchButton } from "../parts/watches.js";

const RELATIONS_SHOWN = 3;
const STANCES_SHOWN = 8;
const LATEST_SHOWN = 6;

export default async function ({ params, signal }) {
  const actor = await get("graph/entity", { name: params.name, limit: 100 }, signal);
  const { id, name, type, mentions, fellowship, spellings } = actor;
  const matching = `entity:"${name.replaceAll('"', " ")}"`;
  const [latest, languages] = await Promise.all([
    get("stories", { matching, limit: LATEST_SHOWN }, signal),
    get("languages/coverage", { name }, signal),
  ]);
  const groups = GROUPS.filter(({ field }) => actor[field].length > 0).map(({ field, title, about }) =>
    section(
      title,
      note(about),
      folded(actor[field], RELATIONS_SHOWN, (shown) =>
        h(
          "ul.lines.relations",
          shown.map((other) => relation(id, other, signal)),
        ),
      ),
    ),
  );
  const otherNames = spellings.filter((spelling) => spelling !== name);
  return [
    heading(
      name,
      joined([
        type && capital(type),
        `named ${counted(mentions, "time")}`,
        fellowship && `in the camp of ${fellowship.name}`,
        otherNames.length > 0 && `also written ${otherNames.slice(0, 4).join(", ")}`,
      ]),
      link("graph", { around: name, a: id }, "Show in the graph"),
      watchButton("Watch", { query: matching }),
      entityButtons(actor),
    ),
    columns(
      groups.length
        ? [history(actor), groups]
        : empty("No relation is known yet. One takes sentences from several publishers."),
      [coverage(name, matching, latest, languages), stances(actor)],
    ),
  ];
}

function relation(a, other, signal) {
  const all = h(".stack.tight");
  async function open() {
    const edge = get("graph/edge", { a, b: other.id }, signal);
    fill(all, await edge.then(edgeDetails, (error) => h("p.error", error.message)));
  }
  const evidence = `${counted(other.observations, "sentence")} from ${counted(other.voices, "publisher")}`;
  return row(
    "li",
    h(".split", h("h3", opener("actor", { name: other.id }, other.name)), relationTag(other)),
    other.example && quotation(other.example),
    h("details", { ontoggle: open }, h("summary", `The evidence: ${evidence}`), all),
  );
}

const history = ({ history: weeks }) =>
  weeks.length > 0 &&
  section(
    "Support and hostility in time",
    weekChart(weeks),
    note(
      "Each week's sentences on its relations: support above the line, and hostility below. ",
      "Weeks start on Monday, in UTC.",
    ),
  );

function coverage(name, matching, { items }, languages) {
  const item = ({ id, title, last_at, articles }) =>
    h(
      "li",
      h("a.plain", { href: href("story", { id }) }, title || "Untitled"),
      meta(day(last_at), articles > 0 && counted(articles, "article")),
    );
  return section(
    "Coverage",
    items.length > 0 && note("The latest stories that name it."),
    items.length ? h("ul.lines", items.map(item)) : empty("No document that is still kept names it."),
    items.length > 0 &&
      meta(
        link("stories", { matching }, "All its stories"),
        link("search", { entity: name }, "All its documents"),
      ),
    coverageByLanguage(languages.items),
  );
}

function stances({ stances: all }) {
  const known = all.filter(({ stance }) => stance !== null);
  const item = ({ label, stance, observations }) =>
    h(
      "li.split",
      h("span", label, h("span.meta", ` · ${counted(observations, "sentence")}`)),
      stanceTag(stance),
    );
  return (
    known.length > 0 &&
    section(
      "Stances on topics",
      folded(known, STANCES_SHOWN, (shown) => h("ul.compact", shown.map(item))),
      note(SCALE),
    )
  );
}
