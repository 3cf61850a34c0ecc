// One search on the page. The server renders it; this keeps it current.

import { getFragment, persist, post } from "./api.js";
import { html, onClick, prefersStillness } from "./dom.js";
import "./edges.js";
import { announce, toast } from "./notices.js";
import { showProgress } from "./progress.js";

/** Long enough to see the two sides meet before the proof takes the graph's place. */
const LINGER_MS = 1100;

const render = (searchId) => getFragment(`/s/${searchId}/fragment`);

/** Add a search to `container`, and follow it if it is still running. */
export async function showSearch(container, searchId) {
  const note = html("p", { class: "note", role: "status" }, "The search cannot be shown just now. Trying again.");
  try {
    attach(container.appendChild(await persist(() => render(searchId), () => container.append(note))));
  } catch (problem) {
    container.append(trouble(problem));
  } finally {
    note.remove();
  }
}

export function attach(article) {
  const { searchId } = article.dataset;
  const panel = article.querySelector(".progress");
  const replay = () => showProgress(panel, searchId).catch((problem) => panel.replaceWith(trouble(problem)));
  if (article.hasAttribute("data-running")) watch(article, panel);
  else panel.closest("details").addEventListener("toggle", replay, { once: true });
  offerOtherChains(article);
}

/** They are asked for only once the result is on screen, since a conversation may hold many. */
function offerOtherChains(article) {
  const place = article.querySelector("[data-other-chains]");
  if (!place) return;
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    const others = await getFragment(`/s/${article.dataset.searchId}/others`).catch(() => null);
    if (others?.children.length) place.replaceWith(others);
  });
  observer.observe(article);
}

/**
 * Bring every chain on the page up to date. A photo can be withdrawn or put back at any time: by a message,
 * by a later search's scene check, or in another tab. A card that has not changed is left as it is.
 */
export async function refreshVerdicts() {
  const shown = Map.groupBy(document.querySelectorAll("[data-evidence]"), ({ dataset }) => dataset.searchId);
  // The newest first, and one at a time, so that a long conversation does not flood the server.
  for (const [searchId, articles] of [...shown].reverse()) {
    const fresh = await render(searchId).catch(() => null);
    for (const article of articles) {
      if (!fresh || !article.isConnected || fresh.dataset.evidence === article.dataset.evidence) continue;
      const copy = fresh.cloneNode(true);
      const hadFocus = article.contains(document.activeElement);
      article.replaceWith(copy);
      if (hadFocus) copy.focus({ preventScroll: true });
      attach(copy);
    }
  }
}

document.addEventListener("visibilitychange", () => document.hidden || refreshVerdicts());

async function watch(article, panel) {
  const { searchId } = article.dataset;
  try {
    const search = await showProgress(panel, searchId);
    const linger = search.chain && !prefersStillness() ? LINGER_MS : 0;
    const offline = panel.querySelector("[data-offline]");
    const result = persist(() => render(searchId), () => (offline.hidden = false));
    const [ended] = await Promise.all([result, new Promise((done) => setTimeout(done, linger))]);
    offline.hidden = true;
    const hadFocus = article.contains(document.activeElement);
    ended.querySelector(".progress").replaceWith(panel);
    article.replaceWith(ended);
    offerOtherChains(ended);
    if (hadFocus) ended.focus({ preventScroll: true });
    announce(ended.querySelector("[data-outcome]").textContent);
    await refreshVerdicts();
  } catch (problem) {
    article.replaceWith(trouble(problem));
  }
}

function trouble(problem) {
  const text = problem.status === 404 ? "This search has been deleted, or has expired." : problem.message;
  return html("p", { class: "note is-error" }, text);
}

onClick("[data-stop]", async (button) => {
  try {
    await post(`/api/searches/${button.closest("[data-search-id]").dataset.searchId}/cancel`);
  } catch (problem) {
    toast(problem.message);
  }
});
