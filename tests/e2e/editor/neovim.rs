//! The shipped set-up in a real Neovim, where there is one.

use std::path::Path;
use std::process::Command;

use super::repository;
use crate::harness::*;

/// Follows the include, breaks the included file, and prints the diagnostic. It stays until it is killed.
const SCRIPT: &str = r#"
local function await(condition) assert(vim.wait(60000, condition, 5)) end
local answer
await(function()
  local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 0, character = 12 } }
  answer = select(2, next(vim.lsp.buf_request_sync(0, "textDocument/definition", place, 1000) or {}))
  return answer ~= nil
end)
vim.cmd("edit " .. vim.fn.fnameescape(vim.uri_to_fname(answer.result[1].uri)))
vim.api.nvim_buf_set_lines(0, 1, 2, true, { "/* 🎨 */ return nope;" })
await(function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
io.stdout:write(vim.fn.expand("%:t") .. " " .. vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) .. "\n")
io.stdout:flush()
"#;

#[test]
fn neovim_follows_an_include_and_shows_its_unsaved_text() {
    if Command::new("nvim").arg("--version").output().is_err() {
        return eprintln!("skipped: there is no nvim");
    }
    let project = Project::with_include(RED);
    project.write("../script.lua", SCRIPT);
    let (mut daemon, paths) = (project.daemon(&[]), std::env::var_os("PATH").unwrap());
    let own = Path::new(env!("CARGO_BIN_EXE_reglow")).parent().unwrap().to_owned();
    let mut command = Command::new("nvim");
    command.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(repository("editors/neovim/reglow.lua"));
    command.args(["main.wgsl", "-c", "luafile ../script.lua"]).current_dir(project.path(""));
    command.env("PATH", std::env::join_paths(std::iter::once(own).chain(std::env::split_paths(&paths))).unwrap());
    command.envs(["RUNTIME_DIR", "CACHE_HOME", "STATE_HOME"].map(|name| (format!("XDG_{name}"), project.path("../"))));
    let mut neovim = Process::start(command.env("TMPDIR", project.path("../")));
    assert_eq!(neovim.line(), "colour.wgsl nope");
    daemon.next("built", |event| !event.errors().is_empty());
    drop(neovim);
    daemon.next("built", |event| event.errors().is_empty());
}
