// What the bar shows on every view: the service's health, and how many alerts are unseen.
// It polls, since a browser allows only six connections to a host, and tabs that each held a stream would use them up.
import { every, get } from "./api.js";
import { reload } from "./router.js";

const SECONDS = 10;
const SECONDS_IN_TROUBLE = 2;
const MOST_COUNTED = 20;
const [dot, banner, badge] = ["pulse", "trouble", "unseen"].map((id) => document.getElementById(id));
let seenUpTo;

export function watchHealth() {
  every(SECONDS, undefined, checkHealth)();
  every(SECONDS, undefined, countUnseen);
  every(SECONDS_IN_TROUBLE, undefined, () => banner.hidden || checkHealth());
}

export async function checkHealth() {
  const [problem, warning] = await get("status").then(
    (status) => [status.problems[0], status.warnings[0]],
    (error) => [error.status === 401 ? null : error.message],
  );
  if (problem === null && dot.dataset.state) reload(); // the session has ended
  dot.dataset.state = problem ? "bad" : problem === null ? "" : warning ? "warning" : "good";
  dot.ariaLabel = problem ? "Trouble" : problem === null ? "Unknown" : (warning ?? "Healthy");
  dot.title = dot.ariaLabel;
  banner.hidden = !problem;
  if (banner.textContent !== (problem ?? "")) banner.textContent = problem ?? "";
}

export function markSeen(cursor) {
  seenUpTo = cursor;
  badge.hidden = true;
}

async function countUnseen() {
  if (document.querySelector("main").dataset.view === "alerts") return;
  const { items } = await get("alerts", { limit: MOST_COUNTED });
  seenUpTo ??= items[0]?.cursor ?? 0;
  const count = items.filter((alert) => alert.cursor > seenUpTo && !alert.replayed).length;
  badge.textContent = count === MOST_COUNTED ? `${count}+` : count;
  badge.hidden = !count;
}
