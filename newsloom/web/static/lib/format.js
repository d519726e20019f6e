// Numbers and times as people read them. Times are in the dashboard's one zone.
import { h } from "./dom.js";
import { zone } from "./zone.js";

export { zone };

export const number = (value) => value.toLocaleString("en");
export const figure = (value, digits = 2) => value?.toFixed(digits).replace("-", "−") ?? "–";
export const signed = (value) => (value > 0 ? "+" : "") + figure(value);
export const percent = (value) => (value === null ? "–" : `${Math.round(value * 100)}%`);
export const capital = (word) => word[0].toUpperCase() + word.slice(1);
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);
export const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most - 1).trimEnd()}…` : text;

const DAY = { day: "numeric", month: "short" };

function written(iso, options) {
  const timeZone = isDate(iso) ? "UTC" : zone;
  const yearOf = (date) => date.toLocaleString("en-GB", { timeZone, year: "numeric" });
  const year = yearOf(new Date(iso)) === yearOf(new Date()) ? undefined : "numeric";
  return new Date(iso).toLocaleString("en-GB", { ...options, year, timeZone });
}

/** A date that came with no time is stored as midnight in UTC, and is that same day everywhere. */
export const isDate = (iso) => /^[\d-]+(T00:00:00Z)?$/.test(iso);

export const day = (iso) => written(iso, DAY);
export const minute = (iso) =>
  isDate(iso) ? day(iso) : written(iso, { ...DAY, hour: "2-digit", minute: "2-digit" });
export const time = (iso) => h("time", { datetime: iso, title: isDate(iso) ? null : zone }, minute(iso));
export const span = (first, last) => [...new Set([day(first), day(last)])].join(" to ");
export const pValue = (p) => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);
