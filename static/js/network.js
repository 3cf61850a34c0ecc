// Draws a stored network, on a phone as a tree. A face leads to that person's own, and an edge opens its photos.

import { faceUrl, getFragment, onSite, put, remove } from "./api.js";
import { onClick } from "./dom.js";
import { Graph } from "./graph.js";
import { asNetwork, asTree } from "./layout.js";
import { announce, toast } from "./notices.js";
import "./pictures.js";
import "./proof.js";

const NETWORK_FROM_PX = 640;

export const addressOf = (person) => onSite(`/explore?person=${encodeURIComponent(person.id)}`);

/**
 * @param element has the classes `graph` and `is-network`
 * @param network `people` and `edges` as the API gives them, the `roots` to draw it around, by id, and `faces`:
 *   by person id, the photo that their face is cut from
 */
export function drawNetwork(element, { people, edges, roots, faces }) {
  const names = new Map(people.map(({ id, name }) => [id, name]));
  const links = edges.map(({ fromId, toId, doubt }) => ({ from: fromId, to: toId, doubt }));
  let drawnAt;

  function draw() {
    const { width } = graph.size;
    if (width === drawnAt) return;
    drawnAt = width;
    const isTree = width < NETWORK_FROM_PX;
    const { places, height } = (isTree ? asTree : asNetwork)(people, links, roots, width);
    element.classList.toggle("is-tree", isTree);
    element.style.setProperty("--width", `${width}px`);
    element.style.setProperty("--height", `${height}px`);
    const nodes = [...places.values()].map((place) => ({
      ...place,
      name: names.get(place.id),
      kind: roots.includes(place.id) ? "in-chain" : place.depth === 1 ? "side-a" : "",
      face: faces[place.id] && faceUrl(faces[place.id], place.id),
      href: addressOf(place),
    }));
    const lines = links.map(({ doubt, ...link }) => {
      const [from, to] = places.get(link.from).parent === link.to ? [link.to, link.from] : [link.from, link.to];
      // Each person has one edge that the keyboard reaches: the one that leads to them.
      const label = `The photo of ${names.get(from)} with ${names.get(to)}${doubt ? ", which is in doubt" : ""}`;
      const leads = places.get(to).parent === from;
      const kind = doubt ? "is-doubt" : leads ? (places.get(from).depth ? "" : "side-a") : "is-faint";
      return { from, to, kind, elbow: isTree, label: leads && label, open: () => openEdge(from, to) };
    });
    graph.draw(nodes, isTree ? lines.filter(({ label }) => label) : lines);
  }

  // In the next frame, since drawing sets the very height that is being observed.
  const graph = new Graph(element, () => requestAnimationFrame(draw));
}

let opening = false;

async function openEdge(a, b) {
  if (opening) return;
  opening = true;
  try {
    const dialog = await getFragment(`/explore/edge?${new URLSearchParams({ a, b })}`);
    dialog.addEventListener("close", () => {
      if (dialog.querySelector(".is-withdrawn")) location.reload();
      dialog.remove();
    });
    document.querySelector("main").appendChild(dialog).showModal();
  } catch (problem) {
    toast(problem.message);
  } finally {
    opening = false;
  }
}

onClick("[data-edge]", ({ dataset }) => openEdge(...JSON.parse(dataset.edge)));

// The network is drawn again without the photo once its dialog is closed.
onClick("[data-reject]", async (button) => {
  const photo = button.closest(".exhibit").querySelector(".photo");
  const address = `/api/photos/${button.dataset.reject}/rejection`;
  const label = button.querySelector("span");
  try {
    const undoing = photo.classList.contains("is-withdrawn");
    const { rejected } = await (undoing ? (await remove(address)).json() : put(address));
    photo.classList.toggle("is-withdrawn", rejected);
    label.textContent = rejected ? "Put the photo back" : "This photo is wrong";
    announce(rejected ? "That photo is out of the evidence." : "The photo is back in the evidence.");
  } catch (problem) {
    // A toast would be hidden behind the dialog.
    label.textContent = `${problem.message} Try again.`;
  }
});

onClick("[data-restore]", ({ dataset }) =>
  remove(`/api/photos/${dataset.restore}/rejection`).then(
    () => location.reload(),
    (problem) => toast(problem.message),
  ),
);
