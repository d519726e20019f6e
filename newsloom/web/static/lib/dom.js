// Builds elements. A string only ever becomes a text node or an attribute, never markup.

/** `h("p.note", {title: "…"}, "text", child)`. Null and false children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** @returns {HTMLElement[]} */
export const findAll = (selector) => [...document.querySelectorAll(selector)];

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export function joined(parts, separator = " · ") {
  return present(parts).flatMap((part, at) => (at ? [separator, part] : [part]));
}

/** A link to the news. Any scheme but the web's gives plain text. */
export function outside(url, ...children) {
  if (!/^https?:\/\//i.test(url ?? "")) return h("span", children);
  return h("a.outside", { href: url, target: "_blank", rel: "noopener noreferrer" }, children);
}

/** `text` with spans wrapped. The server counts code points, where JavaScript counts UTF-16 units. */
export function marked(text, spans = [], tag = "mark") {
  const points = Array.from(text);
  const parts = [];
  let at = 0;
  for (const span of [...spans].sort((a, b) => a[0] - b[0])) {
    if (span[0] < at) continue;
    parts.push(points.slice(at, span[0]).join(""), h(tag, points.slice(span[0], span[1]).join("")));
    at = span[1];
  }
  return [...parts, points.slice(at).join("")];
}

function present(children) {
  return children.flat(Infinity).filter((child) => ![undefined, null, false, ""].includes(child));
}
