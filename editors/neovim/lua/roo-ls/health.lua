-- Implements `:checkhealth roo-ls`.

local M = {}

local function check_program()
  local command = vim.lsp.config.roo_ls.cmd
  if type(command) ~= 'table' then
    return vim.health.info('The server is started by a function of yours')
  elseif vim.fn.executable(command[1]) == 0 then
    return vim.health.error(('`%s` is not found'):format(command[1]), {
      'Install roo-ls, and put it on PATH',
      "Or name it: vim.lsp.config('roo_ls', { cmd = { '/path/to/roo-ls', '--stdio' } })",
    })
  end
  local ran = vim.system({ command[1], '--version' }, { text = true }):wait(5000)
  if ran.code == 0 then
    vim.health.ok(('%s at %s'):format(vim.trim(ran.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(('`%s --version` failed: %s'):format(command[1], vim.trim(ran.stderr or '')))
  end
end

local function check_workspaces()
  local clients = vim.lsp.get_clients({ name = 'roo_ls' })
  for _, client in ipairs(clients) do
    vim.health.ok(('Serving %s'):format(client.root_dir))
  end
  if #clients == 0 then
    vim.health.info('Not running. It starts with any file below a folder that has .roo/, .roomodes or .roorules')
  end
end

function M.check()
  vim.health.start('roo-ls')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  check_program()
  check_workspaces()
end

return M
