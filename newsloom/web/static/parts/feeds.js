// Adding a feed.
import { action, ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { correct } from "./corrections.js";
import { field, input } from "./layout.js";

export function addFeedButton(label = "Add") {
  return action(label, () =>
    ask({
      title: "Follow a feed",
      body: [
        field("Its URL", input("url", "", { type: "url", required: true })),
        h(
          "label.choice",
          input("full_text", "yes", { type: "checkbox" }),
          "Fetch the article behind each teaser",
        ),
      ],
      verb: "Add feed",
      submit: ({ url, full_text }) =>
        correct({ action: "add_feed", url, full_text: Boolean(full_text) }, "Added."),
    }),
  );
}
