const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

const settings = () => vscode.workspace.getConfiguration("reglow");

// F5 without a launch.json debugs the open shader, through its project if the workspace is one.
async function resolveDebugConfiguration(folder, configuration) {
  if (configuration.program) return configuration;
  const pixel = await vscode.window.showInputBox({ prompt: "The pixel to debug, as X,Y from the top left", value: "640,360" });
  if (pixel === undefined) return undefined;
  const projects = folder ? await vscode.workspace.findFiles(new vscode.RelativePattern(folder, "reglow.toml")) : [];
  const program = projects.length ? "${workspaceFolder}" : "${file}";
  return { type: "reglow", request: "launch", name: "Debug a pixel", ...configuration, program, args: ["--pixel", pixel] };
}

function createDebugAdapterDescriptor(session) {
  return new vscode.DebugAdapterExecutable(settings().get("path"), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
}

exports.activate = async (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("reglow", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("reglow", { createDebugAdapterDescriptor }),
  );
  // VS Code takes `.fs` for F#.
  const hasFSharp = (await vscode.workspace.findFiles("**/*.fsproj", undefined, 1)).length > 0;
  client = new LanguageClient("reglow", "Reglow", { command: settings().get("path"), args: ["lsp"] }, {
    documentSelector: [
      { scheme: "file", language: "glsl" },
      { scheme: "file", language: "wgsl" },
      { scheme: "file", language: "wesl" },
      { scheme: "file", pattern: "**/{reglow.toml,*.effect.toml,*.mesh.toml}" },
      ...(hasFSharp ? [] : [{ scheme: "file", pattern: "**/*.fs" }]),
    ],
    initializationOptions: { showUnsaved: settings().get("showUnsaved") },
    synchronize: { configurationSection: "reglow" },
  });
  await client.start();
};

exports.deactivate = () => client?.stop();
