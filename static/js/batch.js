// A batch's table, which fills as the batch runs.

import { get, onSite, post, remove } from "./api.js";
import { html, icon, onClick } from "./dom.js";
import { money } from "./format.js";
import { announce, toast } from "./notices.js";
import { follow } from "./stream.js";

const LABELS = {
  queued: "Waiting",
  running: "Searching",
  not_found: "No chain found",
  failed: "Failed",
  cancelled: "Stopped",
  skipped: "Not searched",
  deleted: "Deleted",
  unknown: "Unknown name",
  ambiguous: "Which one?",
  invalid: "Cannot be searched",
};
const UNPROVEN = ["broken", "in_doubt"];
const RESUMABLE = ["not_found", "failed", "cancelled", "skipped"];
const ENDINGS = { done: "Done", failed: "Failed", cancelled: "Stopped" };

const section = document.querySelector("[data-batch]");
const part = (name) => section.querySelector(`[data-${name}]`);
const path = `/api/batches/${section.dataset.batch}`;
const table = section.querySelector("tbody");
const meter = section.querySelector("progress");

function say(name, text) {
  part(name).textContent = text ?? "";
  part(name).hidden = !text;
}

async function watchRow({ number, searchId }) {
  await follow("search", `/api/searches/${searchId}`, { onEvent: () => {} });
  await refresh();
  announce(`Row ${number}: ${table.rows[number - 1].querySelector("td b").textContent}`);
}

async function searchRow({ number }, names, button) {
  button.disabled = true;
  try {
    const search = await post(`${path}/rows/${number}/search`, names);
    await refresh();
    table.rows[number - 1].querySelector("a")?.focus();
    await watchRow({ number, searchId: search.id });
  } catch (problem) {
    button.disabled = false;
    toast(problem.message);
  }
}

/** A field for each name that was not understood, which a choice fills in. */
function nameForm(row) {
  const field = (side) =>
    html("input", {
      name: `person${side}`,
      value: row[`typed${side}`],
      required: "",
      "aria-label": `Row ${row.number}: the name in place of ${row[`typed${side}`]}`,
    });
  const fields = ["A", "B"].filter((side) => !row[`person${side}`]).map(field);
  const submit = html("button", { class: "chip" }, "Search");
  const choose = (person) => () => {
    // With two names in doubt, a choice is for the one that it shares the most words with.
    const words = person.name.toLowerCase().split(" ");
    const shared = ({ defaultValue }) => words.filter((word) => defaultValue.toLowerCase().includes(word)).length;
    const open = fields.filter(({ value, defaultValue }) => value === defaultValue);
    (open.toSorted((a, b) => shared(b) - shared(a))[0] ?? fields[0]).value = person.id;
    if (open.length < 2) form.requestSubmit();
  };
  const choice = (person) =>
    html(
      "button",
      { type: "button", class: "choice", onclick: choose(person) },
      html("b", {}, person.name),
      html("span", {}, person.description ?? person.id),
    );
  const onsubmit = (event) => {
    event.preventDefault();
    if (!submit.disabled) searchRow(row, Object.fromEntries(new FormData(form)), submit);
  };
  const form = html("form", { class: "row-actions", onsubmit }, row.choices.map(choice), html("p", {}, fields, submit));
  return form;
}

function actions(row) {
  if (!(batch.status in ENDINGS)) return null;
  if (row.status === "unknown" || row.status === "ambiguous") return nameForm(row);
  if (!RESUMABLE.includes(row.status) && !UNPROVEN.includes(row.chain?.verdict)) return null;
  const onclick = ({ currentTarget }) => searchRow(row, {}, currentTarget);
  const attributes = { type: "button", class: "chip", "aria-label": `Keep going with row ${row.number}`, onclick };
  return html("p", { class: "row-actions" }, html("button", attributes, "Keep going"));
}

function result(row) {
  const { status, chain, message, searchId } = row;
  const label = chain ? chain.people.map(({ name }) => name).join(" → ") : LABELS[status];
  const heading = searchId ? html("a", { href: onSite(`/s/${searchId}`) }, label) : label;
  return [html("b", {}, heading), message && html("p", { class: "fine" }, message), actions(row)];
}

function rowElement(row) {
  const [a, b] = [row.personA?.name ?? row.typedA, row.personB?.name ?? row.typedB];
  const to = [" ", icon("arrow"), html("span", { class: "unseen" }, "to"), " ", html("bdi", {}, b)];
  return html(
    "tr",
    { class: `is-${UNPROVEN.includes(row.chain?.verdict) ? "broken" : row.status}` },
    html("td", {}, String(row.number)),
    html("th", { scope: "row" }, html("bdi", {}, a), batch.to ? null : to),
    html("td", {}, result(row)),
    html("td", {}, row.spent.usd ? money(row.spent.usd) : ""),
  );
}

function showTally(spent) {
  const found = table.querySelectorAll(".is-found").length;
  const budget = batch.usd === null ? "" : ` of ${money(batch.usd)}`;
  const cost = `${money(spent.usd)}${budget} spent${batch.demo ? " (pretend)" : ""}`;
  say("tally", `${found} of ${batch.rows.length} linked · ${cost}`);
}

const refresh = async () => show(await get(path));

function show(latest) {
  batch = latest;
  const { status, rows, spent, error } = batch;
  const ended = status in ENDINGS;
  table.replaceChildren(...rows.map(rowElement));
  say("stage", ENDINGS[status] ?? "Waiting to start");
  say("error", error && `${error.message} ${error.remedy}`);
  showTally(spent);
  meter.hidden = part("stop").hidden = ended;
  part("remove").hidden = !ended;
  part("row-price").hidden = !table.querySelector(".row-actions");
}

function onEvent(name, data) {
  if (name === "row") return table.rows[data.row.number - 1].replaceWith(rowElement(data.row));
  say("stage", data.stage);
  Object.assign(meter, { max: data.total || 1, value: data.done });
  return showTally(data.spent);
}

const complain = (problem) => toast(problem.message);

onClick("[data-stop]", () => post(`${path}/cancel`).catch(complain));
onClick("[data-remove]", () => {
  if (!confirm("Delete this list and its searches? Their shared links will stop working.")) return;
  remove(path).then(() => location.assign(onSite("/batches")), complain);
});

let batch;
try {
  say("notes", sessionStorage.getItem(`list-notes/${section.dataset.batch}`));
  await refresh();
  if (!(batch.status in ENDINGS)) {
    const onConnection = (isUp) => say("error", isUp ? "" : "The connection was lost. Trying again.");
    show(await follow("batch", path, { onEvent, onConnection }));
    announce(`${part("stage").textContent}. ${part("tally").textContent}`);
  }
  // One at a time, since a browser allows few open streams.
  for (const row of batch.rows.filter(({ status }) => status === "running")) await watchRow(row);
} catch (problem) {
  say("error", problem.message);
}
