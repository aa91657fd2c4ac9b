// Starts `derive server`, which does all the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const documentSelector = [
  { scheme: "file", pattern: "**/*.{md,markdown,mdx,qmd,rmd,Rmd,myst,tex,ltx,txt,rst,ipynb,py}" },
  ...["markdown", "latex", "restructuredtext"].map((language) => ({ scheme: "untitled", language })),
];
let client;

exports.activate = () => {
  const command = workspace.getConfiguration("derive").get("path");
  client = new LanguageClient("derive", "derive", { command, args: ["server"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
