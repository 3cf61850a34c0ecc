// Plays an edit list. It needs no video file, so it works without the `video` extra.

import { html, prefersStillness, svg } from "../js/dom.js";
import { buildFrame } from "./frames.js";
import { Sound } from "./sound.js";

const GLYPHS = { Play: "M8 5v14l11-7z", Pause: "M6 5h4v14H6zm8 0h4v14h-4z" };

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

let playing = null;

export class Player extends EventTarget {
  #made;
  #frames = [];
  #sound;
  #time = 0;
  #playing = false;
  #request;
  #current;
  #screen = html("div", { class: "reel-screen", role: "img", onclick: () => this.#toggle() });
  #glyph = svg("path", { d: GLYPHS.Play });
  #button = html(
    "button",
    { type: "button", class: "button is-primary is-round", "aria-label": "Play", onclick: () => this.#toggle() },
    svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, this.#glyph),
  );
  #slider = html("input", { type: "range", min: 0, step: 0.5, value: 0, "aria-label": "Position" });
  #clock = html("span", { class: "reel-clock", "aria-hidden": "true" });

  constructor(made, format) {
    super();
    this.#made = made;
    this.#slider.max = made.reel.seconds;
    this.#slider.addEventListener("input", () => this.seek(this.#slider.valueAsNumber));
    this.#sound = new Sound(made.id);
    const controls = html("div", { class: "reel-controls" }, this.#button, this.#slider, this.#clock);
    this.element = html("div", { class: "reel-player" }, this.#screen, controls);
    this.reshape(format ?? (matchMedia("(max-width: 40rem)").matches ? "upright" : "wide"));
  }

  reshape(format) {
    const { reel, demo } = this.#made;
    this.format = this.#screen.dataset.format = format;
    this.#frames = reel.cuts.map((cut) => ({ cut, ...buildFrame(reel, cut, format) }));
    this.#screen.replaceChildren(...this.#frames.map(({ element }) => element));
    if (demo && reel.people.length) this.#screen.append(html("span", { class: "reel-mark" }, "Demo: invented people"));
    this.#current = null;
    this.seek(this.#time);
    this.dispatchEvent(new Event("reshape"));
  }

  /** Any other reel on the page stops. */
  play() {
    playing?.pause();
    playing = this;
    if (this.#time >= this.#made.reel.seconds) this.#time = 0;
    this.#setPlaying(true);
    this.#sound.prepare(this.#made.reel.cuts);
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      // A hidden tab gets no frames. Coming back must not skip what was missed.
      this.seek(this.#time + Math.min(now - before, 250) / 1000);
      before = now;
      if (this.#time >= this.#made.reel.seconds || !this.element.isConnected) this.pause();
      else this.#request = requestAnimationFrame(tick);
    };
    tick();
  }

  pause() {
    this.#setPlaying(false);
    this.#sound.follow(null);
  }

  seek(time) {
    const { seconds } = this.#made.reel;
    this.#time = Math.min(time, seconds);
    this.#screen.classList.toggle("is-begun", this.#time > 0);
    const frame = this.#frames.findLast(({ cut }) => cut.start <= this.#time);
    if (frame !== this.#current) {
      this.#current = frame;
      for (const each of this.#frames) each.element.classList.toggle("is-shown", each === frame);
      this.#screen.ariaLabel = [frame.cut.heading, frame.cut.text].filter(Boolean).join(": ");
      this.dispatchEvent(new CustomEvent("cut", { detail: frame.cut }));
    }
    frame.move?.(prefersStillness() ? null : (this.#time - frame.cut.start) / frame.cut.seconds);
    this.#slider.value = this.#time;
    this.#slider.ariaValueText = this.#clock.textContent = `${clock(this.#time)} / ${clock(seconds)}`;
    this.#sound.follow(this.#playing ? frame.cut.clipId : null, this.#time - frame.cut.start);
  }

  #toggle() {
    if (this.#playing) this.pause();
    else this.play();
  }

  #setPlaying(playing) {
    cancelAnimationFrame(this.#request);
    this.#playing = playing;
    this.#button.ariaLabel = playing ? "Pause" : "Play";
    this.#glyph.setAttribute("d", GLYPHS[this.#button.ariaLabel]);
  }
}
