// The one time zone of the dashboard: the browser's own, unless the user has chosen another.
export const zone = localStorage.getItem("zone") || Intl.DateTimeFormat().resolvedOptions().timeZone;

export function setZone(name) {
  localStorage.setItem("zone", name);
  location.reload();
}
