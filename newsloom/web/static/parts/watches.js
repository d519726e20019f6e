// Adding and changing watches.
import { get } from "../lib/api.js";
import { action, ask } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { apply } from "./corrections.js";
import { field, input, note } from "./layout.js";

const ID_CHARACTERS = 40;
const slug = (query) =>
  (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, ID_CHARACTERS);

/** With an `id` it changes that watch. */
export function watchButton(label, { id, query } = {}) {
  return action(label, () => {
    const words = input("query", query, { required: true, placeholder: '"port strike" OR dockers' });
    const preview = h("div", { role: "status" });
    const look = async () => {
      fill(preview, note("Reading the latest articles…"));
      const found = await get("watches/preview", { query: words.value || " ", limit: 4 }).catch(
        (error) => error,
      );
      if (found instanceof Error) return fill(preview, h("p.error", found.message));
      const titles = h(
        "ul.bullets",
        found.items.map(({ title }) => h("li", title)),
      );
      return fill(
        preview,
        note(`It would have matched ${found.total} of the latest ${counted(found.read, "article")}.`),
        titles,
      );
    };
    ask({
      title: id ? `Change the watch ${id}` : "Watch for…",
      body: [
        field("Query", words),
        note('Words, "phrases", AND, OR, NOT, brackets and source:NAME. It follows articles from now on.'),
        !id && field("Name (optional)", input("name")),
        h("div", action("Preview", look, { class: "" })),
        preview,
      ],
      verb: id ? "Save" : "Add watch",
      async submit(values) {
        const name = id ?? (values.name.trim() || slug(values.query));
        const taken = !id && (await get("watches", { limit: 500 })).items.find((watch) => watch.id === name);
        if (taken)
          throw new Error(`The watch ${name} already follows ${taken.query}. Give this one another name.`);
        await apply("watches", { id: name, query: values.query }, "Watching.");
      },
    });
  });
}
