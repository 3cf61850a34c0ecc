// The conversation as it is shown: each message, and the reply with whatever it brought.

import { onSite } from "./api.js";
import { html, icon, prefersStillness } from "./dom.js";
import { callFeatures } from "./features.js";
import { showPreview } from "./preview.js";
import { showSearch } from "./search.js";

/** Choices and suggestions pin a name with its id. People need not see that. */
const withoutIds = (message) => message.replace(/ \(Q\d+\)/g, "");

export class Turn {
  #reply = html("div", { class: "reply", tabindex: "-1" });
  #element;

  constructor(thread, message) {
    const said = html(
      "p",
      { class: "said" },
      html("span", { class: "unseen" }, "You: "),
      withoutIds(message),
    );
    this.#element = thread.appendChild(html("li", { class: "turn" }, said, this.#reply));
    this.wait();
  }

  wait() {
    const hadFocus = this.#reply.contains(document.activeElement);
    this.#reply.replaceChildren(html("p", { class: "typing", role: "img", "aria-label": "Working" }));
    if (hadFocus) this.focus();
  }

  /** Move the keyboard to what the reply brought. */
  focus() {
    (this.#reply.querySelector(".search") ?? this.#reply).focus({ preventScroll: true });
  }

  /** After a reload, nothing is started, and only the latest turn may ask Wikimedia for its preview again. */
  async answer(answer, { restored = false, latest = true } = {}) {
    const { reply, searchId, choices, preview, link } = answer;
    this.#reply.replaceChildren(html("p", { class: "reply-text" }, reply));
    if (preview && latest) showPreview(this.#reply, preview);
    else if (preview) this.#offerPreview(preview);
    if (choices.length) this.#reply.append(html("div", { class: "choices" }, choices.map(choiceButton)));
    if (link) {
      const download = link.path.startsWith("/api/") && "";
      const button = html("a", { class: "chip", href: onSite(link.path), download }, link.label);
      this.#reply.append(html("div", { class: "choices" }, button));
    }
    await callFeatures("onReply", this.#reply, answer, { restored });
    if (searchId) await showSearch(this.#reply, searchId);
    if (document.activeElement === this.#reply) this.focus();
  }

  #offerPreview(preview) {
    const onclick = () => {
      offer.remove();
      showPreview(this.#reply, preview);
    };
    const button = html("button", { type: "button", class: "chip", onclick }, "Show the preview again");
    const offer = this.#reply.appendChild(html("div", { class: "choices" }, button));
  }

  fail(text, sendAgain) {
    const button = html("button", { type: "button", class: "chip", onclick: sendAgain }, "Send it again");
    this.#reply.replaceChildren(html("p", { class: "note is-error" }, text), html("div", { class: "choices" }, button));
  }

  reveal({ instantly = prefersStillness() } = {}) {
    this.#element.scrollIntoView({ block: "start", behavior: instantly ? "instant" : "smooth" });
  }
}

/** Show what the next search will obey, each as a chip that removes it. */
export function showConstraints(list, constraints) {
  const chips = constraints.map(({ label, message }) =>
    html(
      "button",
      { type: "button", class: "chip", "data-say": message, "aria-label": `Drop “${label}”` },
      html("bdi", {}, label),
      icon("close"),
    ),
  );
  list.replaceChildren(...chips.map((chip) => html("li", {}, chip)));
  list.hidden = !chips.length;
}

function choiceButton({ label, description, message, searchId, photoId }) {
  return html(
    "button",
    {
      type: "button",
      class: description ? "choice" : "chip",
      "data-say": message,
      "data-about-search": searchId,
      "data-about-photo": photoId,
    },
    html("b", {}, label),
    description && html("span", {}, description),
  );
}
