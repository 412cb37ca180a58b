// The editing tools, by pointer or by keyboard. An edit is sent to the server, which applies it.

const BY_BOX = ["wind", "storm", "calm"];
const KEYS = { ArrowUp: [0, 1], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowLeft: [-1, 0] };

function makeEditor(root, send) {
  const [bar, hint] = [root.querySelector(".tools"), root.querySelector(".hint")];
  const undo = html("button", { type: "button" }, "Undo");
  undo.onclick = () => send({ tool: "undo" });
  let tool = null;
  let world, view, start, end;

  function say(text, refused = false) {
    hint.textContent = text;
    hint.classList.toggle("refused", refused);
  }

  function choose(next) {
    tool = next;
    for (const button of bar.querySelectorAll("[data-tool]")) button.ariaPressed = button.dataset.tool === tool;
    root.classList.toggle("editing", tool !== null);
    view.sea.setAttribute("role", tool ? "application" : "img");
    if (tool) view.sea.setAttribute("tabindex", 0);
    else view.sea.removeAttribute("tabindex");
    const how = BY_BOX.includes(tool) ?
      "Drag a box, or use Shift and the arrow keys, then Enter." : "Click a cell, or use the arrow keys, then Enter.";
    say(tool ? how : "");
    point(end);
  }

  function point(cell, extend = false) {
    end = cell.map((value, axis) => Math.min(Math.max(value, 0), world.grid[axis] - 1));
    if (!extend || !BY_BOX.includes(tool)) start = end;
    const [[x0, y0], [x1, y1]] = [centre(world, start), centre(world, end)];
    const corner = { x: Math.min(x0, x1) - CELL / 2, y: Math.min(y0, y1) - CELL / 2 };
    fill(view.cursor, { ...corner, width: Math.abs(x1 - x0) + CELL, height: Math.abs(y1 - y0) + CELL }, []);
  }

  function cellUnder(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(view.sea.getScreenCTM().inverse());
    return [Math.floor(x / CELL), world.grid[1] - 1 - Math.floor(y / CELL)];
  }

  function onKey(event) {
    if (!tool) return;
    if (event.key in KEYS) {
      point(end.map((value, axis) => value + KEYS[event.key][axis]), event.shiftKey);
      say(`${start === end ? "" : `From (${start.join(", ")}) to `}(${end.join(", ")}). Press Enter to apply.`);
    } else if (event.key === "Enter" || event.key === " ") send({ tool, start, end });
    else if (event.key === "Escape") {
      bar.querySelector('[aria-pressed="true"]').focus();
      choose(null);
    } else return;
    event.preventDefault();
  }

  function listen(sea) {
    let pressed = false;
    sea.onkeydown = onKey;
    sea.onpointerdown = (event) => {
      pressed = tool !== null && event.button === 0;
      if (!pressed) return;
      sea.setPointerCapture(event.pointerId);
      point(cellUnder(event));
    };
    sea.onpointermove = (event) => tool && point(cellUnder(event), pressed);
    sea.onpointerup = () => {
      if (pressed) send({ tool, start, end });
      pressed = false;
    };
  }

  function drawTools() {
    const [a, b] = world.sailors.map((sailor) => sailor.name);
    const known = (name) => [name, `Put ${name} in one known cell`];
    const maybe = (name) => [`Maybe ${name}`, `Add or remove a cell where ${name} might be`];
    const tools = {
      base: ["Base", "Move the base"],
      sailor0: known(a.length > 2 ? a : `Sailor ${a}`),
      sailor1: known(b.length > 2 ? b : `Sailor ${b}`),
      maybe0: maybe(a),
      maybe1: maybe(b),
      wind: ["Wind", "Paint wind"],
      storm: ["Storm", "Paint a storm"],
      calm: ["Calm", "Clear the weather"],
    };
    const buttons = Object.entries(tools).map(([name, [label, title]]) => {
      const button = html("button", { type: "button", "data-tool": name, title }, label);
      button.onclick = () => {
        choose(tool === name ? null : name);
        if (tool) view.sea.focus({ preventScroll: true });
      };
      return button;
    });
    bar.replaceChildren(html("b", {}, "Place"), ...buttons, undo);
  }

  return {
    attach(newWorld, newView) {
      const renamed = `${world?.sailors.map((s) => s.name)}` !== `${newWorld.sailors.map((s) => s.name)}`;
      [world, view] = [newWorld, newView];
      end ??= world.base;
      if (renamed) drawTools();
      listen(view.sea);
      choose(tool);
    },
    update({ editable, undoable, refusal }) {
      bar.hidden = !editable;
      undo.disabled = !undoable;
      if (!editable) choose(null);
      if (refusal) say(refusal, true);
    },
  };
}
