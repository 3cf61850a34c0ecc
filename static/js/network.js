// Draws a stored network, on a phone as a tree. A face leads to that person's own, and an edge opens its photos.

import { onSite } from "./api.js";
import { openEdge } from "./edges.js";
import { Graph } from "./graph.js";
import { asNetwork, asPair, asTree, bendRound } from "./layout.js";

const NETWORK_FROM_PX = 640;
/** With this many edges, only each person's first stands out. */
const CROWDED = 70;

export const addressOf = (person) => onSite(`/explore?person=${encodeURIComponent(person.id)}`);

/**
 * @param element has the classes `graph` and `is-network`
 * @param network `people` and `edges` as the API gives them, the `roots` to draw it around, by id, and `faces`:
 *   by person id, the address of their face. Without `mayExplore`, a face leads nowhere.
 */
export function drawNetwork(element, { people, edges, roots, faces, mayExplore = true }) {
  const names = new Map(people.map(({ id, name }) => [id, name]));
  const links = edges.map(({ fromId, toId, doubt }) => ({ from: fromId, to: toId, doubt }));
  let drawnAt;

  /** A tree has one line to each person, so their sure edges with the other roots are told in words. */
  function otherRoots({ id, parent }) {
    const ends = links.filter(({ from, to, doubt }) => !doubt && (from === id || to === id));
    const others = ends.map(({ from, to }) => (from === id ? to : from)).filter((end) => end !== parent && roots.includes(end));
    const more = others.length > 1 ? ` and ${others.length - 1} more` : "";
    return others.length > 0 && `${parent ? "Also with" : "With"} ${names.get(others[0])}${more}`;
  }

  function draw() {
    const { width } = graph.size;
    if (width === drawnAt) return;
    drawnAt = width;
    const isTree = width < NETWORK_FROM_PX;
    const { places, height } = (isTree ? asTree : roots.length === 2 ? asPair : asNetwork)(people, links, roots, width);
    element.classList.toggle("is-tree", isTree);
    element.style.setProperty("--width", `${width}px`);
    element.style.setProperty("--height", `${height}px`);
    const nodes = [...places.values()].map((place) => ({
      ...place,
      name: names.get(place.id),
      note: roots.length > 1 && otherRoots(place),
      kind: roots.includes(place.id) ? "in-chain" : place.depth === 1 ? "side-a" : "",
      face: faces[place.id],
      href: mayExplore ? addressOf(place) : null,
    }));
    const lines = links.map(({ doubt, ...link }) => {
      const [from, to] = places.get(link.from).parent === link.to ? [link.to, link.from] : [link.from, link.to];
      // Each person has one edge that the keyboard reaches: the one that leads to them.
      const label = `The photo of ${names.get(from)} with ${names.get(to)}${doubt ? ", which is in doubt" : ""}`;
      const leads = places.get(to).parent === from;
      const rootEnds = [from, to].filter((id) => roots.includes(id)).length;
      const sure = [leads ? "" : "is-faint", leads || links.length < CROWDED ? "side-a" : "is-faint", "is-direct"];
      const kind = doubt ? "is-doubt" : sure[rootEnds];
      const bend = !isTree && bendRound(places.get(from), places.get(to), places);
      return { from, to, kind, elbow: isTree, bend, label: leads && label, open: () => openEdge(from, to) };
    });
    graph.draw(nodes, isTree ? lines.filter(({ label }) => label) : lines);
  }

  // In the next frame, since drawing sets the very height that is being observed.
  const graph = new Graph(element, () => requestAnimationFrame(draw));
}
