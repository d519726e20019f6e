// Names the one time zone in which the dashboard shows times and reads dates, and lets the user change it.
import { action, ask } from "../lib/dialog.js";
import { fill } from "../lib/dom.js";
import { setZone, zone } from "../lib/zone.js";
import { field, note, select } from "./layout.js";

export const zoneName = () => zone.replaceAll("_", " ");

export function zoneButton(label) {
  const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => [
    name,
    name.replaceAll("_", " "),
  ]);
  return action(label, () =>
    ask({
      title: "Time zone",
      body: [
        field(
          "Show times in",
          select("zone", [["", "This browser's own"], ...zones], localStorage.getItem("zone") ?? ""),
        ),
        note("It also holds for the dates that you filter by, and for briefings and reports."),
      ],
      verb: "Save",
      submit: (values) => setZone(values.zone),
    }),
  );
}

export function showZone() {
  fill(
    document.getElementById("zone"),
    `Times and dates are in ${zoneName()}.`,
    zoneButton("Change time zone"),
  );
}
