// The form that starts a table: its files, its schema and its price. The server says which files make a row.

import { get, getFile, post } from "../js/api.js";
import { html, icon, onClick } from "../js/dom.js";
import { count } from "../js/format.js";
import { Builder } from "./builder.js";
import { BATCHES, quote, start } from "./price.js";

const TRIED = 3;
const UPLOADS_AT_ONCE = 2;

const form = document.querySelector("form.job");
const part = (name) => form.querySelector(`[data-${name}]`);
const { first, all, usd } = form.elements;
const builder = new Builder(form, price);

/** By path in the folder. */
const files = new Map();
/** The server's reply for each asset's files, so that adding more sends only what has changed. */
const sent = new Map();
/** The table that this one starts from, if any. */
let earlier = { assets: [] };
let assets = [];
/** These count changes, so that work on an earlier state stops. */
let listing = 0;
let pricing = 0;

const request = () => ({ definition: builder.read(), options: earlier.options, assets, usd: usd.value ? usd.valueAsNumber : null });

async function price() {
  const asked = ++pricing;
  first.disabled = all.disabled = true;
  part("error").textContent = "";
  part("price").textContent = assets.length ? "Working out the price…" : "Add files to see what they would cost.";
  if (!assets.length) return;
  try {
    const whole = await quote(request());
    const rows = whole.toRead + whole.alreadyRead;
    const trial = rows > TRIED && (await quote({ ...request(), first: TRIED }));
    if (asked !== pricing) return;
    const counts = [`${whole.toRead} to annotate`, whole.alreadyRead && `${whole.alreadyRead} done already`, whole.unreadable && `${whole.unreadable} unreadable`];
    const bill = whole.demo ? "" : " No answer is paid for twice, and the bill is usually far below these limits.";
    part("price").textContent = `${counts.filter(Boolean).join(", ")}.${bill}`;
    first.textContent = `Try the first three (${trial.price})`;
    all.textContent = `Annotate ${rows === 1 ? "it" : `all ${rows}`} (${whole.price})`;
    first.hidden = !trial;
    all.classList.toggle("is-primary", !trial);
    first.disabled = all.disabled = !rows;
  } catch (problem) {
    if (asked !== pricing) return;
    part("price").textContent = "";
    part("error").textContent = problem.message;
  }
}

function assetItem({ name, problem, notes }, paths = []) {
  const said = [paths.length > 1 && count(paths.length, "file"), problem, ...notes].filter(Boolean).join(" · ");
  return html("li", { class: problem && "is-unreadable" }, icon(problem ? "close" : "check"), html("bdi", {}, name), html("span", { class: "fine" }, said));
}

async function upload({ name, paths, notes, problem }) {
  if (problem) return { name, problem, notes };
  const key = JSON.stringify(paths.map((path) => [path, files.get(path).size, files.get(path).lastModified]));
  if (!sent.has(key)) {
    const body = new FormData();
    body.append("name", name);
    for (const path of paths) body.append("files", files.get(path), path.startsWith(`${name}/`) ? path.slice(name.length + 1) : path);
    sent.set(key, await post(`${BATCHES}/assets`, body));
  }
  return { ...sent.get(key), notes: [...sent.get(key).notes, ...notes] };
}

/** Sends what is new, and lists every row. Gives false if that failed. */
async function list() {
  const asked = ++listing;
  assets = [];
  price();
  try {
    const found = files.size ? await post(`${BATCHES}/folders`, Object.fromEntries([...files].map(([path, { size }]) => [path, size]))) : [];
    const kept = earlier.assets.filter(({ name }) => !found.some((asset) => asset.name === name));
    const listed = [];
    const waiting = found.entries();
    const work = async () => {
      for (const [place, asset] of waiting) {
        if (asked !== listing) return;
        part("listed").hidden = false;
        part("reading").textContent = `Reading ${place + 1} of ${found.length}…`;
        listed[place] = await upload(asset);
      }
    };
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, work));
    if (asked !== listing) return true;
    assets = [...kept, ...listed];
    part("assets").replaceChildren(...assets.map((asset, place) => assetItem(asset, found[place - kept.length]?.paths)));
    part("assets").hidden = part("listed").hidden = !assets.length;
    part("reading").textContent = count(assets.length, "row");
    price();
  } catch (problem) {
    if (asked !== listing) return true;
    part("files-error").textContent = problem.message;
    return false;
  }
  return true;
}

/** `found` is a promise of each file with its path. What cannot be added leaves the list as it was. */
async function add(found) {
  const before = [...files];
  part("files-error").textContent = "";
  try {
    const entries = await found;
    // One folder is the archive itself. Among several, each is a row.
    const isOneFolder = new Set(entries.map(([path]) => path.split("/")[0])).size === 1 && entries[0][0].includes("/");
    for (const [given, file] of entries) {
      const path = (isOneFolder ? given.replace(/^[^/]*\//, "") : given).normalize("NFC");
      // The server ignores them too, but a folder such as .git can hold more than one request may list.
      if (!/(^|\/)\./.test(path)) files.set(path, file);
    }
    if (await list()) return;
  } catch (problem) {
    part("files-error").textContent = problem.message;
  }
  files.clear();
  for (const [path, file] of before) files.set(path, file);
  await list();
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader();
  const found = [];
  // A browser gives a folder's entries a hundred at a time.
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const each of some) found.push(...(await filesIn(each)));
  }
  return found;
}

async function dropped({ items }) {
  const given = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(given.map(([entry, file]) => (entry ? filesIn(entry) : [[file.name, file]])))).flat();
}

// Anywhere on the page, since a near miss would make the browser leave it to open the file.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    part("drop").classList.toggle("is-ready", name === "dragover");
    if (name === "drop") add(dropped(event.dataTransfer));
  });
}
for (const input of [form.elements.files, form.elements.folder]) {
  const take = () => {
    if (input.files.length) add([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    input.value = "";
  };
  input.addEventListener("change", take);
  // They may have been chosen before this script arrived.
  take();
}
onClick("[data-samples]", ({ dataset }) =>
  add(Promise.all(JSON.parse(dataset.samples).map(async (name) => [name, await getFile(`/static/annotations/samples/${name}`)]))),
);
onClick("[data-clear]", () => {
  files.clear();
  earlier.assets = [];
  part("files-error").textContent = "";
  form.elements.files.focus();
  list();
});
usd.addEventListener("change", price);
// The buttons do not submit the form, so that Enter in a field spends nothing.
form.addEventListener("submit", (event) => event.preventDefault());
for (const button of [first, all]) {
  button.addEventListener("click", async () => {
    first.disabled = all.disabled = true;
    try {
      await start({ ...request(), first: button === first ? TRIED : null });
    } catch (problem) {
      part("error").textContent = problem.message;
    }
    first.disabled = all.disabled = false;
  });
}

try {
  const from = new URLSearchParams(location.search).get("from");
  if (from) earlier = await get(`${BATCHES}/${encodeURIComponent(from)}/export.json`);
  await builder.load(earlier.definition);
  if (from) await list();
} catch (problem) {
  part("files-error").textContent = problem.message;
  await builder.load();
}
