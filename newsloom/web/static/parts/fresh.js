// Tells of changes without moving what the user is reading.
import { every } from "../lib/api.js";
import { action } from "../lib/dialog.js";
import { reload } from "../lib/router.js";

const SECONDS = 15;

/** A button that appears once `current()` resolves to something other than `shown`. */
export function freshButton(label, shown, current, signal) {
  const button = action(label, reload, { class: "pill", hidden: true });
  every(SECONDS, signal, async () => {
    if (button.hidden) button.hidden = JSON.stringify(await current()) === JSON.stringify(shown);
  });
  return button;
}

export const activity = ({ id, articles, reprints, tweets }) => [id, articles, reprints, tweets];
