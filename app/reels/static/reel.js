// A reel's card: ordering it, waiting for it, and showing it with its controls, beats and report.

import { get, post, put } from "../js/api.js";
import { html, icon } from "../js/dom.js";
import { count, money } from "../js/format.js";
import { announce } from "../js/notices.js";
import { UNSET, controlsForm, controlsOf } from "./controls.js";
import { downloads } from "./downloads.js";
import { Player } from "./player.js";
import { beatList, reportOf } from "./report.js";
import { loadStyles, reelsPath, watch } from "./shared.js";

const OUTDATED =
  "This reel cannot be played, because a photo in it no longer counts as evidence. " +
  "Put the photo back to see it again, or make a new cut without it.";

/** By search: the card that was last added or used. A change or a download in the chat is about that one. */
const onScreen = new Map();

const usable = ({ status, outdated }) => !outdated && !["failed", "cancelled"].includes(status);
const changed = () => document.dispatchEvent(new Event("reels-changed"));

/**
 * Add the reel that a chat message asks for. The last one made for that message is shown again, so a reload
 * never pays twice. Otherwise it is started, or with `start: false` offered.
 */
export const mountReel = (container, order, { start }) => new Card(container, order).open(start);

/** Add a reel that exists. */
export const showReel = (container, searchId, reel) => new Card(container, { searchId, id: reel.asked.orderId }).show(reel);

class Card {
  #root = html("section", { class: "reel fills-later", "aria-label": "Reel", tabindex: -1 });
  #rights = html("input", { type: "checkbox" });
  #order;
  #player;
  #controls = UNSET;
  #format = null;
  /** The reel that is shown, or is being made. */
  #reel;
  /** The card that was on screen before this one. */
  #before;
  /** Resolves once this card knows its controls. */
  #settled;
  /** What to save without a press, once the reel is there. */
  #atOnce = {};

