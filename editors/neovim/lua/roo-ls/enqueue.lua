-- Queues tasks.

local server = require('roo-ls.client')

local M = {}

---@class roo_ls.Expert
---@field slug string
---@field whenToUse? string

---@class roo_ls.Task
---@field mode? string
---@field goal? string
---@field links { uri: string, range?: lsp.Range }[]
---@field front? boolean
---@field experts? roo_ls.Expert[]

---The last goal that was typed but not queued. The next prompt for a goal starts with it.
---@type string?
local unqueued_goal

---@param task roo_ls.Task
---@param client? vim.lsp.Client
function M.submit(task, client)
  client = client or server.current()
  if client then
    server.execute(client, 'roo-ls.enqueue', task, function(result)
      unqueued_goal = nil
      server.notify(('queued %s for %s'):format(result.taskId, task.mode), vim.log.levels.INFO)
    end)
  end
end

---@param expert roo_ls.Expert
---@return string
local function describe(expert)
  local purpose = (expert.whenToUse or ''):gsub('%s+', ' ')
  return purpose == '' and expert.slug or ('%s: %s'):format(expert.slug, vim.fn.strcharpart(purpose, 0, 100))
end

---Asks for the expert if there is a choice, and for the goal if there is none, and then queues the task.
---@param task roo_ls.Task
---@param suggestion? string A goal for the user to confirm or change.
function M.ask(task, suggestion)
  -- A picker may have a buffer of its own, to which no client is attached.
  local client = server.current()

  ---@param expert? roo_ls.Expert
  local function with_expert(expert)
    ---@param goal? string
    local function with_goal(goal)
      if expert and goal and vim.trim(goal) ~= '' then
        unqueued_goal = goal
        M.submit({ mode = expert.slug, goal = goal, links = task.links, front = task.front }, client)
      end
    end
    if task.goal then
      with_goal(task.goal)
    elseif expert then
      vim.ui.input({ prompt = ('Goal for %s: '):format(expert.slug), default = unqueued_goal or suggestion }, with_goal)
    end
  end

  if #task.experts == 1 then
    with_expert(task.experts[1])
  else
    vim.ui.select(task.experts, { prompt = 'Expert', format_item = describe }, with_expert)
  end
end

---@param actions? lsp.CodeAction[]
---@param name string
---@return roo_ls.Task?
local function argument_of(actions, name)
  local action = vim.iter(actions or {}):find(function(candidate)
    return candidate.command and candidate.command.command == name and not candidate.command.arguments[1].briefing
  end)
  return action and action.command.arguments[1]
end

---Queues a task that links to some lines of the current buffer. A TODO on them suggests the goal.
---@param first integer
---@param last integer
---@param goal string Empty to ask for one.
---@param front boolean
function M.from_lines(first, last, goal, front)
  local client = server.current()
  if not client then
    return
  end
  local params = {
    textDocument = vim.lsp.util.make_text_document_params(0),
    range = { start = { line = first - 1, character = 0 }, ['end'] = { line = last, character = 0 } },
    context = { diagnostics = {}, only = { 'refactor.enqueue' } },
  }
  client:request('textDocument/codeAction', params, function(failure, actions)
    local task, noted = argument_of(actions, 'roo-ls.askAndEnqueue'), argument_of(actions, 'roo-ls.enqueue')
    if task then
      task.goal, task.front = goal ~= '' and goal or nil, front
      M.ask(task, noted and noted.goal)
    else
      local cause = 'the workspace has no experts (`roo-ls init --team` adds them), or they cannot read this file'
      server.notify(failure and failure.message or 'cannot queue a task: ' .. cause)
    end
  end, 0)
end

---Reloads the queue and the log if they have changed on disk. Neovim would otherwise wait for the next change of focus,
---and the server would keep using the outdated buffer.
---@param root string
function M.reload_queue(root)
  local folder = vim.fs.joinpath(vim.fs.normalize(root), '.rooroo/')
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    local file = vim.fs.normalize(vim.api.nvim_buf_get_name(buf))
    local is_stream = vim.startswith(file, folder) and vim.endswith(file, '.jsonl')
    if is_stream and vim.o.autoread and vim.api.nvim_buf_is_loaded(buf) and not vim.bo[buf].modified then
      vim.cmd.checktime(buf)
    end
  end
end

return M
