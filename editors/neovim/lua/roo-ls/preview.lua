-- The live preview. Its buffer is named after its URI.

local server = require('roo-ls.client')

local M = {}

local SYMBOL_KIND_OF_MODES = vim.lsp.protocol.SymbolKind.Class
local BUILT_IN_MODES = { 'architect', 'ask', 'code', 'debug', 'orchestrator' }

---Maps the name of each preview buffer to the id of the client that provides it.
---@type table<string, integer>
local owners = {}

---Converts a preview URI to a buffer name. Neovim would treat a name without `//` as a relative path.
---@param uri string
---@return string
local function buffer_name(uri)
  return (uri:gsub('^roo%-preview:/([^/])', 'roo-preview:///%1'))
end

---@param buf integer
---@param client vim.lsp.Client
local function fill(buf, client)
  client:request('workspace/textDocumentContent', { uri = vim.api.nvim_buf_get_name(buf) }, function(failure, result)
    if failure then
      server.notify(failure.message)
    elseif vim.api.nvim_buf_is_loaded(buf) then
      -- Split at the same line endings as the protocol, so that positions agree with the server's.
      local text = result.text:gsub('\r\n?', '\n'):gsub('\n$', '')
      vim.bo[buf].modifiable = true
      vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(text, '\n'))
      vim.bo[buf].modifiable = false
    end
  end, buf)
end

---Sets up a preview buffer and fills it.
---@param buf integer
function M.load(buf)
  local options = vim.bo[buf]
  options.buftype, options.bufhidden, options.swapfile, options.modeline = 'nofile', 'wipe', false, false
  options.modifiable, options.undolevels, options.filetype = false, -1, 'markdown'
  local client = vim.lsp.get_client_by_id(owners[vim.api.nvim_buf_get_name(buf)] or -1) or server.current()
  if client then
    -- Attaching enables Go to Definition in the preview, and tells the server when the preview is closed.
    vim.lsp.buf_attach_client(buf, client.id)
    fill(buf, client)
  end
end

---Reloads a preview that the server has reported as changed.
---@param uri string
---@param client_id integer
function M.refresh(uri, client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if client and vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) == buffer_name(uri) then
      fill(buf, client)
    end
  end
end

---Opens the preview in a split, unless this tab page shows it already. The cursor stays where it is.
---@param name string
---@param modifiers? vim.api.keyset.cmd.mods
local function open(name, modifiers)
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    if vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window)) == name then
      return
    end
  end
  local origin = vim.api.nvim_get_current_win()
  local mods = vim.deepcopy(modifiers or {})
  mods.vertical = not mods.horizontal
  mods.split = (mods.split or '') ~= '' and mods.split or 'belowright'
  vim.cmd.split({ vim.fn.fnameescape(name), mods = mods })
  if (mods.tab or -1) < 0 then
    vim.api.nvim_set_current_win(origin)
  end
end

---Opens a preview or an inspection. Without a mode, a preview shows the mode at the cursor or of the current file.
---@param command 'roo-ls.preview'|'roo-ls.inspect'
---@param argument { mode?: string, uri?: string, position?: lsp.Position, whole?: boolean }
---@param modifiers? vim.api.keyset.cmd.mods
function M.show(command, argument, modifiers)
  local client = server.current()
  if not client then
    return
  end
  if not argument.uri and client.attached_buffers[vim.api.nvim_get_current_buf()] then
    local here = vim.lsp.util.make_position_params(0, client.offset_encoding)
    argument = vim.tbl_extend('force', argument, { uri = here.textDocument.uri, position = here.position })
  end
  server.execute(client, command, argument, function(result)
    owners[buffer_name(result.uri)] = client.id
    open(buffer_name(result.uri), modifiers)
  end)
end

---After a mode is renamed, switches the windows that show its previews to the new ones.
---@param previews { uri: string, target: string }[]
---@param client_id integer
function M.follow(previews, client_id)
  for _, moved in ipairs(previews) do
    local name = buffer_name(moved.target)
    owners[name] = client_id
    for _, window in ipairs(vim.api.nvim_list_wins()) do
      if vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window)) == buffer_name(moved.uri) then
        vim.fn.win_execute(window, 'edit ' .. vim.fn.fnameescape(name))
      end
    end
  end
end

---Returns the slugs that start with `typed`.
---@param typed string
---@return string[]
function M.complete(typed)
  local slugs = vim.list_extend({}, BUILT_IN_MODES)
  local client = vim.lsp.get_clients({ name = 'roo_ls', bufnr = 0 })[1]
  local reply = client and client:request_sync('workspace/symbol', { query = '' }, 1000)
  for _, symbol in ipairs(reply and reply.result or {}) do
    if symbol.kind == SYMBOL_KIND_OF_MODES and not vim.list_contains(slugs, symbol.name) then
      table.insert(slugs, symbol.name)
    end
  end
  table.sort(slugs)
  return vim.tbl_filter(function(slug)
    return vim.startswith(slug, typed)
  end, slugs)
end

return M
