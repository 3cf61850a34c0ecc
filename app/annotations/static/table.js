// A batch's page: the table as it fills, and the chosen answer beside its evidence.

import { get, onSite, post, remove } from "../js/api.js";
import { html, onClick } from "../js/dom.js";
import { money } from "../js/format.js";
import { announce, toast } from "../js/notices.js";
import { follow } from "../js/stream.js";
import { answer, correct } from "./answer.js";
import { API, citationsOf, evidence } from "./evidence.js";
import { Grid } from "./grid.js";
import { BATCHES, quote, start } from "./price.js";

const ENDINGS = { done: "Done", failed: "Failed", cancelled: "Stopped" };
const SECTIONS = { document: "Documents", per_image: "Pictures", per_audio: "Recordings" };
const UNDONE = ["skipped", "cancelled", "failed", "deleted"];

const part = (name) => document.querySelector(`main [data-${name}]`);
const path = `${BATCHES}/${part("batch").dataset.batch}`;
const meter = document.querySelector("progress");
const dialog = document.querySelector(".sheet-panel");
const title = dialog.querySelector("h2");
const isWide = matchMedia("(width >= 60rem)");

const rows = [];
const grid = new Grid(document.querySelector(".sheet"), rows);
const complain = (problem) => toast(problem.message);
let batch;
let table;

function say(name, text) {
  part(name).textContent = text ?? "";
  part(name).hidden = !text;
}

function showTally() {
  const cells = rows.flatMap((row) => row.cells ?? []);
  const checked = cells.filter(({ status }) => status !== "unchecked").length;
  const models = [...new Set(rows.map(({ model }) => model).filter(Boolean))].join(" and ");
  const done = rows.filter(({ status }) => status === "done").length;
  const counts = [
    `${done} of ${rows.length} annotated${models && ` by ${models}`}`,
    cells.length && `${checked} of ${cells.length} answers checked`,
    `${money(batch.spent.usd)} spent${batch.demo ? " (pretend)" : ""}`,
  ];
  say("tally", counts.filter(Boolean).join(" · "));
}

function update(number, changes) {
  rows[number - 1] = { ...rows[number - 1], ...changes };
  grid.redraw(rows[number - 1]);
}

function setCells({ number }, cells) {
  update(number, { cells });
  showTally();
}

// The panel

let opened = { runId: null, run: null };

const isCurrent = (number, column) => grid.current.dataset.row === number && grid.current.dataset.column === column;

/** Show the current cell, if it is an answer. */
async function showPanel() {
  const { row: number, column } = grid.current.dataset;
  if (!column) return;
  const row = rows[number - 1];
  grid.current.ariaSelected = true;
  title.textContent = row.file;
  if (!dialog.open) isWide.matches ? dialog.show() : dialog.showModal();
  if (opened.runId !== row.runId) {
    part("panel").replaceChildren();
    opened = { runId: row.runId, run: get(`${API}/runs/${row.runId}`) };
  }
  try {
    const [run, cells] = await Promise.all([opened.run, get(`${API}/runs/${row.runId}/cells`)]);
    if (!isCurrent(number, column)) return;
    const cell = cells.find((each) => each.column === column);
    const citations = citationsOf(cell).filter(({ supported }) => supported);
    const wanted = new Set([cell.assetUuid, ...citations.map((one) => one.asset_uuid)]);
    // With nothing cited for the document, the answer may be anywhere in it.
    const media = run.result.media.filter(({ uuid }) => wanted.has(uuid) || !(cell.file || citations.length));
    const withText = citations.length ? citations.some((one) => "snippet" in one) : !cell.file;
    const onChange = (changed) => setCells(row, changed);
    const hadFocus = part("panel").contains(document.activeElement);
    part("panel").replaceChildren(answer(row.runId, cell, { onChange }), evidence(run, citations, { media, withText }));
    if (hadFocus) part("panel").querySelector("button").focus();
  } catch (problem) {
    opened = {};
    part("panel").replaceChildren(html("p", { class: "note is-error" }, problem.message));
  }
}

async function acceptCurrent() {
  const { row: number, column } = grid.current.dataset;
  const row = rows[number - 1];
  const cell = row.cells?.find((each) => each.column === column);
  if (cell?.status !== "unchecked") return;
  setCells(row, await correct(row.runId, column, cell.modelValue));
  // The keyboard may have moved on meanwhile, and be at work in another answer's panel.
  if (dialog.open && isCurrent(number, column)) showPanel();
}

