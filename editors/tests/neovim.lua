-- What a user does in Neovim. test_neovim.py runs one scenario at a time, and checks the disk afterwards.

local function wait(what, holds)
  assert(vim.wait(20000, holds, 20), 'waited in vain for ' .. what)
end

local function edit(file)
  vim.cmd.edit(vim.fn.fnameescape(file))
  wait('the server to attach to ' .. file, function()
    return #vim.lsp.get_clients({ name = 'roo_ls', bufnr = 0 }) == 1
  end)
end

local function text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), '\n')
end

local function shows(buf, wanted)
  wait(wanted, function()
    return text(buf):find(wanted, 1, true) ~= nil
  end)
end

local function has_code(code)
  return vim.iter(vim.diagnostic.get(0)):any(function(diagnostic)
    return diagnostic.code == code
  end)
end

local function see(code)
  wait(code, function()
    return has_code(code)
  end)
end

local function act(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title, 1, true) ~= nil
    end,
  })
end

local notices = {}
vim.notify = function(message)
  table.insert(notices, message)
end

local function notice(wanted)
  wait(wanted .. ' among the notices', function()
    return table.concat(notices):find(wanted, 1, true) ~= nil
  end)
  notices = {}
end

vim.ui.select = function(items, _, choose)
  choose(items[1], 1)
end

local function split_buffer()
  wait('a split', function()
    return vim.fn.winnr('$') == 2
  end)
  return vim.fn.winbufnr(2)
end

local function hover(wanted)
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  local client = vim.lsp.get_clients({ name = 'roo_ls', bufnr = 0 })[1]
  local said = client:request_sync('textDocument/hover', params, 20000, 0).result.contents.value
  assert(said:find(wanted, 1, true), said)
end

local function has_symbol(wanted)
  vim.lsp.buf.document_symbol({
    on_list = function(list)
      vim.notify(list.items[1].text)
    end,
  })
  notice(wanted)
end

local scenarios = {}

function scenarios.fix()
  edit('.roomodes')
  assert(vim.bo.filetype == 'yaml')
  see('invalid-group')
  vim.fn.search('Read')
  act('read')
  wait('the error to clear', function()
    return not has_code('invalid-group')
  end)
  vim.cmd.write()
end

function scenarios.move()
  edit('.roo/rules_code/tabs.md')
  see('misplaced-file')
  act('Move it')
  wait('the buffer to follow', function()
    return vim.endswith(vim.api.nvim_buf_get_name(0), '.roo/rules-code/tabs.md')
  end)
  edit('.roomodes')
  vim.fn.search('slug: \\zsreview')
  vim.lsp.buf.rename('audit')
  shows(0, 'slug: audit')
end

function scenarios.preview()
  scenarios.fix()
  assert(vim.deep_equal(vim.fn.getcompletion('RooPreview re', 'cmdline'), { 'review' }))
  vim.cmd.RooPreview('nothing')
  notice('there is no mode `nothing`')

  vim.cmd.RooPreview()
  local preview = split_buffer()
  shows(preview, 'Be brief.')
  assert(vim.fn.winnr() == 1 and not vim.bo[preview].modifiable and vim.bo[preview].filetype == 'markdown')

  edit('.roo/rules-review/tone.md')
  vim.cmd('normal! A Be kind 🙂.')
  shows(preview, 'Be brief. Be kind 🙂.')
  assert(text(preview) .. '\n' == vim.fn.system({ 'roo-ls', 'preview', 'review' }):gsub('brief%.', '%0 Be kind 🙂.'))

  vim.cmd.wincmd('l')
  vim.fn.search('Be kind')
  vim.cmd.normal({ vim.keycode('<C-]>'), bang = true })
  wait('the jump to the source', function()
    return vim.endswith(vim.api.nvim_buf_get_name(0), 'tone.md')
  end)
end

