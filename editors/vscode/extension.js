const fs = require("fs");
const path = require("path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

const settings = () => vscode.workspace.getConfiguration("reglow");

function projectAbove(file) {
  const folder = path.dirname(file);
  if (fs.existsSync(path.join(folder, "reglow.toml"))) return folder;
  return folder === file ? undefined : projectAbove(folder);
}

// F5 without a launch.json debugs the nearest project, or else the open shader.
async function resolveDebugConfiguration(_folder, configuration) {
  const file = vscode.window.activeTextEditor?.document.fileName;
  if (configuration.program || !file) return configuration;
  const pixel = await vscode.window.showInputBox({ prompt: "The pixel to debug, as X,Y from the top left", value: "640,360" });
  if (pixel === undefined) return undefined;
  const program = projectAbove(file) ?? file;
  return { type: "reglow", request: "launch", name: "Debug a pixel", ...configuration, program, args: ["--pixel", pixel] };
}

function createDebugAdapterDescriptor(session) {
  return new vscode.DebugAdapterExecutable(settings().get("path"), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
}

// VS Code takes every `.fs` for F#, which has no `void main`.
function claimShader(document) {
  if (document.languageId === "fsharp" && /\bvoid\s+main/.test(document.getText())) {
    vscode.languages.setTextDocumentLanguage(document, "glsl");
  }
}

exports.activate = async (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("reglow", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("reglow", { createDebugAdapterDescriptor }),
    vscode.workspace.onDidOpenTextDocument(claimShader),
  );
  vscode.workspace.textDocuments.forEach(claimShader);
  client = new LanguageClient("reglow", "Reglow", { command: settings().get("path"), args: ["lsp"] }, {
    documentSelector: [
      { scheme: "file", language: "glsl" },
      { scheme: "file", language: "wgsl" },
      { scheme: "file", language: "wesl" },
      { scheme: "file", pattern: "**/{reglow.toml,*.effect.toml,*.mesh.toml}" },
    ],
    initializationOptions: { showUnsaved: settings().get("showUnsaved") },
    synchronize: { configurationSection: "reglow" },
  });
  await client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot start "${settings().get("path")}". Set reglow.path to the program, and reload the window.`);
  });
};

exports.deactivate = () => client?.stop();
