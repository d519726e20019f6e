// Adds a feed, and tells what it gave when the server tried it.
import { address, request } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { field, input, note } from "./layout.js";

export const addFeedButton = (label = "Add") =>
  action(label, () =>
    ask({
      title: "Follow a feed",
      body: [
        field("Its URL", input("url", "", { required: true })),
        note("A feed, a site's home page, or a stream of Bluesky or Mastodon."),
        field("Only what matches this query (optional)", input("match", "")),
        h(
          "label.choice",
          input("full_text", "yes", { type: "checkbox" }),
          "Fetch the article behind each teaser",
        ),
      ],
      verb: "Add feed",
      submit: add,
    }),
  );

async function add({ url, match, full_text: fullText }) {
  const tried = await request(address("feeds"), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ url, match, full_text: Boolean(fullText) }),
  });
  const found = tried.entries === null ? "It is live." : `Entries: ${number(tried.entries)}.`;
  toast(
    tried.error
      ? `Added, but it failed: ${tried.error}. The service will keep trying.`
      : `Added ${tried.title || tried.url}. ${found}`,
  );
}
