// Asking the user, and telling them what came of it.
import { fill, h } from "./dom.js";

const TOAST_SECONDS = 10;
let toastTimer;

export function toast(message, ...controls) {
  const place = document.getElementById("toast");
  fill(place, h(".slip", h("span", message), controls));
  clearTimeout(toastTimer);
  // It stays for a reader who is on the way to its button.
  const expire = () => {
    if (place.matches(":hover, :focus-within")) toastTimer = setTimeout(expire, 1000);
    else fill(place);
  };
  toastTimer = setTimeout(expire, TOAST_SECONDS * 1000);
}

/** A button that ignores clicks while `work` runs, and reports its failure. It keeps the focus. */
export function action(label, work, attributes = {}) {
  const button = h("button.quiet", { type: "button", ...attributes }, label);
  button.onclick = async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      await work(button);
    } catch (error) {
      if (error.name !== "AbortError") toast(error.message);
    } finally {
      button.ariaDisabled = null;
    }
  };
  return button;
}

/** A form in a dialog. `submit` gets its values; if it throws, the dialog stays and says why. */
export function ask({ title, body, verb = "", danger = false, submit = null }) {
  const failure = h("p.error", { role: "alert" });
  const confirm = verb && h(danger ? "button.danger" : "button.primary", verb);
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, verb ? "Cancel" : "Close");
  const form = h("form", h("h2", title), body, failure, h(".buttons", cancel, confirm));
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      failure.textContent = error.message;
      confirm.disabled = false;
    }
  };
  document.body.append(dialog);
  dialog.showModal();
}
