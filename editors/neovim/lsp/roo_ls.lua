-- The server's configuration. `vim.lsp.config('roo_ls', { … })` overrides any of it.

---@param command lsp.Command
local function show(command)
  require('roo-ls.preview').show(command.command, command.arguments and command.arguments[1] or {})
end

---@type vim.lsp.Config
return {
  cmd = { 'roo-ls', '--stdio' },
  -- There is no list of file types: the server attaches to every file of a Roo workspace.
  root_dir = function(buf, attach)
    local root = require('roo-ls.workspace').root(buf)
    if root then
      attach(root)
    end
  end,
  init_options = { interactive = true, notifyChanges = true },
  -- Neovim needs all servers of a buffer to use one position encoding, and every server supports this one.
  capabilities = { general = { positionEncodings = { 'utf-16' } } },
  commands = {
    ['roo-ls.preview'] = show,
    ['roo-ls.inspect'] = show,
    ['roo-ls.enqueue'] = function(command)
      require('roo-ls.enqueue').submit(command.arguments[1])
    end,
    ['roo-ls.askAndEnqueue'] = function(command)
      require('roo-ls.enqueue').ask(command.arguments[1])
    end,
  },
  handlers = {
    ['workspace/textDocumentContent/refresh'] = function(_, params, context)
      require('roo-ls.preview').refresh(params.uri, context.client_id)
      return vim.NIL
    end,
    ['roo-ls/didRename'] = function(_, params, context)
      require('roo-ls.preview').follow(params.previews, context.client_id)
      require('roo-ls.renames').report(params)
    end,
    ['roo-ls/didChange'] = function(_, params)
      require('roo-ls.enqueue').reload_queue(vim.uri_to_fname(params.folder))
    end,
  },
  on_init = function(client)
    require('roo-ls.client').adapt(client)
  end,
}
