// The script that every explorer has. It calls Python back at the time that Python asks for, says
// when Python does not answer, and makes the numbers beside the sliders easy to type over.

const PATIENCE = 1500; // ms
const AFTER_INPUT = 300; // ms, so that the call does not delay the picture
const NUMBER = ".widget-readout, input[type=text]";

function render({ model, el }) {
  el.classList.add("labkit-waiting");
  el.setAttribute("aria-live", "polite");
  let timer = null;

  function call() {
    timer = setTimeout(() => {
      el.textContent = model.get("settings").waiting;
      call();
    }, PATIENCE);
    send(model, {});
  }

  function hear({ alarm }) {
    el.textContent = "";
    clearTimeout(timer);
    timer = alarm === null ? null : setTimeout(call, 1000 * alarm);
  }

  function selectNumber({ target }) {
    if (!target.matches(NUMBER)) return;
    if (target.select) target.select();
    else getSelection().selectAllChildren(target);
  }

  // ipywidgets means to apply a typed number on "blur", but listens where that never arrives.
  function applyNumber({ target }) {
    if (!target.matches(".widget-readout")) return;
    target.dispatchEvent(new Event("blur", { bubbles: true }));
  }

  listen(el, hear).then(() => {
    const on = (type, act) => el.closest(".labkit-explorer").addEventListener(type, act, true);
    for (const type of ["pointerdown", "pointerup", "keyup", "input"]) {
      on(type, () => (timer ??= setTimeout(call, AFTER_INPUT)));
    }
    on("focusin", selectNumber);
    on("click", selectNumber);
    on("focusout", applyNumber);
  });
  return () => clearTimeout(timer);
}

export default { render };
