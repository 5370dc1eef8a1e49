-- Creates skills and commands, and imports and exports modes.

local server = require('roo-ls.client')

local M = {}

---Runs a command in the current workspace, and shows its remarks.
---@param command string
---@param argument table
---@param on_result fun(result: table)
local function execute(command, argument, on_result)
  local client = server.current()
  if client then
    argument.uri = vim.uri_from_fname(client.root_dir)
    server.execute(client, command, argument, function(result)
      on_result(result)
      if #result.remarks > 0 then
        server.notify(table.concat(result.remarks, '; '), vim.log.levels.WARN)
      end
    end)
  end
end

---Runs a command that writes files, and opens the first of them.
---@param command string
---@param argument table
function M.write(command, argument)
  execute(command, argument, function(result)
    vim.cmd.checktime()
    if type(result.open) == 'string' then
      vim.cmd.drop(vim.fn.fnameescape(vim.uri_to_fname(result.open)))
    end
  end)
end

---@param mode string
function M.export(mode)
  execute('roo-ls.export', { mode = mode }, function(result)
    vim.cmd.new()
    vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(result.text:gsub('\n$', ''), '\n', {}))
    vim.bo.filetype = 'yaml'
  end)
end

return M