function scenarios.inspect()
  scenarios.fix()
  vim.cmd.RooInspect()
  shows(split_buffer(), 'rooroo-planner')
  vim.cmd.only()
  vim.cmd('RooPreview! review')
  shows(split_buffer(), 'You review changes.')
  vim.cmd.only()

  vim.lsp.codelens.enable()
  wait('the lenses', function()
    return #vim.lsp.codelens.get({ bufnr = 0 }) > 1
  end)
  vim.ui.select = function(items, _, choose)
    choose(items[2], 2)
  end
  vim.fn.search('slug: review')
  vim.lsp.codelens.run()
  shows(split_buffer(), 'tone.md')
  assert(vim.endswith(vim.fn.bufname(split_buffer()), 'review.inspect.md'))
end

function scenarios.follow()
  scenarios.fix()
  edit('.roo/rules-review/tone.md')
  vim.cmd.RooPreview()
  shows(split_buffer(), 'Be brief.')
  os.rename('.roo/rules-review/tone.md', '.roo/rules-review/voice.md')
  shows(split_buffer(), 'voice.md')
  wait('the old name to go', function()
    return not text(split_buffer()):find('tone.md', 1, true)
  end)
  vim.cmd('edit .roomodes | bwipeout tone.md')

  vim.fn.search('slug: \\zsreview')
  vim.lsp.buf.rename('audit')
  notice('undo does not reach every file')
  shows(split_buffer(), 'rules-audit/voice.md')
end

function scenarios.undo_rename()
  scenarios.fix()
  vim.fn.search('slug: \\zsreview')
  vim.lsp.buf.rename('audit')
  notice(':copen lists the mentions')
  assert(vim.iter(vim.fn.getqflist()):any(function(item)
    return item.text == 'Ask for a review.'
  end))
  vim.cmd('silent wall')
  vim.cmd.undo()
  notice('some files still use audit')
end

function scenarios.skills_and_sharing()
  scenarios.fix()
  vim.cmd('RooNewSkill Release notes')
  shows(0, 'name: release-notes')
  see('unfilled-placeholder')
  vim.fn.search('release-notes')
  hover('offered to every mode')
  has_symbol('release-notes')
  vim.cmd.RooNewCommand('ship')
  shows(0, 'prompt of this command')
  see('unfilled-placeholder')
  has_symbol('/ship')
  edit('.roo/mcp.json')
  vim.fn.search('docs')
  hover('It can be used by')
  has_symbol('docs')

  vim.cmd.RooExport('review')
  shows(0, 'Be brief.')
  vim.cmd('%s/Be brief/Be kind/ | write my\\ export.yaml | close')
  vim.cmd('RooImport my\\ export.yaml')
  notice('exists with different content')
  vim.cmd('RooImport! my\\ export.yaml')
  wait('the import', function()
    return vim.fn.readfile('.roo/rules-review/tone.md')[1] == 'Be kind.'
  end)
end

function scenarios.refused()
  edit('web/pay.py')
  vim.cmd('normal! O# New')
  vim.cmd('RooEnqueue First.')
  wait('the reminder to save', function()
    return vim.fn.execute('messages'):find('Save web/pay.py') or table.concat(notices):find('Save web/pay.py')
  end)
  vim.cmd.write()
  vim.ui.input = function(_, confirm)
    vim.fn.writefile({ 'web/' }, '.rooignore')
    confirm('A long thought.')
  end
  vim.cmd('1RooEnqueue')
  notice('cannot link')
  edit('.roomodes')
  vim.ui.input = function(options, confirm)
    confirm(options.default)
  end
  vim.cmd('1RooEnqueue')
  notice('queued')
end

function scenarios.extras()
  vim.lsp.config('roo_ls', { settings = { ['roo-ls'] = { preview = { language = 'de' } } } })
  vim.lsp.codelens.enable()
  vim.lsp.inlay_hint.enable()
  edit('.roo/rules/01-project.md')
  wait('a lens and a hint', function()
    return #vim.lsp.codelens.get({ bufnr = 0 }) == 1 and #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 1
  end)
  vim.lsp.codelens.run()
  wait('the preview', function()
    return vim.fn.winnr('$') == 2
  end)
  shows(vim.fn.winbufnr(2), 'Deutsch')
