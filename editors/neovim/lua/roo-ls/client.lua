-- The connection to the server.

local workspace = require('roo-ls.workspace')

local M = {}

local NAME = 'roo_ls'

---The features that the server provides only for Roo's own files.
local ONLY_FOR_ROO_FILES = {
  'textDocument/codeLens',
  'textDocument/completion',
  'textDocument/definition',
  'textDocument/documentLink',
  'textDocument/documentSymbol',
  'textDocument/hover',
  'textDocument/inlayHint',
  'textDocument/prepareRename',
  'textDocument/references',
  'textDocument/rename',
}

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify('roo-ls: ' .. message, level or vim.log.levels.ERROR)
end

---Attaches the server to a buffer, if the buffer is in a Roo workspace.
---@param buf integer
function M.attach(buf)
  local config = vim.lsp.config[NAME]
  local is_enabled = not vim.lsp.is_enabled or vim.lsp.is_enabled(NAME)
  local can_start = type(config.cmd) ~= 'table' or vim.fn.executable(config.cmd[1]) == 1
  local root = is_enabled and can_start and workspace.root(buf)
  if root then
    vim.lsp.start(vim.tbl_extend('force', config, { root_dir = root }), { bufnr = buf })
  end
end

---Returns the client of the current buffer, or else the only client. Tells the user if there is none.
---@return vim.lsp.Client?
function M.current()
  local all = vim.lsp.get_clients({ name = NAME })
  local client = vim.lsp.get_clients({ name = NAME, bufnr = 0 })[1] or (#all == 1 and all[1] or nil)
  if not client then
    M.notify('not attached here; open a file of a Roo workspace, or see :checkhealth roo-ls')
  end
  return client
end

---Runs a server command, and shows its error if it fails.
---@param client vim.lsp.Client
---@param command string
---@param argument table
---@param on_result fun(result: table)
function M.execute(client, command, argument, on_result)
  local params = { command = command, arguments = { next(argument) and argument or vim.empty_dict() } }
  client:request('workspace/executeCommand', params, function(failure, result)
    if failure then
      M.notify(failure.message)
    else
      on_result(result)
    end
  end)
end

---Returns the diagnostics from all sources that touch the lines of `range`.
---@param buf integer
---@param range lsp.Range
---@return lsp.Diagnostic[]
local function diagnostics_in(buf, range)
  local found = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(buf)) do
    if diagnostic.lnum <= range['end'].line and (diagnostic.end_lnum or diagnostic.lnum) >= range.start.line then
      -- A task links to whole lines, so columns do not matter.
      local last = math.max(diagnostic.end_lnum or 0, diagnostic.lnum)
      local lines = { start = { line = diagnostic.lnum, character = 0 }, ['end'] = { line = last + 1, character = 0 } }
      table.insert(found, { range = lines, message = diagnostic.message, source = diagnostic.source })
    end
  end
  return found
end

---Adapts the client so that it does not get in the way of the language servers of source files.
---@param client vim.lsp.Client
function M.adapt(client)
  -- Otherwise it would take over `K`, 'tagfunc' and 'omnifunc' in source files, and fail every rename there.
  local supports_method = client.supports_method
  function client.supports_method(self, method, buf)
    local is_withheld = vim.list_contains(ONLY_FOR_ROO_FILES, method)
      and not workspace.is_roo_file(type(buf) == 'number' and buf or 0)
    return not is_withheld and supports_method(self, method, buf)
  end

  -- Neovim sends each server only its own diagnostics, but a task can be made from any diagnostic.
  local request = client.request
  function client.request(self, method, params, handler, buf)
    if method == 'textDocument/codeAction' and params and params.context then
      params = vim.deepcopy(params)
      params.context.diagnostics = diagnostics_in(vim.uri_to_bufnr(params.textDocument.uri), params.range)
    end
    return request(self, method, params, handler, buf)
  end
end

return M
