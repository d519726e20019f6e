// Overruling the service.
import { get, post } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted, day } from "../lib/format.js";
import { go, reload } from "../lib/router.js";
import { empty, field, input, note, select } from "./layout.js";

const CHOICES = 8;
const TYPES = [
  ["", "Whatever the news says"],
  ..."person organization group nationality religion place product event law".split(" ").map((t) => [t, t]),
];
const SPANS = [
  ["24", "A day"],
  ["1", "An hour"],
  ["168", "A week"],
  ["", "For good"],
];

/** Sends a record, says so, and calls `then`. `undo` is the record that takes it back. */
export async function apply(topic, record, done, { then = () => void reload(), undo = null } = {}) {
  const { applied } = await post(topic, record);
  const back = undo && action("Undo", () => apply(topic, undo, "Undone."));
  toast(applied ? done : "Saved. It takes effect when the workers catch up.", back);
  then();
}

export const correct = (record, done, options) => apply("corrections", record, done, options);

const asking = (label, question) => action(label, () => ask(question()));

export const muteButton = (what, name, shown = name, label = "Mute") =>
  asking(label, () => ({
    title: `Mute this ${what}`,
    body: [
      h("p", shown),
      field("For", select("hours", SPANS, "24")),
      note("Its alerts stop. Its state goes on updating."),
    ],
    verb: "Mute",
    submit({ hours }) {
      const mute = { action: "mute", what, name, hours: hours ? Number(hours) : null };
      const then = () => dispatchEvent(new Event("muted"));
      return correct(mute, "Muted.", { then, undo: { ...mute, hours: 0 } });
    },
  }));

export const storyButtons = (story) => [
  asking("Rename", () => ({
    title: "Rename this story",
    body: [field("Title", input("title", story.title)), note("An empty title brings back its headline.")],
    verb: "Rename",
    submit: ({ title }) => correct({ action: "rename", story: story.id, title }, "Renamed."),
  })),
  asking("Merge", () => ({
    title: "Merge this story into another",
    body: [h("p", story.title), storyChooser(story.id, story.entities)],
    verb: "Merge",
    submit({ into }) {
      if (!into) throw new Error("Choose a story.");
      return correct({ action: "merge", story: story.id, into }, "Merged.");
    },
  })),
  muteButton("story", story.id, story.title),
];

export const documentButtons = ({ source, id, title, story, kind }, afterForgetting = () => void reload()) => [
  asking("Move", () => ({
    title: `Move this ${kind}`,
    body: [title && h("p", title), choice("", "A story of its own", null, true), storyChooser(story)],
    verb: "Move",
    submit: ({ into }) =>
      correct({ action: "move", document: { source, id }, story: into || null }, "Moved."),
  })),
  asking("Forget", () => ({
    title: `Forget this ${kind}?`,
    body: [
      title && h("p", title),
      note("It goes, with its reprints and the alerts that quote it. This cannot be undone."),
    ],
    verb: "Forget",
    danger: true,
    submit: () => correct({ action: "forget", source, id }, "Forgotten.", { then: afterForgetting }),
  })),
];

export function entityButtons(entity) {
  const then = () => go("graph");
  const hide = { action: "hide_entity", entity: entity.id };
  return [
    asking("Rename", () => ({
      title: `Rename ${entity.name}`,
      body: [field("Name", input("name", entity.name)), note("An empty name leaves it to the news.")],
      verb: "Rename",
      submit: ({ name }) => correct({ action: "rename_entity", entity: entity.id, name }, "Renamed."),
    })),
    asking("Set type", () => ({
      title: `${entity.name} is…`,
      body: field("Type", select("type", TYPES, entity.type ?? "")),
      verb: "Set",
      submit: ({ type }) => correct({ action: "set_entity_type", entity: entity.id, type }, "Set."),
    })),
    asking("Merge", () => ({
      title: `${entity.name} is the same as…`,
      body: field("The other's name", input("into", "", { required: true })),
      verb: "Merge",
      submit: ({ into }) => correct({ action: "merge_entity", entity: entity.id, into }, "Merged.", { then }),
    })),
    entity.spellings.length > 1 &&
      asking("Split", () => ({
        title: `Which name is not ${entity.name}?`,
        body: field(
          "Name",
          select(
            "name",
            entity.spellings.map((name) => [name, name]),
          ),
        ),
        verb: "Split",
        submit: ({ name }) => correct({ action: "split_entity", entity: entity.id, name }, "Split."),
      })),
    action("Hide", () =>
      correct(hide, `${entity.name} is hidden.`, { then, undo: { ...hide, hidden: false } }),
    ),
    muteButton("entity", entity.name),
  ];
}

/** For one of the sentences that an edge shows. */
export function rejectEvidenceButton({ a, b }, { document, sentence }) {
  const rejection = { action: "reject_evidence", a, b, document, sentence };
  const undo = { ...rejection, rejected: false };
  return action("Not evidence", () => correct(rejection, "It no longer counts.", { undo }), { class: "quiet" });
}

function choice(value, title, about, checked) {
  const radio = h("input", { type: "radio", name: "into", value, checked });
  return h("label.choice", radio, h("span", title, about && h("small.soft", about)));
}

/** Offers the stories that a search finds; at first those that share a name, or else the latest. */
function storyChooser(except, names = []) {
  const list = h(".choices");
  let latest;
  async function offer(q) {
    const turn = (latest = {});
    const stories = await storiesAbout(q, except).catch(() => []);
    if (turn !== latest) return;
    const choices = stories.map((s) =>
      choice(s.id, s.title, `${counted(s.articles, "article")}, ${day(s.last_at)}`),
    );
    fill(list, choices.length ? choices : empty("No other story was found. Try other words."));
  }
  offer(names.map((name) => `"${name.replaceAll('"', " ")}"`).join(" OR "));
  const search = h("input", { type: "search", oninput: () => offer(search.value) });
  return [field("Find a story", search), list];
}

async function storiesAbout(q, except) {
  const { items } = await (q.trim() ? get("search", { q }) : get("stories", { limit: CHOICES + 1 }));
  const ids = [...new Set(items.map((item) => item.story ?? item.id))].filter((id) => id !== except);
  return Promise.all(ids.slice(0, CHOICES).map((id) => get("story", { id, brief: true })));
}
