// Starts `derive server`, which does all the work.
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const documentSelector = [
  { scheme: "file", pattern: "**/*.{md,markdown,mdx,qmd,rmd,Rmd,myst,tex,ltx,txt,rst,ipynb,py}" },
  { notebook: "jupyter-notebook", language: "markdown" },
  ...["markdown", "latex", "restructuredtext"].map((language) => ({ scheme: "untitled", language })),
];
let client;

exports.activate = async () => {
  const { path, strict } = workspace.getConfiguration("derive");
  const server = { command: path, args: strict ? ["server", "--strict"] : ["server"] };
  client = new LanguageClient("derive", "derive", server, { documentSelector });
  try {
    await client.start();
  } catch {
    window.showErrorMessage(`"${path} server" did not start. Give the program's full path in the setting derive.path.`);
  }
};

exports.deactivate = () => client?.stop();
