// Asks for the report again and again. The server sends it only if it has changed.

import { ask, show } from "./report.js";

const PAUSE_MILLISECONDS = 400;

for (let tag = ""; ; ) {
  const answer = await ask("/report", { headers: { "If-None-Match": tag } });
  if (answer) {
    tag = answer.tag;
    show(answer.html);
  }
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
}
