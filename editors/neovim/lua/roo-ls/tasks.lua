-- Plans a goal and shows the state of the tasks, by starting the roo-ls command line.

local server = require('roo-ls.client')

local M = {}

---Returns the command line that runs the server's program in the client's workspace.
---@param client vim.lsp.Client
---@param arguments string[]
---@return string[]
local function command_line(client, arguments)
  local command = client.config.cmd
  local program = type(command) == 'table' and command[1] or 'roo-ls'
  return vim.list_extend({ program, '-C', client.root_dir }, arguments)
end

---Runs `roo-ls plan` in a terminal, where the Planner can ask its questions.
---@param goal string Empty to ask for one.
---@param lines? [integer, integer] The first and last line of the current buffer that the briefing links to.
---@param modifiers table Where the split opens, as in `smods`.
function M.plan(goal, lines, modifiers)
  local client = server.current()
  if not client then
    return
  elseif lines and vim.bo.modified then
    return server.notify('save this file first, because the Planner reads what is on disk')
  end
  local link = lines and ('--link=%s:%d-%d'):format(vim.api.nvim_buf_get_name(0), lines[1], lines[2])

  ---@param text? string
  local function start(text)
    if text and vim.trim(text) ~= '' then
      -- The space keeps a goal from being read as a flag. `--` cannot, because what follows it goes to `roo`.
      local arguments = { 'plan', vim.startswith(text, '-') and ' ' .. text or text, link }
      vim.cmd.new({ mods = modifiers })
      vim.fn.jobstart(command_line(client, arguments), { term = true })
      vim.cmd.startinsert()
    end
  end
  if goal == '' then
    vim.ui.input({ prompt = 'Goal to plan: ' }, start)
  else
    start(goal)
  end
end

---Shows `text` in the status window of this tab page, which is opened if there is none.
---@param text string
---@param modifiers table
local function show_status(text, modifiers)
  local window = vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(candidate)
    return vim.bo[vim.api.nvim_win_get_buf(candidate)].filetype == 'roostatus'
  end)
  if window then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd.new({ mods = modifiers })
    vim.cmd('setlocal buftype=nofile bufhidden=wipe nobuflisted noswapfile filetype=roostatus')
  end
  vim.bo.modifiable = true
  vim.api.nvim_buf_set_lines(0, 0, -1, false, vim.split(vim.trim(text), '\r?\n'))
  vim.bo.modifiable = false
end

---Shows the output of `roo-ls status`.
---@param modifiers table Where the split opens, as in `smods`.
function M.status(modifiers)
  local client = server.current()
  if not client then
    return
  end
  ---@param result vim.SystemCompleted
  local function on_exit(result)
    -- The exit status is 3 if a task needs a person.
    if result.code == 0 or result.code == 3 then
      show_status(result.stdout .. '\n' .. result.stderr, modifiers)
    else
      server.notify(vim.trim(result.stderr))
    end
  end
  vim.system(command_line(client, { 'status' }), {}, vim.schedule_wrap(on_exit))
end

return M
