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

/// Renames a uniform, and prints the answers to the other requests on one line.
const REQUESTS: &str = r#"
local function ask(method, params)
  params = vim.tbl_extend("keep", params, { textDocument = { uri = vim.uri_from_bufnr(0) } })
  local answer
  assert(vim.wait(60000, function()
    answer = select(2, next(vim.lsp.buf_request_sync(0, method, params, 1000) or {}))
    return answer ~= nil
  end, 5))
  return answer.result
end
local function at(word) return { line = 1, character = vim.fn.getline(2):find(word, 1, true) } end
local edit = ask("textDocument/rename", { position = at("gain"), newName = "level" })
vim.lsp.util.apply_workspace_edit(edit, "utf-16")
io.stdout:write(table.concat({
  vim.bo.filetype,
  vim.fn.getline(1),
  #ask("textDocument/references", { position = at("level"), context = { includeDeclaration = true } }),
  ask("textDocument/hover", { position = at("sqrt") }).contents.value:match("square root"),
  ask("textDocument/signatureHelp", { position = at("level") }).signatures[1].label,
  ask("textDocument/completion", { position = at(".x") })[1].label,
  ask("textDocument/documentSymbol", {})[2].name,
  ask("workspace/symbol", { query = "lvl" })[1].name,
}, " | ") .. "\n")
io.stdout:flush()
"#;

/// Opens a file and runs a script.
fn neovim(project: &Project, file: &str, script: &str) -> Option<Process> {
    if Command::new("nvim").arg("--version").output().is_err() {
        eprintln!("skipped: there is no nvim");
        return None;
    }
    project.write("../script.lua", script);
    let paths = std::env::var_os("PATH").unwrap();
    let own = Path::new(env!("CARGO_BIN_EXE_reglow")).parent().unwrap().to_owned();
    let mut command = Command::new("nvim");
    command.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(repository("editors/neovim/reglow.lua"));
    command.args([file, "-c", "luafile ../script.lua"]).current_dir(project.path(""));
    command.env("PATH", std::env::join_paths(std::iter::once(own).chain(std::env::split_paths(&paths))).unwrap());
    command.envs(["RUNTIME_DIR", "CACHE_HOME", "STATE_HOME"].map(|name| (format!("XDG_{name}"), project.path("../"))));
    Some(Process::start(command.env("TMPDIR", project.path("../"))))
}

#[test]
fn neovim_follows_an_include_and_shows_its_unsaved_text() {
    let project = Project::with_include(RED);
    let mut daemon = project.daemon(&[]);
    let Some(mut neovim) = neovim(&project, "main.wgsl", SCRIPT) else { return };
    assert_eq!(neovim.line(), "colour.wgsl nope");
    daemon.next("built", |event| !event.errors().is_empty());
    drop(neovim);
    daemon.next("built", |event| event.errors().is_empty());
}

#[test]
fn neovim_attaches_to_an_fs_file_and_has_its_requests_answered() {
    let shader = "uniform vec4 gain;\nvoid main() { gl_FragColor = sqrt(gain).xxxx; }";
    let project = Project::new(&[("a.fs", shader)]);
    let Some(mut neovim) = neovim(&project, "a.fs", REQUESTS) else { return };
    assert_eq!(neovim.line(), "glsl | uniform vec4 level; | 2 | square root | F sqrt(F x) | x | main | level");
}
