// Draws people and edges at given positions. What was drawn before glides to its new place.

import { html, svg } from "./dom.js";
import { initials } from "./format.js";

export class Graph {
  #lines = svg("svg", { class: "graph-lines", "aria-hidden": "true" });
  #nodes = new Map();
  #edges = new Map();
  #element;

  /** `redraw` is called whenever the element changes size. */
  constructor(element, redraw) {
    this.#element = element;
    element.append(this.#lines);
    new ResizeObserver(redraw).observe(element);
  }

  get size() {
    return { width: this.#element.clientWidth, height: this.#element.clientHeight };
  }

  /**
   * @param nodes `{id, name, x, y, kind, face?, href?}`, with positions in pixels and `kind` as class names
   * @param edges `{from, to, kind}`; one whose ends are not both among the nodes is left out
   */
  draw(nodes, edges) {
    const places = new Map(nodes.map((node) => [node.id, node]));
    const drawable = edges.filter(({ from, to }) => places.has(from) && places.has(to));

    sync(this.#nodes, places, (node) => this.#element.appendChild(createNode(node)), updateNode);
    sync(
      this.#edges,
      new Map(drawable.map((edge) => [edgeKey(edge.from, edge.to), edge])),
      () => this.#lines.appendChild(svg("path", { pathLength: 1 })),
      (path, { from, to, kind }) => {
        const [start, end] = [places.get(from), places.get(to)];
        path.setAttribute("class", `graph-edge ${kind}`);
        path.setAttribute("d", `M${start.x} ${start.y}L${end.x} ${end.y}`);
      },
    );
  }
}

export const edgeKey = (one, other) => [one, other].sort().join("~");

function sync(elements, items, create, update) {
  for (const [key, element] of elements) {
    if (items.has(key)) continue;
    element.remove();
    elements.delete(key);
  }
  for (const [key, item] of items) {
    if (!elements.has(key)) elements.set(key, create(item));
    update(elements.get(key), item);
  }
}

function createNode({ name, href }) {
  return html(
    href ? "a" : "span",
    { href, title: name },
    html("span", { class: "graph-face", "aria-hidden": "true" }, initials(name)),
    html("span", { class: "graph-name" }, name),
  );
}

function updateNode(element, { x, y, kind, face }) {
  element.className = `graph-node ${kind}`;
  element.style.translate = `${x}px ${y}px`;
  if (face && !element.querySelector("img")) element.firstChild.append(html("img", { src: face, alt: "" }));
}
