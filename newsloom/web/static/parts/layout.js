// The pieces that pages are made of.
import { action, toast } from "../lib/dialog.js";
import { fill, h, joined, outside } from "../lib/dom.js";
import { figure, percent, time } from "../lib/format.js";
import { go, href, link } from "../lib/router.js";

export const STYLE_NOTE = "These figures describe writing style, not truth.";

export const heading = (title, about, ...controls) =>
  h(
    "header.heading",
    h("div", h("h1", { dir: "auto" }, title), about && h("p.soft", about)),
    h(".controls", controls),
  );

export const section = (title, ...children) =>
  h("section.card", h("header", typeof title === "string" ? h("h2", title) : title), children);

export const columns = (wide, narrow) => h(".columns", h(".stack", wide), h("aside.stack", narrow));
export const empty = (...children) => h("p.empty", children);
export const note = (...children) => h("p.note", children);
export const tag = (text, tone) => h("span.tag", { "data-tone": tone }, text);
// Each part is isolated, so that a right-to-left name cannot reorder its neighbours.
export const meta = (...parts) =>
  h("p.meta", joined(parts.flat(Infinity).map((part) => part && h("bdi", part))));
export const row = (selector, ...children) => h(selector, { "data-row": true, tabindex: -1 }, children);
export const opener = (view, params, text) =>
  h("a", { href: href(view, params), "data-key": "o", dir: "auto" }, text);
export const articleLink = ({ source, id }, text) => link("article", { source, id }, text);
export const meter = (share) =>
  h("span.meter", { style: { "--share": percent(share) }, "aria-hidden": "true" });

/** A term or a figure that tells what it means: on hover, on a tap, and by keyboard. */
export const explained = (content, sentence) =>
  h("button.explained", { type: "button", title: sentence, onclick: () => toast(sentence) }, content);

/** A score from 0 to 1. */
export const score = (label, value, sentence) =>
  explained(h("span.score", label, " ", value !== null && meter(value), figure(value)), sentence);

/** Who said it, with a way to the whole text here, and to the original. */
export const credit = (document, url, at, ...more) =>
  meta(articleLink(document, document.source), at && time(at), more, url && outside(url, "original"));

export const quotation = ({ text, document, url, at }, ...more) =>
  h("blockquote", h("p", { dir: "auto" }, text), credit(document, url, at, more));

export const tiles = (figures) =>
  h(
    "dl.tiles",
    figures.map(([name, value]) => h(".card", h("dt", name), h("dd", value))),
  );

/** A heading that starts with # is that of a column of numbers. */
export function table(headings, rows) {
  const cell = (name, at, content) => h(headings[at].startsWith("#") ? `${name}.number` : name, content);
  return h(
    ".scroller",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((name, at) => cell("th", at, name.replace("#", ""))),
        ),
      ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((content, at) => cell("td", at, content)),
          ),
        ),
      ),
    ),
  );
}

export const field = (label, control) => h("label.field", h("span", label), control);
export const input = (name, value, attributes) =>
  h("input", { name, value, autocomplete: "off", ...attributes });

/** `options` is a list of [value, label]. A value from a shared link is kept, even if it is not among them. */
export function select(name, options, value = "") {
  const all = !value || options.some(([known]) => known === value) ? options : [...options, [value, value]];
  const option = ([each, label]) => h("option", { value: each, selected: each === value }, label);
  return h("select", { name }, all.map(option));
}

/** A form whose values are the view's address. `kept` are parameters that it has no field for. */
export function filters(view, kept, ...fields) {
  const form = h("form.filters", fields);
  const apply = () => go(view, { ...kept, ...Object.fromEntries(new FormData(form)) });
  for (const control of form.elements) if (control.name) control.id = `filter-${control.name}`;
  form.onchange = ({ target }) => target.matches("select") && apply();
  form.onsubmit = (event) => {
    event.preventDefault();
    apply();
  };
  return form;
}

/** A list that grows by a page on request. `load` takes the `next` of the page before. */
export function paged(list, first, draw, load, label = "Show more") {
  let { next } = first;
  const more = action(label, async () => {
    const page = await load(next);
    const added = page.items.map(draw);
    list.append(...added);
    added[0]?.focus({ preventScroll: true });
    more.hidden = (next = page.next) === null;
  });
  more.className = "more";
  more.hidden = next === null;
  return [fill(list, first.items.map(draw)), more];
}

/** The first few, and the rest on request. */
export function folded(items, shown, wrap, label = `Show all ${items.length}`) {
  const place = h("div", { tabindex: -1 }, wrap(items.slice(0, shown)));
  const unfold = () => fill(place, wrap(items)).focus({ preventScroll: true }); // since its button goes
  if (items.length > shown) place.append(action(label, unfold, { class: "quiet more" }));
  return place;
}
