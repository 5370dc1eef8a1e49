-- Decides from file names which files belong to Roo.

local M = {}

---@param name string
---@return boolean
local function marks_workspace(name)
  return name == '.roo'
    or name == '.rooroo'
    or name == '.rooignore'
    or vim.startswith(name, '.roomodes')
    or vim.startswith(name, '.roorules')
    or vim.startswith(name, '.clinerules')
end

---Returns the nearest folder above the buffer's file that has Roo configuration, without leaving its repository.
---@param buf integer
---@return string?
function M.root(buf)
  local file = vim.api.nvim_buf_get_name(buf)
  if file == '' or vim.bo[buf].buftype ~= '' or file:match('^%a[%w+.-]+://') then
    return nil
  end
  local below = vim.fs.normalize(file)
  if vim.fs.basename(below) == 'custom_modes.yaml' then
    return vim.fs.dirname(below)
  end
  local home = vim.fs.normalize(vim.uv.os_homedir() or '')
  for folder in vim.fs.parents(below) do
    -- The buffer's own path counts even if the file has never been saved.
    local names = { vim.fs.basename(below) }
    for name in vim.fs.dir(folder) do
      table.insert(names, name)
    end
    local is_root = vim.iter(names):any(function(name)
      return marks_workspace(name) and not (name == '.roo' and folder == home)
    end)
    if is_root and not marks_workspace(vim.fs.basename(folder)) then
      return folder
    elseif vim.list_contains(names, '.git') then
      return nil
    end
    below = folder
  end
  return nil
end

---Whether a buffer is Roo's configuration or a preview, and not a source file.
---@param buf integer
---@return boolean
function M.is_roo_file(buf)
  local file = vim.api.nvim_buf_get_name(buf)
  local parts = vim.split(vim.fs.normalize(file), '/')
  local name = parts[#parts]
  return vim.startswith(file, 'roo-preview:')
    or name == 'custom_modes.yaml'
    or name:match('^AGENTS?%..*md$') ~= nil
    or vim.list_contains(parts, '.agents')
    or vim.iter(parts):any(marks_workspace)
end

return M
