// The component: the panels, and the playback that they share.

const STEP_MS = 280;

function makePlayer(root) {
  const [play, earlier, later, time, clock, flight, transport] = [
    "play", "earlier", "later", "time", "clock", "flight", "transport",
  ].map((name) => root.querySelector(`.${name}`));
  let scene, views, timer;

  function go(moment) {
    const number = flight.selectedIndex;
    time.max = Math.max(...scene.panels.map((panel) => (panel.flights[number]?.frames.length ?? 1) - 1));
    time.value = moment;
    clock.textContent = `Step ${time.value} of ${time.max}`;
    for (const view of views) view.show(number, time.valueAsNumber);
    if (time.value === time.max) pause();
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function seek(moment) {
    pause();
    go(moment);
  }

  play.onclick = () => {
    if (timer) return pause();
    if (time.value === time.max) go(0);
    play.textContent = "Pause";
    timer = setInterval(() => (root.isConnected ? go(time.valueAsNumber + 1) : pause()), STEP_MS);
  };
  earlier.onclick = () => seek(time.valueAsNumber - 1);
  later.onclick = () => seek(time.valueAsNumber + 1);
  time.oninput = () => seek(time.valueAsNumber);
  flight.onchange = () => seek(0);

  return function load(newScene, newViews) {
    [scene, views] = [newScene, newViews];
    const flights = scene.panels[0].flights;
    const result = (flown) => (views.length === 1 ? `: ${ending(scene.world, flown)}` : "");
    const names = flights.map((flown, n) => (n ? `Simulated flight ${n}${result(flown)}` : "Flight with no slips"));
    flight.replaceChildren(...names.map((name) => html("option", {}, name)));
    transport.hidden = !flights.length;
    seek(0);
  };
}

// A frame arrives as a list, in the order of the fields of Frame in flights.py.
function readScene(text) {
  const scene = JSON.parse(text);
  for (const flight of scene.panels.flatMap((panel) => panel.flights)) {
    flight.frames = flight.frames.map(([cell, battery, health, fates, beliefs, chosen, happened], step) => (
      { cell, battery, health, fates, beliefs, chosen, happened, values: flight.values[step] ?? [] }
    ));
  }
  return scene;
}

function mount(root) {
  const panels = root.querySelector(".panels");
  const state = { scene: null, send: null };
  const editor = makeEditor(root, (edit) => state.send("edit", edit));
  const load = makePlayer(root);
  root.querySelector(".overlay").onchange = (event) => root.classList.toggle("plain", !event.target.checked);

  // Markers keep a legible size on the screen, however small the cells are drawn.
  const sizes = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const scale = target.getScreenCTM()?.a || 1;
      target.style.setProperty("--zoom", Math.max(Math.min(0.62 + 0.55 * scale, 1.25) / scale, 0.8));
    }
  });

  return function update(data, send) {
    state.send = send;
    if (data.scene !== state.scene) {
      state.scene = data.scene;
      const scene = readScene(data.scene);
      const hadFocus = panels.contains(root.getRootNode().activeElement);
      const views = scene.panels.map((panel) => drawPanel(scene, panel));
      load(scene, views);
      panels.replaceChildren(...views.map((view) => view.element));
      panels.classList.toggle("pair", views.length > 1);
      sizes.disconnect();
      for (const view of views) sizes.observe(view.sea);
      editor.attach(scene.world, views[0]);
      if (hadFocus) views[0].sea.focus({ preventScroll: true });
    }
    editor.update(data);
  };
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".sea-map");
  root.update ??= mount(root);
  root.update(data, setTriggerValue);
}
