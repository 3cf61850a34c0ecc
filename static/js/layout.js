// Places any people and edges so that every name can be read. It touches no element.
//
// Each layout takes people with an `id`, edges with `from` and `to`, and the ids of the people to start from.
// It gives `{places, height}`, where `places` has each person's `{x, y, depth, parent}` by id, in pixels.

/** The room for a face with two lines of name under it, and how far below its top the face's centre is. */
const BOX = { width: 116, height: 88, top: 32 };
const ROOM_PER_PERSON = 2.7 * BOX.width * BOX.height;
const LEAST_HEIGHT = 320;
const STEPS = 300;
const ROW_PX = 46;
const INDENT_PX = 44;
const DEEPEST_INDENT = 3;
const CLEAR_PX = 28;
const BENDS_PX = [0, 20, -20, 40, -40, 60, -60];

/** Everyone, each straight after whoever they are first reached through. Whom no edge reaches starts a tree. */
function walk(people, edges, roots) {
  const near = new Map(people.map(({ id }) => [id, []]));
  for (const { from, to } of edges.filter(({ from, to }) => near.has(from) && near.has(to))) {
    near.get(from).push(to);
    near.get(to).push(from);
  }
  const nodes = new Map();
  const add = (id, parent) => nodes.set(id, { id, parent, depth: parent ? nodes.get(parent).depth + 1 : 0 });
  for (const starts of [roots, ...people.map(({ id }) => [id])]) {
    const queue = starts.filter((id) => !nodes.has(id));
    queue.forEach((id) => add(id, null));
    for (const id of queue) {
      for (const other of near.get(id)) {
        if (nodes.has(other)) continue;
        add(other, id);
        queue.push(other);
      }
    }
  }
  const children = Map.groupBy(nodes.values(), ({ parent }) => parent);
  const below = (id) => (children.get(id) ?? []).flatMap((node) => [node, ...below(node.id)]);
  return below(null);
}

const byId = (nodes) => new Map(nodes.map((node) => [node.id, node]));

/** A row for each person, for a narrow screen. Only the edges to parents fit it. */
export function asTree(people, edges, roots) {
  const nodes = walk(people, edges, roots).map((node, row) => ({
    ...node,
    x: 32 + INDENT_PX * Math.min(node.depth, DEEPEST_INDENT),
    y: ROW_PX * (row + 0.5),
  }));
  return { places: byId(nodes), height: ROW_PX * nodes.length };
}

/** Two people facing each other, with those whom they share between them and the others behind them. */
export function asPair(people, edges, roots, width) {
  const nodes = walk(people, edges, roots);
  const meets = (id, root) => edges.some(({ from, to }) => from === root && to === id);
  const across = ({ id }) => {
    if (roots.includes(id)) return id === roots[0] ? 0.28 : 0.72;
    const [left, right] = roots.map((root) => meets(id, root));
    return left && right ? 0.5 : left ? 0.09 : 0.91;
  };
  const columns = Map.groupBy(nodes, across);
  // The middle row is kept free for a line between the two.
  const between = columns.get(0.5) ?? [];
  if (meets(roots[1], roots[0])) between.splice(Math.ceil(between.length / 2), 0, {});
  if (meets(roots[1], roots[0]) && between.length % 2 === 0) between.push({});
  const height = Math.max(LEAST_HEIGHT, ...[...columns.values()].map(({ length }) => BOX.height * length + BOX.top));
  for (const [share, column] of columns) {
    column.forEach((node, row) => {
      node.x = share * width;
      node.y = height / 2 + BOX.height * (row - (column.length - 1) / 2) - BOX.top / 2;
    });
  }
  return { places: byId(nodes), height };
}

/** Edges pull and people push, from a start in rings. The same network always gives the same picture. */
export function asNetwork(people, edges, roots, width) {
  const nodes = walk(people, edges, roots);
  const places = byId(nodes);
  const height = Math.max(LEAST_HEIGHT, (nodes.length * ROOM_PER_PERSON) / width);
  const deepest = Math.max(1, ...nodes.map(({ depth }) => depth));
  const hasOneRoot = nodes.filter(({ depth }) => !depth).length === 1;
  nodes.forEach((node, index) => {
    const angle = (2 * Math.PI * index) / nodes.length;
    const radius = hasOneRoot ? node.depth / deepest : (node.depth + 1) / (deepest + 1);
    node.x = (width * (1 + radius * Math.cos(angle))) / 2;
    node.y = (height * (1 + radius * Math.sin(angle))) / 2;
  });
  const links = edges.map(({ from, to }) => [places.get(from), places.get(to)]).filter(([a, b]) => a && b);
  const spacing = Math.sqrt((width * height) / nodes.length);
  for (let step = 0; step < STEPS; step++) {
    const heat = 1 - step / STEPS;
    for (const [a, b] of links) keepApart(a, b, spacing, a.parent === b.id || b.parent === a.id ? heat / 12 : heat / 80);
    nodes.forEach((a, index) => {
      for (const b of nodes.slice(0, index)) {
        if (Math.hypot(a.x - b.x, a.y - b.y) < 1.15 * spacing) keepApart(a, b, 1.15 * spacing, 0.04 + heat / 8);
      }
    });
    for (const node of nodes) {
      node.x = Math.min(Math.max(node.x, BOX.width / 2), width - BOX.width / 2);
      node.y = Math.min(Math.max(node.y, BOX.top), height - BOX.height + BOX.top);
    }
  }
  return { places, height: withoutOverlaps(nodes) };
}

/** Move two people a share of the way to being so far apart. */
function keepApart(a, b, distance, share) {
  const [across, down] = [b.x - a.x || 0.1, b.y - a.y];
  const pull = share * (1 - distance / Math.hypot(across, down));
  a.x += pull * across;
  a.y += pull * down;
  b.x -= pull * across;
  b.y -= pull * down;
}

/** Move whoever is still in another's box down, and give the height that they then take. */
function withoutOverlaps(nodes) {
  const downwards = nodes.toSorted((a, b) => a.y - b.y);
  const spare = downwards[0].y - BOX.top - 8;
  downwards.forEach((node, index) => {
    const above = downwards.slice(0, index).filter(({ x }) => Math.abs(x - node.x) < BOX.width);
    node.y = Math.max(node.y - spare, ...above.map(({ y }) => y + BOX.height));
  });
  return Math.max(...nodes.map(({ y }) => y)) + BOX.height - BOX.top + 8;
}

/** How far to bend a line, since one that runs behind a third face would seem to join that person too. */
export function bendRound(start, end, places) {
  const [across, down] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(across, down);
  const others = [...places.values()].filter((place) => place !== start && place !== end);
  const offsets = others
    .map(({ x, y }) => [(x - start.x) / length, (y - start.y) / length])
    .map(([x, y]) => ({ along: (x * across + y * down) / length, aside: y * across - x * down }))
    .filter(({ along }) => along > 0 && along < 1);
  const isClear = (bend) => offsets.every(({ along, aside }) => Math.abs(4 * bend * along * (1 - along) - aside) > CLEAR_PX);
  return BENDS_PX.find(isClear) ?? 0;
}
