// The form that starts a batch or a survey. The server reads the list, whether it was pasted or is a file.

import { onSite, post } from "./api.js";
import { html } from "./dom.js";
import { count } from "./format.js";
import { NameField } from "./name-field.js";

const ROWS_SHOWN = 3;

const form = document.getElementById("batch-form");
const { kind, names, file, usd } = form.elements;
const to = form.elements.to && new NameField(form.elements.to);
const complaint = form.querySelector("[role=alert]");
const choices = form.querySelector("[data-choices]");
const columns = form.querySelector("[data-columns]");
const submit = form.querySelector(".is-primary");

/** Who was chosen for each name in a survey's list that was in doubt. */
const chosenIds = new Map();

const isPairs = () => kind.value === "pairs";

function adapt() {
  if (to) to.input.disabled = to.input.parentElement.hidden = isPairs();
  names.labels[0].textContent = isPairs() ? "Pairs, as “A; B” on each line" : "People, one on each line";
}

/** The list, in the columns that are on screen. With none, the server chooses. */
function read() {
  const numbers = [...columns.querySelectorAll("select")].map(({ value }) => value);
  const people = [numbers.slice(0, 2), numbers.slice(2)].map((parts) => parts.filter(Boolean).join("+"));
  const list = new FormData();
  list.append("file", file.files[0] ?? new Blob([names.value]));
  list.append("pairs", isPairs());
  list.append("columns", people.filter(Boolean).join(","));
  list.append("guess", true);
  return post("/api/batches/lists", list);
}

function columnField(label, headings, chosen, mayBeNone) {
  const options = headings.map((heading, index) => new Option(`${index + 1}: ${heading}`, index + 1));
  const select = html("select", {}, mayBeNone && new Option("Nothing", ""), options);
  select.value = chosen ?? "";
  return html("label", {}, label, select);
}

function show(list) {
  const [fields, sample] = columns.children;
  if (columns.hidden && list.columns.length > 1) {
    const labels = isPairs() ? ["First person’s column", "Second person’s column"] : ["People’s column"];
    const fieldsOf = ([first, second], index) => [
      columnField(labels[index], list.columns, first),
      columnField("Followed by", list.columns, second, true),
    ];
    fields.replaceChildren(...list.chosen.flatMap(fieldsOf));
  }
  const rows = isPairs() ? list.pairs.map((pair) => pair.join(" → ")) : list.people;
  const first = `${rows.slice(0, ROWS_SHOWN).join("; ")}${rows.length > ROWS_SHOWN ? "; …" : "."}`;
  sample.textContent = [`${count(rows.length, "row")}: ${first}`, ...list.notes].join(" ");
  columns.hidden = false;
}

/** Counts changes to the list, so that an answer about an earlier one is not shown. */
let edition = 0;

async function preview() {
  const asked = ++edition;
  try {
    const list = await read();
    if (asked === edition) show(list);
  } catch (problem) {
    if (asked === edition) complaint.textContent = problem.message;
  }
}

function forgetColumns() {
  edition++;
  columns.firstElementChild.replaceChildren();
  columns.hidden = true;
  complaint.textContent = "";
}

async function start() {
  const wasShown = !columns.hidden;
  const list = await read();
  // Nothing is spent on a choice of columns that nobody has seen.
  if (!wasShown && (list.notes.length || list.chosen.some((parts) => parts.length > 1))) {
    show(list);
    return columns.querySelector("select")?.focus();
  }
  const { people, pairs, notes } = list;
  const [plural, asked] = to ? ["batches", batchOf(people, pairs)] : ["surveys", surveyOf(people)];
  const job = await post(`/api/${plural}`, { ...asked, usd: usd.valueAsNumber });
  sessionStorage.setItem(`list-notes/${job.id}`, notes.join(" "));
  location.assign(onSite(`/${plural}/${job.id}`));
}

const batchOf = (people, pairs) => (isPairs() ? { pairs } : { people, to: to.person?.wikidataId ?? to.input.value });

function surveyOf(people) {
  const { heading, grow } = form.elements;
  const meant = people.map((name) => chosenIds.get(name) ?? name);
  return { people: meant, title: heading.value.trim() || null, grow: grow.valueAsNumber || null };
}

function choiceButton(person, typed) {
  const onclick = () => {
    if (to) to.fill(person.name, person);
    else chosenIds.set(typed, person.id);
    form.requestSubmit();
  };
  const said = [html("b", {}, person.name), html("span", {}, person.description)];
  return html("button", { type: "button", class: "choice", onclick }, said);
}

// The list is the text or the file, whichever was given last.
file.addEventListener("change", () => (names.value = ""));
names.addEventListener("input", () => {
  file.value = "";
  forgetColumns();
});
form.addEventListener("change", ({ target }) => {
  adapt();
  if (columns.contains(target)) return preview();
  if (target !== file && target.name !== "kind") return;
  forgetColumns();
  if (file.files.length) preview();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  to?.close();
  submit.disabled = choices.hidden = true;
  complaint.textContent = "";
  try {
    await start();
  } catch (problem) {
    complaint.textContent = problem.message;
    choices.replaceChildren(...(problem.choices ?? []).map((person) => choiceButton(person, problem.typed)));
    choices.hidden = !choices.firstChild;
  }
  submit.disabled = false;
});
// After Back, the browser fills the fields in again, and that is no change.
addEventListener("pageshow", () => setTimeout(adapt));
adapt();
