// Clear areas on top of a picture. They tell Python where the point goes, and Python draws it.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const STEP = 0.02; // of an area, for one key press
const LONG_STEP = 0.1; // with Shift
const PATIENCE = 1500; // ms

function render({ model, el }) {
  el.classList.add("labkit-pointer");
  const settings = model.get("settings");
  const areas = {};
  // Only one move is sent at a time. Newer ones are merged, so a fast drag builds no queue.
  let question = null;
  let unsent = null;
  let timer;

  function sendMove() {
    if (!unsent) return;
    question = Math.random(); // no other view of this widget will use the same
    send(model, { ...unsent, question });
    unsent = null;
    clearTimeout(timer);
    timer = setTimeout(() => {
      question = null; // in case it was lost
      sendMove();
    }, PATIENCE);
  }

  function move(area, to, [across, up] = [0, 0]) {
    if (to || unsent?.area !== area) unsent = { area, to, by: [0, 0] };
    unsent.by = [unsent.by[0] + across, unsent.by[1] + up];
    if (question === null) sendMove();
  }

  function hear(answer) {
    const [area, across, up] = answer.point;
    const [right, high] = [across, up].map((share) => Math.round(100 * share));
    areas[area].ariaValueNow = right;
    areas[area].ariaValueText = settings.where.replace("{across}", right).replace("{up}", high);
    if (answer.question !== question) return;
    clearTimeout(timer);
    question = null;
    sendMove();
  }

  for (const [name, shares] of Object.entries(settings.areas)) {
    const area = (areas[name] = el.appendChild(document.createElement("div")));
    const [left, top, width, height] = shares.map((share) => `${100 * share}%`);
    Object.assign(area.style, { left, top, width, height });
    area.tabIndex = 0;
    area.setAttribute("role", "slider"); // so that the arrow keys do not turn a demo's slides
    area.setAttribute("aria-label", `${settings.titles[name]}: ${settings.meaning}`);
    area.dataset.lmSuppressShortcuts = true; // or JupyterLab would go to another cell

    const follow = ({ clientX, clientY }) => {
      const box = area.getBoundingClientRect();
      const shares = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
      move(name, shares.map((share) => Math.max(0, Math.min(share, 1))));
    };
    area.onpointerdown = (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      area.setPointerCapture(event.pointerId);
      area.focus({ preventScroll: true });
      follow(event);
    };
    area.onpointermove = (event) => area.hasPointerCapture(event.pointerId) && follow(event);
    area.onmousedown = (event) => {
      // Or JupyterLab would take the focus, or start to drag the cell.
      event.preventDefault();
      event.stopPropagation();
    };
    area.onkeydown = (event) => {
      if (!(event.key in ARROWS) || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      move(name, null, ARROWS[event.key].map((way) => way * (event.shiftKey ? LONG_STEP : STEP)));
    };
  }

  listen(el, hear);
  return () => clearTimeout(timer);
}

export default { render };
