// The stored graph around one person: two rings, or on a phone a tree. An edge opens the photo that proves it.

import { faceUrl, getFragment, onSite, put, remove } from "./api.js";
import { onClick } from "./dom.js";
import { Graph, edgeKey } from "./graph.js";
import { NameField } from "./name-field.js";
import { announce, toast } from "./notices.js";
import "./pictures.js";
import "./proof.js";

const MARGIN_PX = 40;
const RINGS_FROM_PX = 560;
const INNER_RING = 0.56;
const ROOM_FOR_A_NAME_PX = 110;
/** A crowded ring shows a name when its face is pointed at, which a finger cannot do. */
const NAMED_IN_RINGS = 8;
const ROW_PX = 46;
const INDENT_PX = 44;

const addressOf = (person) => onSite(`/explore?person=${encodeURIComponent(person.id)}`);

/** The centre's neighbours, each with the people who are reached through them and nobody before them. */
function branchesOf({ centre, people, edges }) {
  const unplaced = new Map(people.map((person) => [person.id, person]));
  const take = (from) =>
    edges.flatMap(({ fromId, toId }) => {
      const person = fromId === from.id && unplaced.get(toId);
      return person && unplaced.delete(toId) ? [person] : [];
    });
  return take(centre).map((person) => ({ person, beyond: take(person) }));
}

/** Each person's ring, and their turn around it from 0 to 1. The outer ring is turned to face its branches. */
function placesOf(branches) {
  const spread = (index, ring) => (index + 0.5) / ring.length;
  const inner = branches.map(({ person }, index) => ({ person, ring: 1, turn: spread(index, branches) }));
  const outer = branches.flatMap(({ beyond }, index) =>
    beyond.map((person) => ({ person, from: inner[index] })),
  );
  const twist =
    outer.reduce((sum, { from }, index) => sum + from.turn - spread(index, outer), 0) / outer.length;
  return [
    ...inner,
    ...outer.map(({ person }, index) => ({ person, ring: 2, turn: spread(index, outer) + twist })),
  ];
}

/** Each person's position in the rings. */
function inRings(centre, branches, { width, height }) {
  const places = placesOf(branches);
  const counts = [1, 2].map((ring) => places.filter((place) => place.ring === ring).length);
  const [x, y] = [width / 2, height / 2 - 4];
  const around = places.map(({ person, ring, turn }) => {
    const share = ring === 1 && counts[1] ? INNER_RING : 1;
    const [across, down] = [share * (x - 2 * MARGIN_PX), share * (y - MARGIN_PX)];
    const crowded = (Math.PI * (across + down)) / counts[ring - 1] < ROOM_FOR_A_NAME_PX;
    const angle = 2 * Math.PI * (turn + 0.3);
    const kind = `${ring === 1 ? "side-a" : ""} ${crowded ? "is-quiet" : ""}`;
    return { person, x: x + across * Math.cos(angle), y: y + down * Math.sin(angle), kind };
  });
  return [{ person: centre, x, y, kind: "in-chain" }, ...around];
}

/** Each person's position in the tree: a row of their own, under whoever they are reached through. */
function inRows(centre, branches) {
  const rows = branches.flatMap(({ person, beyond }) => [
    { person, depth: 1, kind: "side-a" },
    ...beyond.map((person) => ({ person, depth: 2, kind: "" })),
  ]);
  return [{ person: centre, depth: 0, kind: "in-chain" }, ...rows].map((row, index) => ({
    ...row,
    x: 32 + INDENT_PX * row.depth,
    y: ROW_PX * (index + 0.5),
  }));
}

function mountExplorer(element) {
  const view = JSON.parse(element.dataset.graph);
  const faces = JSON.parse(element.dataset.faces);
  const branches = branchesOf(view);
  const labels = new Map(
    branches
      .flatMap(({ person, beyond }) => [[view.centre, person], ...beyond.map((other) => [person, other])])
      .map(([from, to]) => [edgeKey(from.id, to.id), `The photo of ${from.name} with ${to.name}`]),
  );
  const edges = view.edges.map(({ fromId, toId, doubt }) => ({
    from: fromId,
    to: toId,
    kind: doubt ? "is-doubt" : fromId === view.centre.id ? "side-a" : "is-faint",
    label: labels.get(edgeKey(fromId, toId)),
    open: () => openEdge(fromId, toId),
  }));
  const node = ({ person, ...place }) => ({
    ...person,
    ...place,
    face: faces[person.id] && faceUrl(faces[person.id], person.id),
    href: addressOf(person),
  });

  const graph = new Graph(element, () =>
    // In the next frame, since the tree sets the very height that is being observed.
    requestAnimationFrame(() => {
      const mayHideNames = view.people.length > NAMED_IN_RINGS && matchMedia("(hover: none)").matches;
      const tree = graph.size.width < RINGS_FROM_PX || mayHideNames;
      element.classList.toggle("is-tree", tree);
      if (!tree) return graph.draw(inRings(view.centre, branches, graph.size).map(node), edges);
      const rows = inRows(view.centre, branches);
      element.style.setProperty("--width", `${graph.size.width}px`);
      element.style.setProperty("--height", `${ROW_PX * rows.length}px`);
      const joining = edges.filter((edge) => edge.label).map((edge) => ({ ...edge, elbow: true }));
      return graph.draw(rows.map(node), joining);
    }),
  );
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

// It can be undone until the dialog is closed. Then the graph is drawn again without it.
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

new NameField(document.getElementById("name"), (person) => location.assign(addressOf(person)));
document.querySelectorAll(".is-explorer").forEach(mountExplorer);
