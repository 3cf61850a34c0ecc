// A name field with suggestions, following the ARIA combobox pattern.

import { get } from "./api.js";
import { html } from "./dom.js";

const PAUSE_MS = 250;
const SHORTEST_QUERY = 2;

export class NameField {
  #people = [];
  #active = -1;
  #timer = 0;
  #request = null;
  #list;
  #onPick;
  /** The suggestion that was picked, until the text is changed. */
  person = null;

  constructor(input, onPick = () => {}) {
    this.input = input;
    this.#onPick = onPick;
    this.#list = document.getElementById(input.getAttribute("aria-controls"));
    input.addEventListener("input", () => this.#typed());
    input.addEventListener("keydown", (event) => this.#pressed(event));
    input.addEventListener("blur", () => this.close());
    // Keeps the focus in the field, so that the list is still there when the click lands.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** What to send to the chat. A picked person carries their id, since namesakes share a name. */
  get mention() {
    const name = this.input.value.trim();
    return this.person?.wikidataId ? `${name} (${this.person.wikidataId})` : name;
  }

  fill(name, person = null) {
    this.input.value = name;
    this.person = person;
  }

  swapWith(other) {
    const mine = [this.input.value, this.person];
    this.fill(other.input.value, other.person);
    other.fill(...mine);
  }

  close() {
    this.#abandon();
    this.#show([]);
  }

  #abandon() {
    clearTimeout(this.#timer);
    this.#request?.abort();
  }

  #typed() {
    this.person = null;
    this.#abandon();
    const text = this.input.value.trim();
    if (text.length < SHORTEST_QUERY) this.close();
    else this.#timer = setTimeout(() => this.#suggest(text), PAUSE_MS);
  }

  async #suggest(text) {
    this.#request = new AbortController();
    try {
      const people = await get(`/api/people?q=${encodeURIComponent(text)}`, this.#request.signal);
      this.#show(people);
    } catch (error) {
      // Suggestions are a convenience: without them the name is still looked up when it is sent.
      if (error.name !== "AbortError") this.#show([]);
    }
  }

  #show(people) {
    this.#people = people;
    this.#list.replaceChildren(
      ...people.map((person, index) =>
        html(
          "li",
          { id: `${this.#list.id}-${index}`, role: "option", onclick: () => this.#pick(person) },
          html("b", {}, person.name),
          person.description && html("span", {}, person.description),
        ),
      ),
    );
    this.#list.hidden = !people.length;
    this.input.setAttribute("aria-expanded", people.length > 0);
    this.#activate(-1);
  }

  #activate(index) {
    this.#active = index;
    const option = this.#list.children[index];
    for (const each of this.#list.children) each.setAttribute("aria-selected", each === option);
    if (option) this.input.setAttribute("aria-activedescendant", option.id);
    else this.input.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  #pressed(event) {
    const total = this.#people.length;
    if (!total || event.isComposing) return;
    if (event.key === "ArrowDown") this.#activate((this.#active + 1) % total);
    else if (event.key === "ArrowUp") this.#activate((Math.max(this.#active, 0) + total - 1) % total);
    else if (event.key === "Escape") this.close();
    else if (event.key === "Enter" && this.#active >= 0) this.#pick(this.#people[this.#active]);
    else return;
    event.preventDefault();
  }

  #pick(person) {
    this.fill(person.name, person);
    this.close();
    this.#onPick(person);
  }
}
