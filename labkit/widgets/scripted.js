// Put before the script of each widget. See scripted.py.

// Calls `hear` with each message that Python writes in the hidden element after `el`.
// Returns a promise, which is kept when both elements are in their explorer.
async function listen(el, hear) {
  // Until the hidden element is ready, ipywidgets puts an empty one in its place.
  while (!el.nextElementSibling?.matches(".widget-html") || !el.closest(".labkit-explorer")) {
    await new Promise((wake) => setTimeout(wake, 20));
  }
  const board = el.nextElementSibling;
  const read = () => board.textContent.trim() && hear(JSON.parse(board.textContent.trim()));
  new MutationObserver(read).observe(board, { childList: true, subtree: true });
  read();
}

function send(model, message, buffers) {
  try {
    model.send(message, undefined, buffers);
  } catch (error) {
    console.warn(error); // The kernel has gone. clock.js tells the student.
  }
}

