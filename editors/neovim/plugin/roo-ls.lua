-- Defines the file types and the commands, and attaches the server. The modules are loaded on first use.

if vim.g.loaded_roo_ls then
  return
end
vim.g.loaded_roo_ls = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('roo-ls needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

---Detects the file type of a modes file, which may be YAML or JSON under the same name.
---@param buf? integer
---@return string
local function modes_file_type(_, buf)
  local first = buf and vim.api.nvim_buf_get_lines(buf, 0, 1, false)[1] or ''
  return first:match('^%s*{') and 'json' or 'yaml'
end

vim.filetype.add({
  filename = { ['.roomodes'] = modes_file_type, ['.rooignore'] = 'gitignore' },
  pattern = {
    ['.*/%.roo/modes'] = modes_file_type,
    ['%.roorules[^./]*'] = 'markdown',
    ['%.clinerules[^./]*'] = 'markdown',
  },
})

vim.lsp.enable('roo_ls')

local group = vim.api.nvim_create_augroup('roo-ls', {})

-- Neovim attaches servers only when it sets a file type, but rules and TODOs can be in files without one.
vim.api.nvim_create_autocmd('BufWinEnter', {
  group = group,
  callback = function(event)
    if vim.bo[event.buf].filetype == '' then
      require('roo-ls.client').attach(event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = 'roo-preview://*',
  callback = function(event)
    require('roo-ls.preview').load(event.buf)
  end,
})

---@param typed string
---@return string[]
local function complete_mode(typed)
  return require('roo-ls.preview').complete(typed)
end

vim.api.nvim_create_user_command('RooPreview', function(command)
  require('roo-ls.preview').show('roo-ls.preview', { mode = command.fargs[1], whole = command.bang }, command.smods)
end, { nargs = '?', bang = true, desc = 'Preview the instructions of a Roo mode', complete = complete_mode })

vim.api.nvim_create_user_command('RooInspect', function(command)
  require('roo-ls.preview').show('roo-ls.inspect', { mode = command.fargs[1] }, command.smods)
end, { nargs = '?', desc = 'Inspect one Roo mode, or all of them', complete = complete_mode })

vim.api.nvim_create_user_command('RooNewSkill', function(command)
  require('roo-ls.files').write('roo-ls.newSkill', { name = command.args })
end, { nargs = 1, desc = 'Create a skill' })

vim.api.nvim_create_user_command('RooNewCommand', function(command)
  require('roo-ls.files').write('roo-ls.newCommand', { name = command.args })
end, { nargs = 1, desc = 'Create a slash command' })

vim.api.nvim_create_user_command('RooImport', function(command)
  local file = vim.uri_from_fname(vim.fn.fnamemodify(command.fargs[1], ':p'))
  require('roo-ls.files').write('roo-ls.import', { file = file, force = command.bang })
end, { nargs = 1, bang = true, desc = 'Add the modes and rules of an export', complete = 'file' })

vim.api.nvim_create_user_command('RooExport', function(command)
  require('roo-ls.files').export(command.args)
end, { nargs = 1, desc = 'Put a mode with its rules into a new buffer', complete = complete_mode })

vim.api.nvim_create_user_command('RooEnqueue', function(command)
  require('roo-ls.enqueue').from_lines(command.line1, command.line2, command.args, command.bang)
end, { range = true, nargs = '?', bang = true, desc = 'Queue a task that links to these lines' })

vim.api.nvim_create_user_command('RooPlan', function(command)
  local lines = command.range > 0 and { command.line1, command.line2 } or nil
  require('roo-ls.tasks').plan(command.args, lines, command.smods)
end, { range = true, nargs = '?', desc = 'Have the Planner split a goal into tasks' })

vim.api.nvim_create_user_command('RooStatus', function(command)
  require('roo-ls.tasks').status(command.smods)
end, { desc = 'Show what is running, what is ready, and what needs you' })
