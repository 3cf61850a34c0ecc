// A model's reading of one hop: what it says, with the words and regions that it cites.

import { get, post } from "../js/api.js";
import { html } from "../js/dom.js";
import { money } from "../js/format.js";
import { answer } from "./answer.js";
import { API, citationsOf, evidence } from "./evidence.js";

const UNFINISHED = ["queued", "running"];

for (const sheet of ["fields", "evidence"]) {
  document.head.append(html("link", { rel: "stylesheet", href: new URL(`${sheet}.css`, import.meta.url) }));
}

/** Nothing is fetched until the panel is opened, and nothing is spent until its button is pressed. */
export function mountAnnotations(container, { searchId, hop }) {
  const asset = { searchId, hopId: hop.id };
  const aborter = new AbortController();
  const choice = html("select", { onchange: () => attempt(choose) });
  const button = html("button", { class: "button", type: "button", onclick: () => attempt(start) });
  const controls = html("div", { class: "reading-controls", hidden: "" }, html("label", { class: "field is-inline" }, "Ask about", choice), button);
  const status = html("p", { class: "fine", role: "status" });
  const output = html("div");
  const panel = html(
    "details",
    { class: "reading" },
    html("summary", {}, "Ask a model to read this photo and its page"),
    html("div", { class: "reading-body" }, controls, status, output),
  );
  let runs = [];

  async function attempt(step) {
    const focused = document.activeElement;
    choice.disabled = button.disabled = true;
    status.className = "fine";
    try {
      await step();
      button.disabled = false;
    } catch (error) {
      if (aborter.signal.aborted) return;
      status.className = "note is-error";
      status.textContent = error.message;
      button.disabled = !button.textContent;
    }
    choice.disabled = false;
    // Disabling a control drops the keyboard's place.
    if (document.activeElement === document.body) focused.focus({ preventScroll: true });
  }

  async function open() {
    status.textContent = "Loading…";
    const [schemas, earlier] = await Promise.all([
      get(`${API}/schemas`, aborter.signal),
      get(`${API}/runs?${new URLSearchParams({ searchId })}`, aborter.signal),
    ]);
    runs = earlier.filter((run) => run.asset.hopId === hop.id && (run.status === "done" || UNFINISHED.includes(run.status)));
    choice.replaceChildren(...schemas.map(({ id, name }) => html("option", { value: id }, name)));
    if (schemas.some(({ id }) => id === runs[0]?.schemaId)) choice.value = runs[0].schemaId;
    await choose();
  }

  async function choose() {
    output.replaceChildren();
    button.textContent = status.textContent = "";
    const earlier = runs.find((run) => run.schemaId === choice.value);
    if (earlier) await follow(earlier.id);
    await quote();
  }

  async function quote() {
    const { mostUsd, demo } = await post(`${API}/quotes`, { schemaId: choice.value, asset });
    const price = demo ? "free in the demo" : `at most ${money(Math.ceil(mostUsd * 1000) / 1000)}`;
    button.textContent = `${output.firstChild ? "Read it again" : "Read it"} (${price})`;
    controls.hidden = false;
  }

  async function start() {
    const run = await post(`${API}/runs`, { schemaId: choice.value, asset });
    runs.unshift(run);
    await follow(run.id);
    await quote();
  }

  async function follow(id) {
    status.textContent = "The model is reading…";
    let run;
    do run = await get(`${API}/runs/${id}?wait=25`, aborter.signal);
    while (UNFINISHED.includes(run.status));
    if (run.status !== "done") {
      runs = runs.filter((other) => other.id !== id);
      throw new Error(run.error ? `${run.error.message} ${run.error.remedy}` : "The reading was cancelled.");
    }
    status.textContent = run.demo ? "The demo's model follows a script." : `This reading cost ${money(run.spent.usd)}.`;
    output.replaceChildren(reading(run, await get(`${API}/runs/${id}/cells`, aborter.signal)));
  }

  panel.addEventListener("toggle", () => panel.open && controls.hidden && !choice.disabled && attempt(open));
  container.append(panel);
  return {
    destroy() {
      aborter.abort();
      panel.remove();
    },
  };
}

function reading(run, cells) {
  const { notes, unanswered } = run.result;
  const cited = cells.filter((cell) => citationsOf(cell).some(({ supported }) => supported));
  const numberOf = (cell) => cited.indexOf(cell) + 1;
  const citations = cited.flatMap((cell) => citationsOf(cell).map((one) => ({ ...one, number: numberOf(cell) })));
  const gaps = unanswered.length ? ["The model gave no usable answer for part of this evidence."] : [];
  return html(
    "section",
    { class: "reading-result", "aria-label": "A model's reading" },
    html("p", { class: "note" }, html("b", {}, "A model's reading"), "It may be wrong, and it is not evidence. Only Rekognition says who is in a photo."),
    [...notes, ...gaps].map((note) => html("p", { class: "fine" }, note)),
    html(
      "div",
      { class: "reading-columns" },
      evidence(run, citations),
      html("div", { class: "reading-answers" }, cells.map((cell) => answer(run.id, cell, { number: numberOf(cell) }))),
    ),
  );
}