end

function scenarios.enqueue()
  edit('web/pay.py')
  vim.fn.search('TODO')
  act('Enqueue for rooroo-developer')
  notice('queued ROO#TASK_')

  local problem = { lnum = 2, col = 11, message = 'charge is not defined', source = 'checker' }
  vim.diagnostic.set(vim.api.nvim_create_namespace('checker'), 0, { problem })
  vim.fn.search('charge')
  act('Enqueue for rooroo-developer')
  notice('queued')

  vim.cmd('1,3RooEnqueue! Split it.')
  notice('queued')

  vim.ui.input = function(options, confirm)
    confirm(options.default .. '!')
  end
  vim.cmd('2RooEnqueue')
  notice('queued')
end

function scenarios.open_queue()
  edit('.rooroo/queue.jsonl')
  local queue = vim.api.nvim_get_current_buf()
  vim.cmd.split()
  edit('web/pay.py')
  vim.cmd('RooEnqueue Second.')
  shows(queue, 'Second.')
  assert(not vim.bo[queue].modified, 'an unchanged queue is reloaded')

  vim.fn.setbufline(queue, 1, (vim.fn.getbufline(queue, 1)[1]:gsub('First', 'Mine')))
  vim.cmd('RooEnqueue Third.')
  shows(queue, 'Third.')
  -- Neovim would ask before it writes over a file that has changed, and nobody is there to answer.
  vim.fn.writefile(vim.fn.getbufline(queue, 1, '$'), '.rooroo/queue.jsonl')
end

function scenarios.plan()
  scenarios.fix()
  edit('web/pay.py')
  vim.cmd('normal! O# New')
  vim.cmd('1,2RooPlan Add refunds')
  notice('save this file first')
  vim.cmd.write()

  vim.ui.input = function(_, confirm)
    confirm('--Add "refunds" for 100% of $HOME')
  end
  vim.cmd('2,3RooPlan')
  assert(vim.bo.buftype == 'terminal')
  shows(0, 'Which currency?')
  vim.fn.chansend(vim.bo.channel, 'Euro\n')
  assert(vim.fn.jobwait({ vim.bo.channel }, 20000)[1] == 0, text(0))
end

function scenarios.status()
  scenarios.fix()
  vim.cmd('botright RooStatus')
  local status = split_buffer()
  shows(status, 'First.')
  shows(status, 'Nothing needs a person.')
  assert(not vim.bo[status].modifiable)

  local id = text(status):match('ROO#%S+')
  vim.fn.system({ 'roo-ls', 'queue', 'dispatch' })
  vim.fn.system({ 'roo-ls', 'queue', 'report', id }, '{"status": "Failed", "message": "No luck."}')
  vim.cmd.RooStatus()
  shows(status, 'failed: ' .. id)
  assert(vim.fn.winnr('$') == 2, 'the window is used again')

  vim.fn.writefile({ 'agent: [' }, '.roo/roo-ls.yaml')
  vim.cmd.RooStatus()
  notice('.roo/roo-ls.yaml')
end

function scenarios.attach()
  vim.cmd.edit('../other/a.py')
  -- Neovim would start the server in a scheduled call, and those run in order.
  local has_had_its_turn = false
  vim.schedule(function()
    has_had_its_turn = true
  end)
  wait('the scheduled calls', function()
    return has_had_its_turn
  end)
  assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0)

  edit('web/pay.py')
  assert(vim.bo.omnifunc:find('lsp') == nil and vim.fn.maparg('K', 'n') == '', 'a source file keeps its own keys')
  edit('.roo/rules/no-extension')
  edit('.roorules-review')
  assert(vim.bo.filetype == 'markdown' and vim.fn.maparg('K', 'n') ~= '')
  assert(#vim.lsp.get_clients() == 1)

  vim.cmd.checkhealth('roo-ls')
  shows(0, 'OK roo-ls ')
  shows(0, 'Serving ' .. vim.fn.getcwd())
end

scenarios[arg[1]]()
