// Overruling the service.
import { get } from "../lib/api.js";
import { action, ask } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted, day, listed, shortened } from "../lib/format.js";
import { go, reload } from "../lib/router.js";
import { correct } from "./history.js";
import { empty, field, input, note, select } from "./layout.js";
import { muteButton } from "./mutes.js";

export { apply } from "./history.js";
export { correct, muteButton };

const CHOICES = 8;
const TYPES = [
  ["", "Whatever the news says"],
  ..."person organization group nationality religion place product event law".split(" ").map((t) => [t, t]),
];

const asking = (label, question) => action(label, async () => ask(await question()));

function contents({ articles, reprints, tweets }) {
  const counts = Object.entries({ article: articles, reprint: reprints, tweet: tweets }).filter(
    ([, n]) => n > 0,
  );
  return listed(counts.map(([noun, count]) => counted(count, noun)));
}

export const storyButtons = (story) => [
  asking("Rename", () => ({
    title: "Rename this story",
    body: [field("Title", input("title", story.title)), note("An empty title brings back its headline.")],
    verb: "Rename",
    submit: ({ title }) => correct({ action: "rename", story: story.id, title }, "Renamed."),
  })),
  asking("Merge", () => ({
    title: "Merge this story into another",
    body: [
      h(
        "p",
        `“${story.title}” will stop being a story of its own. Its ${contents(story)} will go to the story that you choose.`,
      ),
      h("p", h("strong", "This cannot be undone.")),
      storyChooser(story.id, story.entities),
    ],
    verb: "Merge",
    danger: true,
    submit({ into }) {
      if (!into) throw new Error("Choose a story.");
      return correct({ action: "merge", story: story.id, into }, "Merged.");
    },
  })),
  muteButton("story", story.id, story.title),
];

/** `afterForgetting` is told whether the story has gone too. */
export const documentButtons = (document, afterForgetting = leaveEndedStory) => [
  asking("Move", () => moving(document)),
  asking("Forget", () => forgetting(document, afterForgetting)),
];

const leaveEndedStory = (ended) => (ended && location.hash.startsWith("#/story?") ? go("stories") : reload());
const titleOf = ({ title, sentences, text }) => title ?? shortened(sentences?.[0]?.text ?? text ?? "", 140);

function moving(document) {
  const { source, id, story, kind } = document;
  return {
    title: `Move this ${kind}`,
    body: [h("p", titleOf(document)), storyChooser(story), choice("", "A story of its own")],
    verb: "Move",
    submit({ into }) {
      if (into === undefined) throw new Error("Choose a story.");
      return correct({ action: "move", document: { source, id }, story: into || null }, "Moved.");
    },
  };
}

async function forgetting(document, then) {
  const { source, id, kind } = document;
  const { copies, alerts, ends_story } = await get("document/forget_preview", { source, id });
  const sources = [...new Set(copies.map((copy) => copy.source))];
  const named = sources.length > CHOICES ? [...sources.slice(0, CHOICES), "others"] : sources;
  const going = [
    `“${titleOf(document)}”, from ${source}`,
    copies.length > 0 &&
      `${counted(copies.length, kind === "tweet" ? "repost" : "reprint")}, from ${listed(named)}`,
    alerts > 0 && `${counted(alerts, "alert that quotes", "alerts that quote")} it`,
    ends_story && "Its story, which has nothing else",
  ];
  return {
    title: `Forget this ${kind}?`,
    body: [
      h("p", "This will go:"),
      h(
        "ul.bullets",
        going.map((text) => text && h("li", text)),
      ),
      h("p", h("strong", "This cannot be undone,"), " and it is refused if it is sent again."),
    ],
    verb: "Forget",
    danger: true,
    submit: () => correct({ action: "forget", source, id }, "Forgotten.", { then: () => then(ends_story) }),
  };
}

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
    action("Hide", () => correct(hide, `${entity.name} is hidden.`, { then })),
    muteButton("entity", entity.name),
  ];
}

/** For one of the sentences that an edge shows. */
export function rejectEvidenceButton({ a, b }, { document, sentence }) {
  const rejection = { action: "reject_evidence", a, b, document, sentence };
  return action("Not evidence", () => correct(rejection, "It no longer counts."), { class: "quiet" });
}

function choice(value, title, about) {
  const radio = h("input", { type: "radio", name: "into", value });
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
  // Enter here means "find", and must not send the form.
  search.onkeydown = async (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    await offer(search.value);
    list.querySelector("input")?.focus();
  };
  return [field("Find a story", search), list];
}

async function storiesAbout(q, except) {
  const { items } = await (q.trim() ? get("search", { q }) : get("stories", { limit: CHOICES + 1 }));
  const ids = [...new Set(items.map((item) => item.story ?? item.id))].filter((id) => id !== except);
  return Promise.all(ids.slice(0, CHOICES).map((id) => get("story", { id, brief: true })));
}
