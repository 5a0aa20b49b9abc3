// Compiles WGSL files with Dawn, as Chrome does, and prints every error: node dawn.mjs NODE_MODULES FILE…
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, ...files] = process.argv.slice(2);
const { create } = await import(pathToFileURL(`${modules}/webgpu/index.js`));
// The null backend checks everything, and needs no GPU.
const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice();
let errors = 0;
for (const file of files) {
    device.pushErrorScope("validation");
    device.createShaderModule({ code: readFileSync(file, "utf8") });
    const error = await device.popErrorScope();
    if (error) {
        console.error(`${file}: ${error.message}`);
        errors += 1;
    }
}
process.exit(errors && 1);
