// Sends the text whenever typing pauses, and keeps it in the browser across a reload.

import { ask, show } from "./report.js";

const PAUSE_MILLISECONDS = 300;

const text = document.getElementById("text");
const markup = document.getElementById("markup");
const report = document.getElementById("report");
const unsaved = document.getElementById("unsaved");
let timer, isChecking, isStale;

// One request at a time: what is typed meanwhile goes into the next.
async function check() {
  isStale = true;
  if (isChecking) return;
  report.ariaBusy = isChecking = true;
  while (isStale) {
    isStale = false;
    const answer = await ask(`/check/${markup.value}`, { method: "POST", body: text.value });
    if (answer) show(answer.html);
  }
  report.ariaBusy = isChecking = false;
}

// A browser may forbid storage, or have no room.
function withStorage(use) {
  try {
    use(localStorage);
    unsaved.hidden = true;
  } catch {
    unsaved.hidden = false;
  }
}

for (const field of [text, markup]) {
  const key = `derive-${field.id}`;
  withStorage((storage) => (field.value = storage.getItem(key) ?? field.value));
  field.addEventListener("input", () => {
    withStorage((storage) => storage.setItem(key, field.value));
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MILLISECONDS);
  });
}
check();
