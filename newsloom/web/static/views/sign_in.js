// Asks for the token, and trades it for a cookie. The token itself is kept nowhere.
import { request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { checkHealth } from "../lib/pulse.js";
import { reload } from "../lib/router.js";
import { field, input } from "../parts/layout.js";

export default function () {
  const token = input("token", "", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  const failure = h("p.error", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    const typed = token.value.trim().replace(/[^!-~]/g, "?"); // a header takes nothing else
    try {
      await request("api/session", { method: "POST", headers: { authorization: `Bearer ${typed}` } });
      checkHealth();
      reload();
    } catch (error) {
      failure.textContent = error.status === 401 ? "That is not the token." : error.message;
    }
  }
  return h(
    "form.notice.card",
    { onsubmit },
    h("h1", "Sign in"),
    h("p.soft", "This server needs its token, the value of NEWSLOOM_HTTP_TOKEN."),
    field("Token", token),
    failure,
    h("button.primary", "Sign in"),
  );
}
