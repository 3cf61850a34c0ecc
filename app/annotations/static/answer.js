// One answer, with the model's reasons, and the buttons that accept or correct it.

import { put, remove } from "../js/api.js";
import { html, icon } from "../js/dom.js";
import { announce } from "../js/notices.js";
import { editorFor, spaced, spell } from "./editor.js";
import { API, badge, citationsOf } from "./evidence.js";

const STATUSES = { accepted: "Accepted", corrected: "Corrected", unchecked: "Back to the model's answer" };

/** Stand by a value or, with none, go back to the model's. Gives all the run's cells. */
export async function correct(runId, column, value) {
  const path = `${API}/runs/${runId}/correction?${new URLSearchParams({ column })}`;
  const cells = value === undefined ? await (await remove(path)).json() : await put(path, { value });
  announce(`${STATUSES[cells.find((cell) => cell.column === column).status]}.`);
  return cells;
}

/** `onChange` is given all the run's cells. */
export function answer(runId, cell, { number, onChange = () => {} } = {}) {
  const element = html("div", { class: "answer" });
  const complaint = html("p", { class: "field-error", role: "alert" });
  const button = (label, onclick, kind = "button") => html("button", { type: "button", class: kind, onclick }, label);
  const name = cell.keys.map(spaced).join(" · ");

  async function save(read) {
    try {
      const cells = await correct(runId, cell.column, read());
      cell = cells.find(({ column }) => column === cell.column);
      show();
      element.querySelector("button").focus();
      onChange(cells);
    } catch (problem) {
      complaint.textContent = problem.message;
    }
  }

  function edit() {
    const editor = editorFor(cell.jsonSchema, cell.value, "The right answer");
    const cancel = () => {
      show();
      element.querySelector("[data-correct]").focus();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      save(editor.read);
    };
    const onkeydown = (event) => {
      if (event.key === "Escape") cancel();
      else if (event.key === "Enter" && event.target.matches("textarea") && !event.shiftKey && !event.isComposing) form.requestSubmit();
      else return;
      // Neither key may close the dialog around it.
      event.preventDefault();
      event.stopPropagation();
    };
    const buttons = html("div", { class: "answer-buttons" }, html("button", { class: "button is-primary" }, "Save"), button("Cancel", cancel));
    const form = html("form", { onsubmit, onkeydown }, editor.element, buttons);
    show(form);
    const first = form.querySelector("input, select, textarea, button");
    first.focus();
    first.select?.();
  }

  function actions() {
    const change = html("button", { type: "button", class: "button", "data-correct": "", onclick: edit }, "Correct");
    const accept = button([icon("check"), "Accept"], () => save(() => cell.modelValue), "button is-primary");
    const undo = button("Undo", () => save(() => undefined));
    return html("div", { class: "answer-buttons", role: "group", "aria-label": name }, cell.status === "unchecked" ? [accept, change] : [change, undo]);
  }

  function show(form) {
    const fine = (...words) => html("p", { class: "fine", dir: "auto" }, ...words);
    const reasons = new Set(cell.justifications.flatMap((why) => [why.reasoning, why.additional_evidence]).filter(Boolean));
    const failed = citationsOf(cell).filter(({ supported }) => !supported);
    const tag = cell.status !== "unchecked" && html("span", { class: `tag is-${cell.status}` }, STATUSES[cell.status]);
    const parts = [
      html("p", { class: "eyebrow" }, name, badge(number), " ", tag),
      html("p", { class: "answer-value", dir: "auto" }, spell(cell.value)),
      cell.status === "corrected" && fine("The model said: ", html("bdi", {}, spell(cell.modelValue))),
      ...[...reasons].map((reason) => fine(reason)),
      ...failed.map(({ snippet, box, problem }) =>
        fine(html("span", { class: "tag is-bad" }, "Unsupported"), " ", html("s", {}, snippet ?? box?.label), ` ${problem}`),
      ),
      form ?? actions(),
      complaint,
    ];
    complaint.textContent = "";
    element.replaceChildren(...parts.filter(Boolean));
  }

  show();
  return element;
}
