// Draws people and edges at given positions. What was drawn before glides to its new place.

import { html, svg } from "./dom.js";
import { initials } from "./format.js";

export class Graph {
  #lines = svg("svg", { class: "graph-lines", "aria-hidden": "true" });
  #nodes = new Map();
  #edges = new Map();
  #buttons = new Map();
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
   * @param nodes `{id, name, x, y, kind, face?, href?, note?}`, with positions in pixels and `kind` as class names
   * @param edges `{from, to, kind, elbow?, bend?, open?, label?}`; one whose ends are not both among the nodes is left
   *   out. An `elbow` runs down and then across, and a `bend` is how many pixels its middle is to one side.
   *   A click calls `open`, and so does a button if there is a `label`.
   */
  draw(nodes, edges) {
    const places = new Map(nodes.map((node) => [node.id, node]));
    const drawable = edges.filter(({ from, to }) => places.has(from) && places.has(to));

    sync(this.#nodes, places, (node) => this.#element.appendChild(createNode(node)), updateNode);
    const lines = new Map(
      drawable.map((edge) => [
        edgeKey(edge.from, edge.to),
        { ...edge, start: places.get(edge.from), end: places.get(edge.to) },
      ]),
    );
    sync(this.#edges, lines, (edge) => this.#lines.appendChild(createEdge(edge)), updateEdge);
    sync(
      this.#buttons,
      new Map([...lines].filter(([, edge]) => edge.label)),
      (edge) => this.#element.appendChild(createButton(edge)),
      updateButton,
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

function createNode({ name, note, href }) {
  return html(
    href ? "a" : "span",
    { href, title: name },
    html("span", { class: "graph-face", "aria-hidden": "true" }, initials(name)),
    html("span", { class: "graph-name" }, name, note && html("small", {}, note)),
  );
}

function updateNode(element, { x, y, kind, face }) {
  element.className = `graph-node ${kind}`;
  element.style.translate = `${x}px ${y}px`;
  element.style.setProperty("--x", `${x}px`);
  if (face && !element.querySelector("img")) element.firstChild.append(html("img", { src: face, alt: "" }));
}

/** A thin line is hard to hit, so one that opens has a wide, unseen twin. */
function createEdge({ open }) {
  return svg("g", {}, svg("path"), open && svg("path", { class: "graph-hit", onclick: open }));
}

function updateEdge({ children: [line, hit] }, { start, end, kind, elbow, bend }) {
  const { x, y } = beside(start, end, 2 * (bend ?? 0));
  const way = `M${start.x} ${start.y}${elbow ? `L${start.x} ${end.y}L` : bend ? `Q${x} ${y} ` : "L"}${end.x} ${end.y}`;
  line.setAttribute("class", `graph-edge ${kind}`);
  // A line is drawn in as one long dash. The dashes of one in doubt are in pixels, however long it is.
  if (kind.includes("is-doubt")) line.removeAttribute("pathLength");
  else line.setAttribute("pathLength", 1);
  line.setAttribute("d", way);
  // Elbows share their upright part.
  hit?.setAttribute("d", elbow ? `M${start.x} ${end.y}L${end.x} ${end.y}` : way);
}

/** The point that is so many pixels to one side of a line's middle. */
function beside(start, end, pixels) {
  const [across, down] = [end.x - start.x, end.y - start.y];
  const share = pixels / (Math.hypot(across, down) || 1);
  return { x: start.x + across / 2 - share * down, y: start.y + down / 2 + share * across };
}

function createButton({ open, label }) {
  const attributes = { type: "button", class: "graph-dot", title: label, "aria-haspopup": "dialog" };
  return html("button", { ...attributes, "aria-label": label, onclick: open });
}

function updateButton(element, { start, end, elbow, bend }) {
  const { x, y } = elbow ? { x: start.x, y: end.y } : beside(start, end, bend ?? 0);
  element.style.translate = `${x}px ${y}px`;
}