  constructor(container, order) {
    loadStyles();
    container.append(this.#root);
    this.#order = order;
    this.#before = onScreen.get(order.searchId);
    const use = () => onScreen.set(order.searchId, this);
    use();
    for (const name of ["click", "input"]) this.#root.addEventListener(name, ({ isTrusted }) => isTrusted && use());
  }

  open(start) {
    if (start) this.#atOnce = { mp4: this.#order.download, timeline: this.#order.timeline };
    const found = this.#find(start);
    this.#settled = found.catch(() => {});
    return this.#attempt(async () => {
      const earlier = await found;
      if (earlier) await this.#follow(earlier);
      else if (start) await this.#start();
      else this.#replace(await this.#form("Make the reel"));
    });
  }

  show(reel) {
    return this.#attempt(() => this.#follow(reel));
  }

  /** Work out what the order asks for, and return the reel that already answers it, if there is one. */
  async #find(start) {
    const { id, searchId, seconds, brief, format, amends } = this.#order;
    const before = amends ? this.#before : null;
    await before?.#settled;
    const reels = await get(reelsPath(searchId));
    const latest = amends && reels.find((reel) => usable(reel) && reel.videoAvailable)?.asked;
    const base = before ? before.#controls : latest ? controlsOf(latest) : { ...UNSET, brief: brief ?? "" };
    this.#controls = { ...base, seconds: seconds ?? base.seconds };
    this.#format = format ?? (before ? before.#format : latest?.format) ?? null;
    if (before && start) this.#rights.checked = before.#rights.checked;

    const same = ({ asked }) => JSON.stringify(controlsOf(asked)) === JSON.stringify(this.#controls);
    const alike = ({ asked }) => asked.seconds === seconds && asked.brief === (brief ?? "");
    let earlier =
      reels.find(({ asked }) => id && asked.orderId === id) ??
      reels.find((reel) => reel.id === before?.#reel?.id && same(reel) && usable(reel)) ??
      reels.find((reel) => same(reel) && usable(reel)) ??
      (!start && reels.find((reel) => (id ? same(reel) && reel.outdated : alike(reel))));
    if (!earlier) return null;
    if (start && this.#format && this.#format !== earlier.asked.format) earlier = await this.#keepShape(earlier);
    this.#adopt(earlier);
    return earlier;
  }

  #adopt(reel) {
    this.#reel = reel;
    this.#controls = controlsOf(reel.asked);
    this.#format = reel.asked.format;
  }

  #keepShape({ id }) {
    return put(`/api/reels/${id}/format`, { format: this.#format });
  }

  async #start() {
    const asked = { ...this.#controls, format: this.#format, orderId: this.#order.id ?? null };
    const started = await post(reelsPath(this.#order.searchId), asked);
    changed();
    await this.#follow(started);
  }

  #send = async (controls, files) => {
    this.#controls = controls;
    this.#replace(html("p", { class: "reel-status", role: "status" }, "Starting…"));
    this.#root.focus({ preventScroll: true });
    await this.#attempt(async () => {
      if (files.length) this.#controls = { ...controls, uploadId: await upload(files) };
      await this.#start();
    });
  };

  async #attempt(work) {
    try {
      await work();
    } catch (problem) {
      this.#replace(html("p", { class: "note is-error" }, problem.message), await this.#form("Try again"));
      announce(problem.message);
    }
  }

  async #follow(reel) {
    this.#adopt(reel);
    const path = `/api/reels/${reel.id}`;
    const status = html("p", { class: "reel-status", role: "status" }, "Waiting for its turn.");
    const stop = () => post(`${path}/cancel`).catch((problem) => (status.textContent = problem.message));
    this.#replace(html("div", { class: "reel-row" }, status, html("button", { class: "chip", onclick: stop }, "Stop")));
    const made = await watch("reel", path, ({ text }) => (status.textContent = text)).finally(changed);
    if (made.outdated) this.#replace(html("p", { class: "note" }, OUTDATED), await this.#form("Cut it again"));
    else await this.#present(made);
  }

  async #present(made) {
    const { reel, spent, demo } = made;
    const played = reel.cuts.map(({ shotId }) => shotId);
    const form = made.mine && !reel.footage.length && (await this.#form("Cut it again", played));
    const player = (this.#player = new Player(made, made.asked.format));
    this.#format = made.asked.format;
    player.addEventListener("reshape", () => {
      this.#format = player.format;
      if (made.mine) this.#keepShape(made).catch((problem) => announce(problem.message));
    });
    const price = spent.llmCalls ? `${count(spent.llmCalls, "model call")}, ${money(spent.usd)}` : "No model calls";
    this.#root.replaceChildren(
      ...reel.unmet.map((text) => html("p", { class: "note reel-unmet" }, icon("info"), text)),
      html(
        "div",
        { class: "reel-main" },
        player.element,
        downloads(made, player, this.#rights, this.#atOnce),
        form && html("details", { open: reel.unmet.length > 0 && "" }, html("summary", {}, "Controls"), form),
        beatList(reel, player),
      ),
      html(
        "div",
        { class: "reel-side" },
        reportOf(reel),
        html("p", { class: "fine" }, `${price}${demo && spent.llmCalls ? " (pretend)" : ""}. ${reel.disclaimer}`),
      ),
    );
    this.#atOnce = {};
    announce([`The reel is ready. It lasts ${count(Math.round(reel.seconds), "second")}.`, ...reel.unmet].join(" "));
  }

  async #form(action, played = []) {
    // A chain that no longer stands has no shots, and a new cut of it then says why.
    const shots = await get(`/api/searches/${encodeURIComponent(this.#order.searchId)}/shots`).catch(() => []);
    return controlsForm(this.#controls, shots, played, action, this.#send);
  }

  #replace(...children) {
    this.#player?.pause();
    this.#root.replaceChildren(...children);
  }
}

async function upload(files) {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  return (await post("/api/reels/clips", body)).id;
}
