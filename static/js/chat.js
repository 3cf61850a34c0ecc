// The chat page, and a search's permanent page. The conversation's id lives in the address, so a reload keeps it.

import { get, mayPass, persist, postOnce } from "./api.js";
import { onClick } from "./dom.js";
import { callFeatures } from "./features.js";
import { announce, toast } from "./notices.js";
import { loadUnanswered, randomId, storeUnanswered } from "./outbox.js";
import { mountPairForm } from "./pair-form.js";
import "./pictures.js";
import "./proof.js";
import { attach, refreshVerdicts } from "./search.js";
import { showConstraints, Turn } from "./thread.js";

/** How long to wait before each look for a message whose answer was lost. Together they outlast any look-up. */
const LOOK_AGAIN_MS = [4000, 8000, 16000, 32000];
const UNREACHABLE = "Sameframe cannot be reached. Check your connection and try again.";

const thread = document.getElementById("thread");
const composer = document.getElementById("composer");
const constraints = document.getElementById("constraints");
const pairForm = document.getElementById("pair-form");
const opened = document.querySelector("[data-search-id]");

let conversationId = new URLSearchParams(location.search).get("c");
/** Messages that the server may have acted on, each with its `key`, `request`, `turn` and `status`. */
const unanswered = new Set();

function remember(id) {
  conversationId = id;
  history.replaceState(null, "", id ? `?c=${id}` : location.pathname);
}

function track(sent, isUnanswered) {
  if (isUnanswered) unanswered.add(sent);
  else unanswered.delete(sent);
  storeUnanswered(conversationId, [...unanswered]);
}

const transcript = () => get(`/api/chat/${encodeURIComponent(conversationId)}`);

async function say({ message, searchId, photoId }) {
  await restoring;
  const isFirst = !thread.querySelector(".reply-text");
  const request = { message, searchId: searchId ?? (isFirst ? opened?.dataset.searchId : undefined), photoId };
  // Saying it again is a retry, so neither a double click nor a lost answer pays for two searches.
  const same = [...unanswered].find((each) => JSON.stringify(each.request) === JSON.stringify(request));
  const sent = same ?? { key: randomId(), request, turn: new Turn(thread, message) };
  // The address names the conversation before anything is sent, so a reload at any moment finds it.
  if (!conversationId) remember(randomId());
  document.body.classList.add("is-chatting");
  sent.turn.reveal();
  if (!composer.contains(document.activeElement)) sent.turn.focus();
  await send(sent);
}

async function send(sent) {
  if (sent.status === "sending") return;
  sent.status = "sending";
  sent.turn.wait();
  track(sent, true);
  let answer;
  try {
    answer = await postOnce("/api/chat", { ...sent.request, conversationId }, sent.key);
  } catch (problem) {
    if (sent.status !== "answered") fail(sent, problem);
    return;
  }
  await show(sent, { ...answer, searchId: answer.search?.id }, answer.constraints, answer.conversationId);
}

function fail(sent, problem) {
  const text = problem.status === undefined ? UNREACHABLE : problem.message;
  sent.status = "failed";
  sent.turn.fail(text, () => send(sent));
  announce(text);
  if (mayPass(problem) && problem.status !== 429) lookFor(sent);
  else track(sent, false);
}

async function show(sent, answer, held, id = conversationId) {
  if (sent.status === "answered") return;
  sent.status = "answered";
  track(sent, false);
  remember(id);
  showConstraints(constraints, held);
  announce(answer.reply);
  await sent.turn.answer(answer);
  await refreshVerdicts();
  sent.turn.reveal();
}

/** The message may have arrived though its answer did not. If so, its search must not run unseen. */
async function lookFor(sent) {
  for (const wait of LOOK_AGAIN_MS) {
    await new Promise((done) => setTimeout(done, wait));
    if (sent.status !== "failed") return;
    const stored = await persist(transcript).catch(() => null);
    const turn = stored?.turns.find(({ idempotencyKey }) => idempotencyKey === sent.key);
    if (turn) return show(sent, turn, stored.constraints);
  }
  if (sent.status === "failed") track(sent, false);
}

async function restore() {
  const stored = await persist(transcript, ({ message }) => toast(message)).catch((problem) => {
    if (problem.status !== 404) toast(problem.message);
    return { turns: [], constraints: [] };
  });
  const { turns } = stored;
  const shown = turns.map(({ message }) => new Turn(thread, message));
  const answers = turns.map((turn, index) =>
    shown[index].answer(turn, { restored: true, latest: turn === turns.at(-1) }),
  );
  Promise.all(answers).then(() => shown.at(-1)?.reveal({ instantly: true }));
  showConstraints(constraints, stored.constraints);
  for (const { key, request } of loadUnanswered(conversationId)) {
    if (turns.some(({ idempotencyKey }) => idempotencyKey === key)) continue;
    const sent = { key, request, turn: new Turn(thread, request.message) };
    unanswered.add(sent);
    fail(sent, { status: 0, message: "This message has had no answer. Sending it again never pays twice." });
  }
  storeUnanswered(conversationId, [...unanswered]);
  if (thread.children.length) return;
  remember(null);
  document.body.classList.remove("is-chatting");
}

/** The page scrolls to the new turn, so the rest of a double click could land on anything. */
function ignoreRestOfDoubleClick(event) {
  if (event.detail < 2) return removeEventListener("click", ignoreRestOfDoubleClick, true);
  event.preventDefault();
  event.stopPropagation();
}

onClick("[data-say]", ({ dataset }) => {
  addEventListener("click", ignoreRestOfDoubleClick, true);
  say({ message: dataset.say, searchId: dataset.aboutSearch, photoId: dataset.aboutPhoto });
});

composer?.addEventListener("submit", (event) => {
  event.preventDefault();
  const message = composer.elements.message.value.trim();
  if (!message) return;
  composer.reset();
  say({ message });
});

// The field holds one line, and a browser would run two pasted names together.
composer?.elements.message.addEventListener("paste", (event) => {
  const lines = event.clipboardData.getData("text").trim().split(/\s*[\r\n]\s*/);
  if (lines.length < 2) return;
  event.preventDefault();
  // Unlike setRangeText, this keeps the field's length limit and its undo.
  document.execCommand("insertText", false, lines.join(" ↵ "));
});

// The chips make the dock taller, and whatever has the focus must be scrolled clear of it.
if (composer) {
  const keepClear = ([{ target }]) => document.documentElement.style.setProperty("--dock", `${target.offsetHeight}px`);
  new ResizeObserver(keepClear).observe(composer.parentElement);
}

if (pairForm) mountPairForm(pairForm, say);
if (opened) attach(opened);
if (opened && composer) callFeatures("onSearchPage", opened, opened.dataset);
const restoring = composer && conversationId ? restore() : null;
