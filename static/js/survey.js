// A survey's page: its progress while it runs, and then its network and each person's companions.

import { faceAt, get, getFragment, onSite, post, remove } from "./api.js";
import { html, onClick } from "./dom.js";
import { money } from "./format.js";
import { drawNetwork } from "./network.js";
import { toast } from "./notices.js";
import { follow } from "./stream.js";

const LINES_KEPT = 200;

const article = document.querySelector("[data-survey]");
const part = (name) => document.querySelector(`[data-${name}]`);
const id = article.dataset.survey;
const path = `/api/surveys/${id}`;
const complain = (problem) => toast(problem.message);

const byText = new Intl.Collator().compare;
/** A photo with no date comes last, whichever way the dates run. */
const byDate = (sign) => (a, b) => !a.date - !b.date || sign * byText(a.date, b.date);
const ORDERS = {
  photos: (a, b) => b.photos - a.photos || b.score - a.score,
  name: () => 0,
  newest: byDate(-1),
  oldest: byDate(1),
  source: (a, b) => byText(a.source, b.source),
  score: (a, b) => b.score - a.score,
};
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function sift({ filter, order }) {
  const words = fold(filter.value).split(/\s+/);
  for (const list of part("companions").querySelectorAll("ul")) {
    const cards = [...list.children];
    for (const card of cards) {
      const { name, date, source } = card.dataset;
      card.hidden = !words.every((word) => fold(`${name} ${date} ${source}`).includes(word));
    }
    list.append(...cards.sort(({ dataset: a }, { dataset: b }) => ORDERS[order.value](a, b) || byText(a.name, b.name)));
    list.closest(".unconfirmed")?.toggleAttribute("hidden", cards.every(({ hidden }) => hidden));
  }
  const count = (selector) => part("companions").querySelectorAll(selector).length;
  part("shown").textContent = count("li[hidden]") ? `Showing ${count("li:not([hidden])")} of ${count("li")}.` : "";
}

async function showCompanions(fields) {
  const person = fields.person.value;
  const query = `?${new URLSearchParams({ person })}`;
  const companions = await getFragment(`/surveys/${id}/companions${query}`);
  if (person !== fields.person.value) return;
  part("companions").replaceWith(companions);
  history.replaceState(null, "", query);
  sift(fields);
}

function onEvent(name, data) {
  if (name === "narration") {
    const lines = part("log").firstElementChild;
    lines.prepend(html("li", {}, data.text));
    return lines.children[LINES_KEPT]?.remove();
  }
  part("stage").textContent = data.stage;
  for (const figure of article.querySelectorAll("[data-tally]")) figure.textContent = data.tally[figure.dataset.tally];
  part("cost").textContent = money(data.spent.usd);
  article.querySelector("progress").value = data.spent.usd;
}

async function goOn() {
  const { people, usd, grow, title, options } = await get(path);
  const names = people.map(({ id, name }) => (id.startsWith("name:") ? name : id));
  const next = await post("/api/surveys", { people: names, usd, grow, title, options });
  location.assign(onSite(`/surveys/${next.id}`));
}

onClick("[data-stop]", () => post(`${path}/cancel`).catch(complain));
onClick("[data-again]", (button) => {
  button.disabled = true;
  goOn()
    .catch(complain)
    .finally(() => (button.disabled = false));
});
onClick("[data-remove]", () => {
  if (!confirm("Delete this survey? Its shared link will stop working.")) return;
  remove(path).then(() => location.assign(onSite("/surveys")), complain);
});

part("notes").textContent = sessionStorage.getItem(`list-notes/${id}`) ?? "";
part("notes").hidden = !part("notes").textContent;

if (part("network")) {
  const lines = JSON.parse(part("network").dataset.network);
  const seen = lines.flatMap(({ ends, photoId }) => ends.map((end) => ({ ...end, photoId })));
  const people = [...Map.groupBy(seen, (end) => end.id).values()].map(([first]) => first);
  drawNetwork(part("network"), {
    people,
    edges: lines.map(({ ends: [from, to], doubt }) => ({ fromId: from.id, toId: to.id, doubt })),
    roots: JSON.parse(part("network").dataset.roots).filter((root) => people.some((person) => person.id === root)),
    faces: Object.fromEntries(people.map((person) => [person.id, faceAt(person.photoId, person)])),
    mayExplore: Boolean(part("may-explore")),
  });
}

const sifting = part("sifting");
if (sifting) {
  sifting.addEventListener("submit", (event) => event.preventDefault());
  sifting.addEventListener("input", ({ target }) =>
    target.name === "person" ? showCompanions(sifting.elements).catch(complain) : sift(sifting.elements),
  );
  sift(sifting.elements);
}

if (article.hasAttribute("data-running")) {
  const onConnection = (isUp) => (part("offline").hidden = isUp);
  follow("survey", path, { onEvent, onConnection }).then(() => location.reload(), complain);
}