grid.table.addEventListener("focusin", ({ target }) => target !== grid.current && grid.moveTo(target));
grid.table.addEventListener("click", ({ target }) => {
  const cell = target.closest("[data-row]");
  if (!cell) return;
  grid.moveTo(cell);
  showPanel();
  if (isWide.matches) cell.focus();
});
grid.table.addEventListener("keydown", async (event) => {
  if (event.altKey || event.metaKey) return;
  const next = grid.cellAfter(event);
  if (next || ["Enter", " "].includes(event.key)) event.preventDefault();
  if (next) {
    grid.moveTo(next);
    if (dialog.open) showPanel();
  } else if (["Enter", " "].includes(event.key) && grid.current.dataset.column) {
    await showPanel();
    (part("panel").querySelector("button") ?? title).focus();
  } else if (event.key.toLowerCase() === "a" && !event.ctrlKey) acceptCurrent().catch(complain);
});
onClick("[data-step]", ({ dataset }) => {
  const next = grid.answerAfter(Number(dataset.step));
  if (!next) return;
  grid.moveTo(next, false);
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
  showPanel();
});
onClick(".sheet-panel [data-close]", () => dialog.close());
document.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close());
isWide.addEventListener("change", () => dialog.close());
dialog.addEventListener("close", () => {
  part("panel").replaceChildren();
  if (!grid.current) return;
  grid.current.ariaSelected = null;
  grid.current.focus();
});

// The batch

function showSections() {
  const paths = Map.groupBy(table.paths, (each) => each.split(".")[0]);
  const choice = (section, place) => {
    const onchange = () => {
      grid.draw(paths.get(section));
      dialog.close();
    };
    return html("label", { class: "chip" }, html("input", { type: "radio", name: "section", checked: !place && "", onchange }), SECTIONS[section]);
  };
  part("sections").append(...[...paths.keys()].map(choice));
  part("sections").hidden = paths.size < 2;
  return grid.draw([...paths.values()][0]);
}

async function offerTheRest() {
  const request = { definition: table.definition, options: table.options, assets: table.assets, usd: batch.usd };
  if (!rows.some(({ status }) => UNDONE.includes(status))) return;
  const { price } = await quote(request);
  say("rest", `Run the rest (${price})`);
  part("rest").addEventListener("click", () => start(request).catch(complain));
}

/** Rows that are done, and whose cells have yet to be fetched. One request at a time is enough. */
const unfetched = new Set();

async function fetchCells() {
  for (const number of unfetched) {
    const cells = await get(`${API}/runs/${rows[number - 1].runId}/cells`).catch(() => null);
    if (unfetched.delete(number) && cells) setCells({ number }, cells);
  }
}

function onEvent(name, data) {
  if (name === "progress") {
    say("stage", data.stage);
    Object.assign(meter, { max: data.total || 1, value: data.done });
    batch.spent = data.spent;
    return showTally();
  }
  const { number, status } = data.row;
  // The stream starts from the beginning, and the table may be further on.
  if (rows[number - 1].status === "done") return;
  update(number, data.row);
  if (status === "done" && unfetched.add(number).size === 1) fetchCells();
}

function showState() {
  const ended = batch.status in ENDINGS;
  say("stage", batch.status === "done" && batch.first ? "Tried" : (ENDINGS[batch.status] ?? "Waiting to start"));
  say("error", batch.error && `${batch.error.message} ${batch.error.remedy}`);
  if (ended && document.activeElement === part("stop")) document.querySelector("main").focus();
  meter.hidden = part("stop").hidden = ended;
  part("remove").hidden = !ended;
  showTally();
}

onClick("[data-stop]", () => post(`${path}/cancel`).catch(complain));
onClick("[data-remove]", () => {
  if (!confirm("Delete this table? Its files and your corrections go too, unless another table has the same files.")) return;
  remove(path).then(() => location.assign(onSite("/annotations")), complain);
});

try {
  batch = await get(path);
  table = await get(`${path}/export.json`);
  rows.push(...table.rows);
  showState();
  await showSections();
  if (!(batch.status in ENDINGS)) {
    const onConnection = (isUp) => say("error", isUp ? "" : "The connection was lost. Trying again.");
    batch = await follow("annotation_batch", path, { onEvent, onConnection });
    unfetched.clear();
    for (const row of (await get(`${path}/export.json`)).rows) {
      // Its cells may have been corrected since that was asked for.
      update(row.number, { ...row, cells: rows[row.number - 1].cells?.length ? rows[row.number - 1].cells : row.cells });
      if (row.number % 40 === 0) await new Promise((done) => setTimeout(done));
    }
    showState();
    announce(`${part("stage").textContent}. ${part("tally").textContent}`);
  }
  await offerTheRest();
} catch (problem) {
  say("error", problem.message);
}
