// Follows the stream of alerts.
import { address } from "./api.js";

const REOPEN_SECONDS = 3;

/** Calls `on.alert`, `on.state` and `on.reset` until `signal` aborts. `after` is an event's id. */
export function follow(filters, after, signal, on) {
  if (signal.aborted) return;
  const source = new EventSource(address("alerts/stream", { ...filters, after }));
  const close = () => source.close();
  const handlers = {
    alert: (event) => on.alert(JSON.parse(event.data)),
    ready: () => on.state(true),
    unavailable: () => on.state(false),
    reset: () => on.reset(),
  };
  for (const [name, handle] of Object.entries(handlers)) {
    source.addEventListener(name, (event) => {
      after = event.lastEventId;
      handle(event);
    });
  }
  // A browser reconnects by itself, but gives up for good on a 503.
  source.onerror = () => {
    close();
    signal.removeEventListener("abort", close);
    on.state(false);
    setTimeout(() => follow(filters, after, signal, on), REOPEN_SECONDS * 1000);
  };
  signal.addEventListener("abort", close);
}
