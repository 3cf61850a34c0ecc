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

function result({ status, chain, message, choices, searchId }) {
  const label = chain ? chain.people.map(({ name }) => name).join(" → ") : LABELS[status];
  const heading = searchId ? html("a", { href: onSite(`/s/${searchId}`) }, label) : label;
  const choice = ({ name, description, id }) =>
    html("li", {}, [name, description].filter(Boolean).join(", "), " ", html("code", {}, id));
  return [
    html("b", {}, heading),
    message && html("p", { class: "fine" }, message),
    choices.length > 0 && html("ul", { class: "fine" }, choices.map(choice)),
    choices.length > 0 && html("p", { class: "fine" }, "Put the id in your list in place of the name."),
  ];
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

function show({ status, rows, spent, error }) {
  const ended = status in ENDINGS;
  table.replaceChildren(...rows.map(rowElement));
  say("stage", ENDINGS[status] ?? "Waiting to start");
  say("error", error && `${error.message} ${error.remedy}`);
  showTally(spent);
  meter.hidden = part("stop").hidden = ended;
  part("remove").hidden = !ended;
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
  say("notes", sessionStorage.getItem(`batch-notes/${section.dataset.batch}`));
  batch = await get(path);
  show(batch);
  if (!(batch.status in ENDINGS)) {
    const onConnection = (isUp) => say("error", isUp ? "" : "The connection was lost. Trying again.");
    show(await follow("batch", path, { onEvent, onConnection }));
    announce(`${part("stage").textContent}. ${part("tally").textContent}`);
  }
} catch (problem) {
  say("error", problem.message);
}
