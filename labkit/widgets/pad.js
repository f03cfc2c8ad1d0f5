// The sheet of the drawing pad. It sends Python the bytes of a picture file, drawn or chosen.

const SIDE = 280; // of the sheet on screen
const SENT = 168; // side of the picture that is sent: six times MNIST's, and quick to read
const SHARPNESS = 2;
const PEN = 7;
const PIECE = 2 ** 20; // bytes in one message: Jupyter drops a connection that sends over 10 MB
const LARGEST_FILE = 200e6; // as pad.py says

function render({ model, el }) {
  el.classList.add("labkit-pad");
  el.innerHTML = `
    <canvas width="${SIDE * SHARPNESS}" height="${SIDE * SHARPNESS}" role="img"></canvas>
    <div>
      <button class="jupyter-button" name="clear"></button>
      <button class="jupyter-button" name="open"></button>
      <input type="file" accept="image/*,.heic,.heif" hidden>
    </div>
    <p aria-live="polite"></p>`;
  const [sheet, chooser, note] = ["canvas", "input", "p"].map((tag) => el.querySelector(tag));
  const texts = model.get("settings");
  sheet.setAttribute("aria-label", texts.sheet);
  for (const button of el.querySelectorAll("button")) button.textContent = texts[button.name];
  const ink = sheet.getContext("2d", { willReadFrequently: true });
  Object.assign(ink, { lineWidth: PEN * SHARPNESS, lineCap: "round", strokeStyle: "#111" });
  let pointer = null; // the one that is drawing, so that a hand on the screen leaves no mark
  const view = Math.random(); // the same pad may be open in another tab
  let question = 0; // counts the pictures sent; only the answer to the last one matters
  let last;

  function wipe() {
    ink.fillStyle = "white";
    ink.fillRect(0, 0, sheet.width, sheet.height);
  }

  function sendFile(bytes, drawn) {
    question += 1;
    let start = 0;
    do {
      const piece = bytes.slice(start, start + PIECE);
      send(model, { start, size: bytes.length, drawn, view, question }, [piece.buffer]);
      start += PIECE;
    } while (start < bytes.length);
    el.setAttribute("aria-busy", true);
    el.dispatchEvent(new Event("input")); // for clock.js, which waits for Python's answer
    note.textContent = "";
  }

  function hear(answer) {
    if (answer.view !== view) wipe(); // the picture beside the sheet is now of another drawing
    else if (answer.question === question) el.setAttribute("aria-busy", false);
  }

  // A browser opens a file in a new tab if the page does not take it. So the pad takes any file
  // that is dropped while the pad is in view, unless JupyterLab or another pad does.
  function takeDrop(event) {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
    const target = event.target.closest(".labkit-explorer:has(.labkit-pad)");
    const { top, bottom } = sheet.getBoundingClientRect();
    if (target ? !target.contains(el) : bottom <= 0 || top >= innerHeight) return;
    event.preventDefault();
    if (event.type === "drop") open(event.dataTransfer.files[0]);
  }

  function place(event) {
    const box = sheet.getBoundingClientRect();
    const scale = sheet.width / box.width;
    return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  }

  function drawTo(event) {
    ink.beginPath();
    ink.moveTo(...last);
    last = place(event);
    ink.lineTo(last[0], last[1] + 0.01); // a line of no length would leave no dot
    ink.stroke();
  }

  function lift(event) {
    if (event.pointerId !== pointer) return;
    pointer = null;
    const copy = Object.assign(document.createElement("canvas"), { width: SENT, height: SENT });
    const small = copy.getContext("2d", { willReadFrequently: true });
    small.imageSmoothingQuality = "medium";
    small.drawImage(sheet, 0, 0, SENT, SENT);
    // toBlob would wait until the browser is idle.
    const png = atob(copy.toDataURL().split(",")[1]);
    sendFile(Uint8Array.from(png, (byte) => byte.charCodeAt(0)), true);
  }

  async function open(file) {
    if (!file) return;
    if (file.size === 0 || file.size > LARGEST_FILE) {
      note.textContent = texts.bad_size;
      return;
    }
    wipe();
    sendFile(new Uint8Array(await file.arrayBuffer()), false);
  }

  sheet.onpointerdown = (event) => {
    if (event.button !== 0 || (pointer !== null && event.pointerType === "touch")) return;
    pointer = event.pointerId;
    sheet.setPointerCapture(pointer);
    last = place(event);
    drawTo(event);
  };
  sheet.onpointermove = (event) => {
    if (event.pointerId !== pointer) return;
    // Browsers merge the moves of one frame; a quick curve needs them all.
    [...(event.getCoalescedEvents?.() ?? []), event].forEach(drawTo);
  };
  sheet.onpointerup = sheet.onpointercancel = lift;
  sheet.onmousedown = (event) => {
    // Or JupyterLab would select text, or start to drag the cell.
    event.preventDefault();
    event.stopPropagation();
  };
  el.querySelector("[name=clear]").onclick = () => {
    wipe();
    sendFile(new Uint8Array(), true);
  };
  el.querySelector("[name=open]").onclick = () => chooser.click();
  chooser.onchange = () => {
    open(chooser.files[0]);
    chooser.value = ""; // so that the same file can be chosen again
  };
  const drops = ["dragover", "drop"];
  drops.forEach((type) => document.addEventListener(type, takeDrop));
  wipe();
  listen(el, hear);
  return () => drops.forEach((type) => document.removeEventListener(type, takeDrop));
}

export default { render };
