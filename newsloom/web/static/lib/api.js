// Talks to the server. Its paths are relative, so that a proxy may serve it under a folder.
import { zone } from "./zone.js";

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Empty values are left out, and arrays are repeated. */
export function query(parameters = {}) {
  const pairs = Object.entries(parameters)
    .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
    .filter(([, value]) => ![undefined, null, false, ""].includes(value));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** A date always goes with the zone in which to read it. */
export function address(path, parameters) {
  const dated = parameters?.since || parameters?.until;
  return `api/${path}${query(dated ? { timezone: zone, ...parameters } : parameters)}`;
}

export const get = (path, parameters, signal) => request(address(path, parameters), { signal });

/** Resolves once the records have taken effect, or the server has stopped waiting for that. */
export async function post(topic, records) {
  const answer = await request(address(topic, { wait: true }), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(records),
  });
  if (answer.rejected.length) throw new ApiError(422, `Rejected: ${answer.rejected[0].reason}.`);
  return answer;
}

export async function request(url, options) {
  const lost = (error) => {
    throw error.name === "AbortError" ? error : new ApiError(0, "The server cannot be reached.");
  };
  const response = await fetch(url, options).catch(lost);
  if (response.ok) return response.status === 204 ? null : response.json().catch(lost);
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, detail ?? `The server answered ${response.status}.`);
}

/** Calls `work` every few seconds while the tab is in sight, or even `unseen`, until `signal` aborts. */
export function every(seconds, signal, work, { unseen = false } = {}) {
  let busy = false;
  const tick = async () => {
    if ((document.hidden && !unseen) || busy) return;
    busy = true;
    try {
      await work();
    } catch (error) {
      // The banner tells of an outage, and the next tick tries again.
      if (!(error instanceof ApiError) && error.name !== "AbortError") throw error;
    } finally {
      busy = false;
    }
  };
  if (signal?.aborted) return tick;
  const timer = setInterval(tick, seconds * 1000);
  document.addEventListener("visibilitychange", tick, { signal });
  signal?.addEventListener("abort", () => clearInterval(timer));
  return tick;
}
