// Adding and changing watches, singly or from a spreadsheet.
import { address, get, request } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { reload } from "../lib/router.js";
import { apply } from "./corrections.js";
import { field, input, note, select } from "./layout.js";

const ID_CHARACTERS = 40;
const slug = (query) =>
  (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, ID_CHARACTERS);

/** Its name, unless that was only made from its query. */
export const watchTitle = ({ id, query }) => (id === slug(query) ? query : id);

const ALERT_ON = [
  ["about", "Articles about the subject"],
  ["mention", "Every article that mentions it"],
];
const STARTS = [
  ["", "Now"],
  ["true", "The retained archive, without alerts for it"],
];
const SYNTAX = [
  ['"port strike"', "these words side by side"],
  ["investigat*", "any word that starts so"],
  ["=Apple", "just this case and form"],
  ["(dockers OR crews) NOT football", "either word, without the last"],
  ["ferry NEAR/5 fares", "at most five words apart"],
  ['entity:"Helena Voss"', "this person or body by any name, and no namesake"],
  ["title:strike", "in the headline"],
  ["source:wire.example lang:en kind:tweet", "a source's name or domain, a language, articles or tweets"],
];

export const queryHelp = () =>
  h(
    "details",
    h("summary", "How to write a query"),
    h(
      "ul.bullets",
      SYNTAX.map(([example, meaning]) => h("li", h("code", example), ` finds ${meaning}`)),
    ),
  );

export const watchListButton = () =>
  action("Spreadsheet", () =>
    ask({
      title: "Watches in a spreadsheet",
      body: [
        note(
          "Save them as ",
          h("a", { href: address("watches/file", { format: "xlsx" }) }, "an Excel file"),
          " or ",
          h("a", { href: address("watches/file") }, "CSV"),
          ", or load a file with the columns id and query. Watches that it does not list stay.",
        ),
        field("File", h("input", { name: "file", type: "file", required: true })),
        field("Start from", select("archive", STARTS, "")),
      ],
      verb: "Load",
      async submit({ file, archive }) {
        const loaded = await request(address("watches/file", { archive }), { method: "POST", body: file });
        toast(`Watches added: ${loaded.added}. Changed: ${loaded.changed}. Unchanged: ${loaded.unchanged}.`);
        reload();
      },
    }),
  );

/** With an `id` it changes that watch. */
export function watchButton(label, { id = null, query = "", alert_on = "about", archive = false } = {}) {
  return action(label, () => {
    const words = input("query", query, { required: true, placeholder: '"port strike" OR dockers' });
    const preview = h("div", { role: "status" });
    const look = async () => {
      fill(preview, note("Reading the latest documents…"));
      const found = await get("watches/preview", { query: words.value || " ", limit: 4 }).catch(
        (error) => error,
      );
      if (found instanceof Error) return fill(preview, h("p.error", found.message));
      const titles = h(
        "ul.bullets",
        found.items.map(({ title, text }) => h("li", title ?? text)),
      );
      const among = found.judged === found.total ? "them" : `the latest ${found.judged}`;
      return fill(
        preview,
        note(
          `It would have matched ${found.total} of the latest ${counted(found.read, "document")}, `,
          `${found.about} of ${among} about its subject.`,
        ),
        titles,
      );
    };
    ask({
      title: id ? `Change the watch ${id}` : "Watch for…",
      body: [
        field("Query", words),
        queryHelp(),
        !id && field("Name (optional)", input("name")),
        field("Alert on", select("alert_on", ALERT_ON, alert_on)),
        field("Start from", select("archive", STARTS, archive ? "true" : "")),
        h("div", action("Preview", look, { class: "" })),
        preview,
      ],
      verb: id ? "Save" : "Add watch",
      async submit(values) {
        const name = id ?? (values.name.trim() || slug(values.query));
        const taken = !id && (await get("watches", { limit: 500 })).items.find((watch) => watch.id === name);
        if (taken)
          throw new Error(`The watch ${name} already follows ${taken.query}. Give this one another name.`);
        const options = { alert_on: values.alert_on, archive: Boolean(values.archive) };
        await apply("watches", { id: name, query: values.query, ...options }, "Watching.");
      },
    });
  });
}
