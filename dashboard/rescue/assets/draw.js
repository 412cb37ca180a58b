// Draws a world. Users' text enters the page only as text nodes.

const CELL = 40;
const [WIND, STORM] = [1, 2];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// North is up, so y counts from the bottom row.
const centre = (world, [x, y]) => [(x + 0.5) * CELL, (world.grid[1] - y - 0.5) * CELL];
const points = (world, cells) => cells.map((cell) => centre(world, cell)).join(" ");
const everyCell = (columns) => columns.flatMap((column, x) => column.map((value, y) => [[x, y], value]));
const marker = (world, cell, kind, ...parts) =>
  svg("g", { class: kind, transform: `translate(${centre(world, cell)})` }, svg("g", { class: "icon" }, ...parts));

function drawWeather(world, kind, name, pattern) {
  const d = everyCell(world.weather)
    .filter(([, weather]) => weather === kind)
    .map(([cell]) => `M${centre(world, cell)}m${-CELL / 2} ${-CELL / 2}h${CELL}v${CELL}h${-CELL}z`)
    .join("");
  return [svg("path", { d, class: name }), svg("path", { d, fill: `url(#${pattern})` })];
}

// A name near the edge is aligned so that it stays on the map.
const sideOf = (world, [x]) => (x < 0.08 * world.grid[0] ? "west" : x + 1 > 0.92 * world.grid[0] ? "east" : "");

function drawBuoy(world, sailor, cell) {
  const badge = (kind, d) =>
    svg("g", { class: `badge ${kind}`, transform: "translate(13 -12)" }, svg("circle", { r: 8 }), svg("path", { d }));
  const buoy = marker(
    world,
    cell,
    "buoy",
    svg("circle", { class: "ring", r: 12 }),
    svg("circle", { class: "bands", r: 12 }),
    svg("text", {}, [...sailor.name][0]),
    svg("text", { class: `tag ${sideOf(world, cell)}`, y: cell[1] === 0 ? -24 : 24 }),
    badge("found", "M-4 0l3 3 5-6"),
    badge("dead", "M-3-3l6 6M3-3l-6 6"),
  );
  buoy.style.setProperty("--colour", sailor.colour);
  return buoy;
}

function describeWorld(world) {
  const sailors = world.sailors.map((s) => `${s.name} at ${s.cells.map((cell) => `(${cell})`).join(" or ")}`);
  return `A sea of ${world.grid.join(" by ")} cells. The base is at (${world.base}); ${sailors.join("; ")}.`;
}

function drawSea(world, panel) {
  const [width, height] = world.grid.map((cells) => cells * CELL);
  const sheet = (fill) => svg("rect", { width, height, fill });
  const cased = (kind, d) => [`${kind} casing`, kind].map((name) => svg("path", { class: name, d }));
  const visits = everyCell(panel.visits)
    .filter(([, share]) => share > 0)
    .map(([cell, share]) => {
      const [cx, cy] = centre(world, cell);
      return svg("circle", { cx, cy, r: 2 + 14 * Math.sqrt(Math.min(share, 1)) });
    });
  const buoys = world.sailors.map((sailor) => sailor.cells.map((cell) => drawBuoy(world, sailor, cell)));
  const pad = svg("rect", { x: -15, y: -15, width: 30, height: 30, rx: 7 });
  const padTag = svg("text", { class: "tag", y: world.base[1] === 0 ? -25 : 25 }, "base");
  const plane = svg("path", { d: "M0-15c2 0 3 3 3 7v3l14 4v4L3 3v6l5 3v3l-8-1-8 1v-3l5-3V3h-14v-4l14-4v-3c0-4 1-7 3-7z" });
  const uav = svg("g", { class: "uav" }, svg("g", { class: "icon" }, plane));
  const trail = cased("trail", "");
  const cursor = svg("rect", { class: "cursor", rx: 4 });
  const sea = svg(
    "svg",
    { class: "sea", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": describeWorld(world) },
    svg(
      "g",
      { "clip-path": "inset(0 round 12px)" },
      sheet("url(#water)"),
      sheet("url(#waves)"),
      ...drawWeather(world, WIND, "wind", "gusts"),
      ...drawWeather(world, STORM, "storm", "rain"),
      sheet("url(#cells)"),
    ),
    svg("g", { class: "visits" }, ...visits),
    ...cased("route", panel.routes.map((route) => `M${points(world, route)}`).join("")),
    ...trail,
    marker(world, world.base, "base", pad, svg("text", { class: "letter" }, "H"), padTag),
    ...buoys.flat(),
    uav,
    cursor,
  );
  return { sea, buoys, uav, plane, trail, cursor };
}
