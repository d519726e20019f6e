// What `newsloom doctor` and `newsloom topics` show. Both ask Kafka, so they load after the rest of the page.
import { ApiError, get } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { capital, counted, number } from "../lib/format.js";
import { empty, note, section, table, tag } from "./layout.js";

const LEVELS = { error: ["Error", "negative"], warning: ["Warning", "warning"], ok: ["Passed", "positive"] };
const DAY_MS = 86_400_000;

/** Gives a place, and a function that fills it from a route. */
function loaded(path, signal, draw) {
  const place = h("div", { "aria-live": "polite" });
  async function load() {
    fill(place, empty("Checking ..."));
    try {
      fill(place, draw(await get(path, {}, signal)));
    } catch (error) {
      if (error instanceof ApiError) fill(place, h("p.error", error.message));
      else if (error.name !== "AbortError") throw error;
    }
  }
  load();
  return { place, load };
}

export function deploymentSections(signal, hasKafka) {
  const checks = loaded("checks", signal, checkList);
  const topics = hasKafka ? loaded("topics", signal, topicList) : null;
  const again = action("Check again", () => Promise.all([checks.load(), topics?.load()]));
  return [
    section([h("h2", "Checks of the deployment"), again], checks.place),
    topics && section("Kafka's topics", topics.place),
  ];
}

function checkList({ items }) {
  const item = ({ check, level, text, fix }) =>
    h(
      "li",
      h(".split", h("strong", capital(check)), tag(LEVELS[level][0], LEVELS[level][1])),
      h("p", text),
      fix && note(h("strong", "To fix: "), fix),
    );
  const at = (level) => items.filter((finding) => finding.level === level).map(item);
  const [faults, passed] = [[...at("error"), ...at("warning")], at("ok")];
  return [
    faults.length ? h("ul.lines", faults) : h("p", "Every check has passed."),
    passed.length > 0 &&
      h("details", h("summary", `${counted(passed.length, "check")} passed`), h("ul.lines", passed)),
  ];
}

function kept({ "cleanup.policy": policy, "retention.ms": ms }) {
  if (policy === "compact") return "Latest of each key";
  return Number(ms) < 0 ? "For good" : counted(Number(ms) / DAY_MS, "day");
}

function topicList({ topics, rights, notes }) {
  const present = topics.filter(({ exists }) => exists).length;
  const state = (exists) => (exists === null ? "Unknown" : exists ? "Yes" : tag("Missing", "warning"));
  const topic = ({ name, exists, partitions, replicas, config }) => [
    name,
    state(exists),
    number(partitions),
    number(replicas),
    kept(config),
  ];
  const right = ({ resource, name, prefixed, operations, purpose, required }) => [
    `${capital(resource)} ${name}${prefixed ? "*" : ""}`,
    operations.join(", "),
    `${required ? "Required" : "Recommended"}, ${purpose}`,
  ];
  return [
    notes.map((text) => h("p.error", text)),
    topics.some(({ exists }) => exists !== null) &&
      h("p", `${number(present)} of the ${counted(topics.length, "topic")} that the service needs exist.`),
    h(
      "details",
      h("summary", "The topics, as the service would create them"),
      table(["Topic", "Exists", "#Partitions", "#Replicas", "Records kept"], topics.map(topic)),
    ),
    h("details", h("summary", "The rights that it needs"), table(["On", "Rights", "Why"], rights.map(right))),
    note("The command “newsloom topics” prints the script with which Kafka's administrator creates them."),
  ];
}
