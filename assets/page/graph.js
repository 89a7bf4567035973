// A run's dependency graph: producers on the left, consumers on the right.

const BOX = { width: 170, height: 32, across: 250, down: 56 };

/**
 * A unit's column is the length of the longest path to it. An edge that closes a cycle is ignored.
 * @type {(handoffs: Handoff[]) => Map<string, {x: number, y: number}>}
 */
function layOut(handoffs) {
  /** @type {Map<string, number>} */
  const columns = new Map();
  /** @type {(unit: string) => number} */
  const columnOf = (unit) => {
    if (!columns.has(unit)) {
      columns.set(unit, -1);
      const producers = handoffs.filter((each) => each.consumer === unit);
      columns.set(unit, Math.max(-1, ...producers.map((each) => columnOf(each.producer))) + 1);
    }
    return columns.get(unit) ?? 0;
  };
  /** @type {number[]} */
  const heights = [];
  const units = new Set(handoffs.flatMap((each) => [each.producer, each.consumer]));
  for (const each of handoffs) columnOf(each.consumer);
  return new Map(
    [...units].map((unit) => {
      const column = columnOf(unit);
      const row = heights[column] ?? 0;
      heights[column] = row + 1;
      // Every other column is lowered, so that an edge which skips one passes between its boxes.
      return [unit, { x: 2 + column * BOX.across, y: 2 + (row + (column % 2) / 2) * BOX.down }];
    }),
  );
}

/** @type {(handoffs: Handoff[]) => HTMLElement} */
function dependencyGraph(handoffs) {
  const places = layOut(handoffs);
  /** @type {Map<string, Handoff[]>} */
  const pairs = new Map();
  for (const each of handoffs) {
    const key = JSON.stringify([each.producer, each.consumer]);
    pairs.set(key, [...(pairs.get(key) ?? []), each]);
  }
  const edges = [...pairs.values()].map((between) => {
    const from = places.get(between[0].producer) ?? { x: 0, y: 0 };
    const to = places.get(between[0].consumer) ?? { x: 0, y: 0 };
    const way = to.x > from.x ? 1 : -1;
    const middle = BOX.height / 2 - 5 * (1 - way);
    const [x1, y1] = [from.x + (way > 0 ? BOX.width : 0), from.y + middle];
    const [x2, y2] = [to.x + (way > 0 ? 0 : BOX.width) - 8 * way, to.y + middle];
    return svg(
      "g",
      { class: between.every(isClosed) ? "good" : "bad" },
      svg(
        "title",
        {},
        between.map((each) => `${each.id}: ${isClosed(each) ? "closed" : "open"}`).join("\n"),
      ),
      svg("path", { d: `M${x1},${y1} C${x1 + 40 * way},${y1} ${x2 - 40 * way},${y2} ${x2},${y2}` }),
      svg("polygon", { points: `${x2},${y2 - 4} ${x2 + 8 * way},${y2} ${x2},${y2 + 4}` }),
    );
  });
  const boxes = [...places].map(([unit, { x, y }]) =>
    svg(
      "g",
      {},
      svg("title", {}, unit),
      svg("rect", { x, y, width: BOX.width, height: BOX.height, rx: 5 }),
      svg(
        "text",
        { x: x + BOX.width / 2, y: y + BOX.height / 2 },
        unit.length > 22 ? `${unit.slice(0, 21)}…` : unit,
      ),
    ),
  );
  const width = Math.max(...[...places.values()].map(({ x }) => x)) + BOX.width + 2;
  const height = Math.max(...[...places.values()].map(({ y }) => y)) + BOX.height + 2;
  const picture = {
    class: "graph",
    width,
    height,
    role: "img",
    "aria-label": "The dependency graph",
  };
  return html("div", { class: "wide" }, svg("svg", picture, edges, boxes));
}
