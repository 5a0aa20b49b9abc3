//! Other people's checks of what `build --emit` writes. `./dev test` installs both.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// Passes every SPIR-V file of a build through `spirv-val`, and every WGSL file through Dawn.
pub fn validate(out: &Path, manifest: &Value) {
    let ending = |suffix| {
        Vec::from_iter(
            manifest["files"].as_object().unwrap().keys().filter(|it| it.starts_with(suffix)).map(|it| out.join(it)),
        )
    };
    let (spirv, wgsl): (Vec<PathBuf>, Vec<PathBuf>) = (ending("spirv/"), ending("wgsl/"));
    assert!(!spirv.is_empty() && !wgsl.is_empty());
    let succeed = |command: &mut Command| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    };
    let Some(modules) = std::env::var_os("REGLOW_NODE_MODULES") else {
        return eprintln!("REGLOW_NODE_MODULES is not set, so spirv-val and Dawn are not run");
    };
    spirv.iter().for_each(|file| succeed(Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(file)));
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/engine/dawn.mjs");
    succeed(Command::new("node").arg(script).arg(modules).args(wgsl));
}
