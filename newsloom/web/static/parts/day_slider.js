// Chooses a day between two others.
import { h } from "../lib/dom.js";
import { day } from "../lib/format.js";

const DAY = 86_400_000;
const PAUSE_MILLISECONDS = 150;

/** Calls `choose` with the day once the slider rests, or with nothing at the last day, which is the present. */
export function daySlider(first, last, chosen, choose) {
  const daysTo = (date) => Math.round((Date.parse(date) - Date.parse(first)) / DAY);
  const max = daysTo(last);
  const slider = h("input", { type: "range", min: 0, max, value: daysTo(chosen ?? last) });
  const shown = h("strong", { "aria-hidden": "true" });
  let timer;
  function show() {
    const date = new Date(Date.parse(first) + slider.valueAsNumber * DAY).toJSON().slice(0, 10);
    shown.textContent = slider.ariaValueText = day(date);
    return date === last ? undefined : date;
  }
  slider.oninput = () => {
    const date = show();
    clearTimeout(timer);
    timer = setTimeout(() => slider.isConnected && choose(date), PAUSE_MILLISECONDS);
  };
  show();
  return h("label.field.days", h("span", "As it stood on ", shown, " (UTC)"), slider);
}
