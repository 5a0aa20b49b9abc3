-- Copy this file to ~/.config/nvim/plugin/. It needs Neovim 0.7 or later, and 0.10 for the pinned pixel's values.
local shaders = "*.{wgsl,wesl,glsl,frag,vert,comp,fs,vs,fsh,vsh}"
local client

-- F# and Forth have `.fs` too, and neither has a `void main`. A file that is still empty counts as a shader.
local function is_another_language(event)
  local text = table.concat(vim.api.nvim_buf_get_lines(event.buf, 0, -1, false), "\n")
  return event.file:match("%.fs$") and text ~= "" and not text:match("void%s+main")
end

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = { shaders, "reglow.toml", "*.{effect,mesh}.toml" },
  callback = function(event)
    if is_another_language(event) then return end
    if event.file:match("%.[fv]sh?$") then vim.bo[event.buf].filetype = "glsl" end
    if event.file:match("%.wesl$") and vim.bo[event.buf].filetype == "" then vim.bo[event.buf].filetype = "wgsl" end
    client = client or (vim.lsp.start or vim.lsp.start_client)({
      name = "reglow",
      cmd = { "reglow", "lsp" },
      root_dir = vim.fn.getcwd(),
      init_options = { showUnsaved = true },
      flags = { debounce_text_changes = 0, allow_incremental_sync = false },
      on_exit = function() client = nil end,
    })
    if client then vim.lsp.buf_attach_client(event.buf, client) end
    if type(vim.lsp.inlay_hint) == "table" then vim.lsp.inlay_hint.enable(true, { bufnr = event.buf }) end
  end,
})

-- With the plugin nvim-dap, `:DapContinue` in a shader asks for a pixel and debugs it.
vim.api.nvim_create_autocmd("BufEnter", {
  pattern = shaders,
  once = true,
  callback = function()
    local has_dap, dap = pcall(require, "dap")
    if not has_dap then return end
    dap.adapters.reglow = { type = "executable", command = "reglow", args = { "dap" } }
    dap.providers.configs.reglow = function(buffer)
      if not (client and vim.lsp.buf_is_attached(buffer, client)) then return {} end
      local folder = vim.fs.root(buffer, "reglow.toml")
      return { {
        type = "reglow",
        request = "launch",
        name = "Debug a pixel",
        program = folder or vim.api.nvim_buf_get_name(buffer),
        args = function() return { "--pixel", vim.fn.input("Pixel X,Y: ", "640,360") } end,
      } }
    end
  end,
})
