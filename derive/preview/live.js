// Asks for the report again and again. The server sends it only if it has changed.

import { ask, show } from "./report.js";

const PAUSE_MILLISECONDS = 400;

const checking = document.getElementById("checking");
const report = document.getElementById("report");

for (let tag = ""; ; ) {
  // In this order, so that old verdicts never look current.
  const status = await ask("status");
  const answer = await ask("report", { headers: { "If-None-Match": tag } });
  if (answer) {
    tag = answer.tag;
    show(answer.html);
  }
  checking.textContent = status?.html ?? "";
  report.ariaBusy = Boolean(status?.html);
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
}
