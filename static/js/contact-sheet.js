// The photos that a search has looked at, newest first, each with its outcome.

import { pictureUrl } from "./api.js";
import { credit } from "./credits.js";
import { html, icon, outsideLink } from "./dom.js";
import { count, score } from "./format.js";

const PICTURE_WIDTH = 320;
const OUTCOMES = {
  evidence: "Evidence",
  no_pair: "No pair",
  composite: "Pasted together",
  vetoed: "Ruled out",
  skipped: "Skipped",
};

export class ContactSheet {
  #outcomes = new Map();
  #tiles = new Map();
  #element;

  constructor(element) {
    this.#element = element;
  }

  add(event) {
    // A second outcome for a photo takes the place of the first.
    const key = event.photo?.id ?? Symbol();
    this.#tiles.get(key)?.remove();
    this.#tiles.set(key, tile(event));
    this.#element.querySelector("ul").prepend(this.#tiles.get(key));

    this.#outcomes.set(key, event.verdict);
    const useful = [...this.#outcomes.values()].filter((outcome) => outcome === "evidence").length;
    this.#element.querySelector("[data-tally]").textContent =
      `${count(this.#outcomes.size, "photo")} looked at, ${useful} kept as evidence`;
    this.#element.hidden = false;
  }
}

function tile({ verdict: outcome, reason, title, pageUrl, photo, reused }) {
  const faces =
    outcome === "evidence" && photo?.faces.map((face) => `${face.name} ${score(face.confidence)}`);
  const picture = photo
    ? html("img", { src: pictureUrl(photo.id, PICTURE_WIDTH), alt: "", loading: "lazy" })
    : icon("close");
  return html(
    "li",
    { class: `tile is-${outcome}` },
    html(
      "div",
      { class: "tile-picture" },
      picture,
      html("span", { class: "tile-outcome" }, OUTCOMES[outcome]),
    ),
    html(
      "p",
      { class: "tile-reason", title: reason },
      faces ? faces.join(", ") : reason,
      reused && " (already known)",
    ),
    html("p", { class: "tile-title" }, outsideLink(pageUrl, title || "Untitled")),
    photo && credit(photo),
  );
}
