// Each view is a module under views/, and all of its state is in the address, so any view can be shared.
import { ApiError, query } from "./api.js";
import { fill, findAll, h } from "./dom.js";

const RETRY_SECONDS = 5;
const SCROLLS_KEPT = 50;
const main = document.querySelector("main");
const scrolls = new Map();
let leaving = new AbortController();
let shown = {};
let views, signIn;

export const href = (view, parameters) => `#/${view}${query(parameters)}`;
export const link = (view, parameters, ...children) => h("a", { href: href(view, parameters) }, children);

export function go(view, parameters) {
  if (location.hash === href(view, parameters)) reload();
  else location.hash = href(view, parameters);
}

/** Changes the address alone, for a view that has already changed itself. */
export function remember(view, parameters) {
  history.replaceState(history.state, "", href(view, parameters));
}

/** A view takes `{params, all, signal}` and resolves to its content. `signal` aborts when it is left. */
export function startRouter(allViews, signInView) {
  [views, signIn] = [allViews, signInView];
  history.scrollRestoration = "manual";
  addEventListener("hashchange", reload);
  reload();
}

/** Draws the view anew. The old one stays until the new one is ready, and then "drawn" is dispatched. */
export async function reload() {
  const [, view, search] = location.hash.match(/^(?:#\/?)?([^?]*)(.*)$/s);
  const name = view || "front";
  const all = new URLSearchParams(search);
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  if (!history.state) history.replaceState({ visit: Math.random() }, "");
  const { visit } = history.state;
  scrolls.set(shown.visit, scrollY);
  if (scrolls.size > SCROLLS_KEPT) scrolls.delete(scrolls.keys().next().value);
  main.ariaBusy = "true";
  const content = await render(name, { params: Object.fromEntries(all), all, signal });
  if (signal.aborted) return;
  const focused = name === shown.name && main.contains(document.activeElement) && document.activeElement.id;
  fill(main, content).ariaBusy = "false";
  main.dataset.view = name;
  document.title = `${main.querySelector("h1").textContent} · newsloom`;
  for (const tab of findAll("nav [data-views]")) {
    tab.ariaCurrent = tab.dataset.views.split(" ").includes(name) ? "page" : null;
    if (tab.ariaCurrent) tab.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  const control = focused && document.getElementById(focused);
  (control || main.querySelector("[autofocus]") || main).focus({ preventScroll: true });
  shown = { name, visit };
  if (!control) scrollTo(0, scrolls.get(visit) ?? 0);
  dispatchEvent(new Event("drawn"));
}

async function render(name, context) {
  try {
    if (!(name in views)) throw new ApiError(404, "There is no such page.");
    return await views[name](context);
  } catch (error) {
    if (context.signal.aborted) return null;
    if (error.status === 401) return signIn();
    if (!(error instanceof ApiError)) reportError(error);
    const passing = [0, 502, 503, 504].includes(error.status);
    if (passing) setTimeout(() => context.signal.aborted || reload(), RETRY_SECONDS * 1000);
    return h(
      ".notice",
      h("h1", passing ? "Waiting for the service" : "This cannot be shown"),
      h("p", error.message),
      passing ? h("p.soft", "This page tries again by itself.") : link("front", {}, "Back to the front page"),
    );
  }
}
