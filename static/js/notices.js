// Short messages: for screen readers alone, or for everyone.

import { html } from "./dom.js";

const TOAST_MS = 4000;
const MS_PER_LETTER = 50;

export function announce(text) {
  document.getElementById("announcer").replaceChildren(html("p", {}, text));
}

export function toast(text) {
  const message = html("p", { class: "toast" }, text);
  document.getElementById("toasts").replaceChildren(message);
  setTimeout(() => message.remove(), TOAST_MS + MS_PER_LETTER * text.length);
}
