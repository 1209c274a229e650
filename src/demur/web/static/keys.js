// Keys for what the pages already do with links and forms. An element names its key in `data-key`.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
let leaving = false;

function move(stops, step, block) {
  const here = stops.findIndex((stop) => stop.contains(document.activeElement));
  const inView = stops.findIndex((stop) => stop.getBoundingClientRect().top > 0);
  const stop = stops[here < 0 ? Math.max(inView, 0) : here + step];
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block });
}

function nextSuspect() {
  const suspects = all(".suspect");
  const next = suspects[(suspects.indexOf(document.activeElement) + 1) % suspects.length];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "start" });
}

function toggle(folds) {
  const open = folds.some((fold) => !fold.open);
  folds.forEach((fold) => (fold.open = open));
  document.activeElement.closest("[data-stop]")?.scrollIntoView({ block: "nearest" });
}

const MOVES = {
  j: () => move(all("[data-stop]"), 1, "nearest"),
  k: () => move(all("[data-stop]"), -1, "nearest"),
  f: nextSuspect,
  m: () => toggle(all("main details")),
};

// Space and the arrows scroll what has the focus.
function focusWork() {
  document.querySelector(".work")?.focus({ preventScroll: true });
}

// Enter stays in a note. If it left, the words typed after it would be taken for keys.
function whileTyping(event) {
  if (event.key !== "Escape") return;
  event.preventDefault();
  event.target.blur();
  focusWork();
}

// For a second after a decision, the style sheet makes the next item's verdicts deaf to clicks.
const isSettling = (control) => getComputedStyle(control).pointerEvents === "none";

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) return whileTyping(event);
  if (document.querySelector(":popover-open") && event.key !== "?") return;
  const control = all("[data-key]").find((element) => element.dataset.key === event.key);
  if (Object.hasOwn(MOVES, event.key)) {
    MOVES[event.key]();
  } else if (event.key === "Enter" && event.target.matches("li[data-stop]")) {
    toggle([...event.target.querySelectorAll("details")]);
  } else if (control) {
    event.preventDefault();
    // A key that is held down, or pressed twice, must not decide an item that nobody has seen.
    if (control.matches("input, textarea")) control.focus();
    else if (!event.repeat && !leaving && !isSettling(control)) control.click();
  }
});

if (!document.querySelector("[autofocus]")) focusWork();

// The strip's Undo is about the last item, and carries this item's note only so that it is kept.
document.querySelector(".strip form")?.addEventListener("formdata", ({ formData }) => {
  const note = document.querySelector(".side [name=note]");
  if (!note) return;
  formData.set("item", document.querySelector(".side [name=item]").value);
  formData.set("draft", note.value);
});

document.addEventListener("submit", () => (leaving = true));
window.addEventListener("pageshow", () => (leaving = false));
