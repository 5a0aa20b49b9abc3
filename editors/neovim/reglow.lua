-- Copy this file to ~/.config/nvim/plugin/. It needs Neovim 0.7 or later.
local client
vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = { "*.{wgsl,glsl,frag,vert,comp}", "reglow.toml", "*.{effect,mesh}.toml" },
  callback = function(event)
    client = client or (vim.lsp.start or vim.lsp.start_client)({
      name = "reglow",
      cmd = { "reglow", "lsp" },
      root_dir = vim.fn.getcwd(),
      init_options = { showUnsaved = true },
      flags = { debounce_text_changes = 0, allow_incremental_sync = false },
      on_exit = function() client = nil end,
    })
    if client then vim.lsp.buf_attach_client(event.buf, client) end
  end,
})
