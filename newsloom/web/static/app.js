// Starts the dashboard.
import { listenToKeys, showShortcuts } from "./lib/keys.js";
import { watchHealth } from "./lib/pulse.js";
import { go, startRouter } from "./lib/router.js";
import { followMutes } from "./parts/mutes.js";
import { followPicked } from "./parts/picks.js";
import { showZone } from "./parts/zone.js";
import * as views from "./views/index.js";
import signIn from "./views/sign_in.js";

document.getElementById("skip").onclick = () => document.querySelector("main").focus();
document.getElementById("help").onclick = showShortcuts;
const find = document.forms.namedItem("find");
find.onsubmit = (event) => {
  event.preventDefault();
  go("search", { q: find.q.value });
  find.reset();
};
listenToKeys();
showZone();
followMutes();
followPicked();
watchHealth();
startRouter(views, signIn);
