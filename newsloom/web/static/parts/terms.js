// What the terms and figures of a page mean, written out beside them.
import { h } from "../lib/dom.js";
import { tiles } from "./layout.js";

/** Each figure is `[name, value, sentence]`. */
export const explainedTiles = (figures) =>
  tiles(figures.map(([name, value, sentence]) => [name, [value, h("p.note.meaning", sentence)]]));

/** `meanings` maps each term to its sentence. */
export const terms = (meanings) =>
  h(
    "dl.terms.note",
    Object.entries(meanings).map(([term, sentence]) => h("div", h("dt", term), " ", h("dd", sentence))),
  );
