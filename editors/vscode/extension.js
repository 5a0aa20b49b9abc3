const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = vscode.workspace.getConfiguration("reglow");
  const server = { command: settings.get("path"), args: ["lsp"] };
  client = new LanguageClient("reglow", "Reglow", server, {
    documentSelector: [
      { scheme: "file", language: "glsl" },
      { scheme: "file", language: "wgsl" },
      { scheme: "file", pattern: "**/{reglow.toml,*.effect.toml,*.mesh.toml}" },
    ],
    initializationOptions: { showUnsaved: settings.get("showUnsaved") },
    synchronize: { configurationSection: "reglow" },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
