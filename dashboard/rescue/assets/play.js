// Shows one moment of a recorded flight.

const LAND = 4;
const LONGEST_TAG = 10;
const ARROWS = ["↑", "→", "↓", "←", "⌂"];

function drawGauge(name, colour) {
  const [reading, level] = [html("span"), html("i")];
  level.style.background = colour;
  const element = html("div", {}, html("div", { class: "row" }, html("span", { title: name }, name), reading), html("div", { class: "bar" }, level));
  const set = (value, full, words) => {
    reading.textContent = words ?? `${value} of ${full}`;
    level.style.width = `${(100 * value) / full}%`;
  };
  return { element, set };
}

function ending(world, flight) {
  const found = world.sailors.filter((_, s) => flight.frames.at(-1).fates[s] === "found").map((s) => s.name);
  if (!flight.lost && flight.frames.length === 2) return "the UAV never took off";
  return `${found.join(" and ") || "nobody"} found, UAV ${flight.lost ? "lost" : "home"}`;
}

function narrate({ world, actions }, flight, { chosen, happened }) {
  if (chosen === null) return `Over: ${ending(world, flight)}.`;
  if (chosen === LAND) return flight.frames.length === 2 ? "The UAV stays at base." : "The UAV lands.";
  return `The UAV flies ${actions[chosen]}${happened === chosen ? "" : `, but slips ${actions[happened]}`}.`;
}

function showBuoy(buoy, sailor, chance, fate) {
  const unsure = fate === "waiting" && chance < 1;
  buoy.setAttribute("class", `buoy ${fate}${unsure ? " maybe" : ""}`);
  const letters = [...sailor.name];
  const name = letters.length > LONGEST_TAG ? `${letters.slice(0, LONGEST_TAG - 1).join("")}…` : letters.length > 1 ? sailor.name : "";
  buoy.querySelector(".tag").textContent = fate === "empty" ? "" : unsure ? `${Math.round(100 * chance)}%` : name;
}

// The map shows what the UAV believes, until the sailor is found or dies or the flight is over.
function showSailor(buoys, sailor, beliefs, place, fate, revealed) {
  buoys.forEach((buoy, n) => {
    if (revealed || fate !== "waiting") showBuoy(buoy, sailor, 1, n === place ? fate : "empty");
    else showBuoy(buoy, sailor, beliefs[n], beliefs[n] > 0 ? fate : "empty");
  });
}

function drawPanel(scene, panel) {
  const { world, actions } = scene;
  const { sea, buoys, uav, plane, trail, cursor } = drawSea(world, panel);
  const battery = drawGauge("Battery", "#1F83C3");
  const healths = world.sailors.map((sailor) => drawGauge(`Health of ${sailor.name}`, sailor.colour));
  const doing = html("div", { class: "doing" });
  const rows = actions.map((action, n) => html("div", { class: "row" }, html("span", {}, `${ARROWS[n]} ${action}`), html("span")));
  const meaning =
    "The expected future reward if the UAV takes this action and then follows its policy. In a tie, it takes the " +
    "shorter flight. A policy made for other worths, or under rulings, may not take the highest reward.";
  const options = html("div", { class: "options", title: meaning }, html("small", {}, "Expected future reward"), ...rows);
  const gauges = html("div", { class: "gauges" }, ...[battery, ...healths].map((gauge) => gauge.element));
  const readout = html("div", { class: "readout" }, doing, gauges, options);
  const heading = [panel.title && html("h4", {}, panel.title), scene.note && html("p", { class: "note" }, scene.note)];
  const element = html("section", { class: "panel" }, ...heading.filter(Boolean), sea, readout);

  function show(flightNumber, time) {
    const flight = panel.flights[flightNumber];
    if (!flight) {
      readout.hidden = true;
      uav.remove();
      world.sailors.forEach((sailor, s) => showSailor(buoys[s], sailor, sailor.priors, 0, "waiting", false));
      return;
    }
    const flown = flight.frames.slice(0, time + 1);
    const frame = flown.at(-1);
    const over = frame.chosen === null;
    const heading = flown.findLast((f) => f.chosen !== null && f.chosen !== LAND)?.chosen ?? 0;
    const [x, y] = centre(world, frame.cell);
    uav.style.transform = `translate(${x}px, ${y}px)`;
    plane.setAttribute("transform", `rotate(${90 * heading})`);
    uav.classList.toggle("lost", over && flight.lost);
    uav.classList.toggle("parked", `${frame.cell}` === `${world.base}`);
    for (const line of trail) line.setAttribute("d", `M${points(world, flown.map((f) => f.cell))}`);
    battery.set(frame.battery, world.battery);
    world.sailors.forEach((sailor, s) => {
      const fate = frame.fates[s];
      showSailor(buoys[s], sailor, frame.beliefs[s], flight.places[s], fate, over);
      healths[s].set(frame.health[s], sailor.health, { found: "found", dead: "died", waiting: over ? "not found" : null }[fate]);
    });
    doing.textContent = narrate(scene, flight, frame);
    rows.forEach((row, n) => {
      const value = frame.values[n] ?? null;
      row.lastChild.textContent = value === null ? "–" : value.toFixed(4).replace("-", "−");
      row.classList.toggle("chosen", n === frame.chosen);
      row.classList.toggle("barred", value === null);
    });
  }
  return { element, sea, cursor, show };
}
