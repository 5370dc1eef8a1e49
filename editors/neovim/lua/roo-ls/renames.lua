-- Tells the user how the rename of a mode, or its undo, has gone.

local server = require('roo-ls.client')

local M = {}

---@class roo_ls.Rename
---@field from string
---@field to string
---@field isUndo boolean
---@field isComplete boolean
---@field leftovers lsp.Location[] The mentions of the old slug that were left unchanged.

---@param rename roo_ls.Rename
function M.report(rename)
  if rename.isUndo and not rename.isComplete then
    local problem = 'the slug is %s again, but some files still use %s; redo, then rename it'
    server.notify(problem:format(rename.to, rename.from), vim.log.levels.WARN)
  elseif not rename.isUndo then
    local message = ('renamed %s to %s; save with :wa.'):format(rename.from, rename.to)
    if #rename.leftovers > 0 then
      local items = vim.lsp.util.locations_to_items(rename.leftovers, 'utf-16')
      vim.fn.setqflist({}, ' ', { title = 'Unchanged mentions of ' .. rename.from, items = items })
      message = message .. ' :copen lists the mentions that were left unchanged.'
    end
    server.notify(message .. ' To take it back, rename it again: undo does not reach every file', vim.log.levels.INFO)
  end
end

return M
