// Drives `reglow dap` with the client that VS Code's own adapters are tested with. `REGLOW` names the program.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const thread = { threadId: 1 };

async function start(context, name, text) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "reglow é "));
  const program = path.join(folder, name);
  fs.writeFileSync(program, text);
  const client = new DebugClient(process.env.REGLOW ?? "reglow", "dap", "reglow");
  client.defaultTimeout = 60_000;
  context.after(() => client.stop().finally(() => fs.rmSync(folder, { recursive: true })));
  await client.start();
  return { client, program };
}

async function locals(client, frame) {
  const { scopes } = (await client.scopesRequest({ frameId: frame.id })).body;
  const { variables } = (await client.variablesRequest(scopes[0])).body;
  return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

async function go(client, request, reason, line) {
  const [stack] = await Promise.all([client.assertStoppedLocation(reason, { line }), client[`${request}Request`](thread)]);
  return stack.body.stackFrames;
}

test("a conditional breakpoint, and steps in, out, over and back", async (context) => {
  const { client, program } = await start(context, "a.frag", `float twice(float x) {
    return 2.0 * x;
  }
  void main() {
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
      sum += twice(gl_FragCoord.x);
    }
    gl_FragColor = vec4(sum);
  }`);
  const ready = client.waitForEvent("initialized");
  await client.launch({ program, pixel: [10, 20], size: [32, 32] });
  await ready;
  await client.setBreakpointsRequest({ source: { path: program }, breakpoints: [{ line: 7, condition: "i == 2" }] });
  const [main] = await go(client, "configurationDone", "breakpoint", 7);
  assert.deepEqual(await locals(client, main), { sum: "63.0", i: "2" });

  const stack = await go(client, "stepIn", "step", 1);
  assert.deepEqual(stack.map(({ name, line }) => `${name}:${line}`), ["twice:1", "main:7"]);
  assert.deepEqual(await locals(client, stack[0]), { x: "10.5" });
  await go(client, "stepOut", "breakpoint", 7);
  await go(client, "next", "step", 6);
  await go(client, "next", "step", 7);
  await go(client, "stepBack", "step", 6);
  await Promise.all([client.waitForEvent("terminated"), client.continueRequest(thread)]);
});

test("the first NaN is an exception, although a later line hides it", async (context) => {
  const { client, program } = await start(context, "a.wgsl", `@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
    let root = sqrt(uv.x - 2);
    return vec4f(max(root, 0));
  }`);
  await client.launch({ program, size: [32, 32] });
  await client.setExceptionBreakpointsRequest({ filters: ["fault"] });
  const [frame] = await go(client, "configurationDone", "exception", 2);
  assert.equal(frame.source.path, program);
  assert.equal((await locals(client, frame)).root, "NaN");
});
