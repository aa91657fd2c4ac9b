// Starts `derive server`, which does all the work.
const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const documentSelector = [
  { scheme: "file", pattern: "**/*.{md,markdown,mdx,qmd,rmd,Rmd,myst,tex,ltx,txt,rst,ipynb,py}" },
  { notebook: "jupyter-notebook", language: "markdown" },
  ...["markdown", "latex", "restructuredtext"].map((language) => ({ scheme: "untitled", language })),
];
const outputChannel = window.createOutputChannel("derive");
let client;

async function start() {
  await stop();
  const { path, strict } = workspace.getConfiguration("derive");
  const server = { command: path, args: strict ? ["server", "--strict"] : ["server"] };
  client = new LanguageClient("derive", "derive", server, { documentSelector, outputChannel });
  await client.start().catch(() => void offerSetting(path));
}

async function stop() {
  if (client?.isRunning()) await client.dispose().catch(outputChannel.appendLine);
}

// Without a button the message would fade, and leave only the library's, which names no cure.
async function offerSetting(path) {
  const message = `"${path} server" did not start. Give the program's full path in the setting derive.path.`;
  if (await window.showErrorMessage(message, "Open the setting")) {
    commands.executeCommand("workbench.action.openSettings", "derive.path");
  }
}

exports.activate = ({ subscriptions }) => {
  let starting = start(); // one at a time, so that no server is left behind
  const restart = (change) => change.affectsConfiguration("derive") && (starting = starting.then(start));
  subscriptions.push(outputChannel, workspace.onDidChangeConfiguration(restart));
};

exports.deactivate = stop;
