// What the tours that run tasks share.

export const TERMINAL = '.terminal-wrapper.active .xterm-rows';

export const reportText = (status, more) => JSON.stringify({ status, message: 'So.', ...more });
/** The command with which the stand-in for roo ends its turn with this report. */
export const report = (status, more) => `result '${JSON.stringify(reportText(status, more))}'`;

/** Returns the new task's id. */
export const enqueue = (disk, folder, goal, ...more) =>
  disk.cli('-C', `../${folder}`, 'queue', 'add', '--mode=rooroo-developer', `--goal=${goal}`, ...more).trim();

export const events = (disk, folder) => JSON.parse(disk.cli('-C', `../${folder}`, 'log', '--format=json')).events;

/** Makes `folder` a git repository with the team, these settings under `agent`, and an empty queue. */
export function addProject(disk, folder, agent) {
  disk.write(`${folder}/README.md`, '# A project\n');
  disk.write(`${folder}/.gitignore`, '.vscode\n');
  disk.run(folder, disk.bundled, 'init', '--team');
  disk.write(`${folder}/.roo/roo-ls.yaml`, { agent });
  disk.commit(folder);
}

/** The files and the report with which a stand-in plans these goals, as steps that follow each other. */
export function planOf(...goals) {
  const steps = goals.map((goal, index) => ({
    taskId: `ROO#STEP_${index}`,
    suggested_mode: 'rooroo-developer',
    context_file_path: `.rooroo/tasks/ROO#STEP_${index}/context.md`,
    goal_for_expert: goal,
    plan_id: 'ROO#PLAN',
    auto_proceed_plan: true,
  }));
  const write = ({ context_file_path: file }) => `mkdir -p "$(dirname '${file}')"; echo Do it. >'${file}'`;
  const lines = steps.map((step) => JSON.stringify(step)).join('\n');
  return { script: steps.map(write).join('; '), fields: { queue_tasks_json_lines: lines } };
}

export const header = (ui) => ui.pane('Tasks').locator('.pane-header');
export const seeNoRunner = (ui) => ui.seeRows('Tasks', /^(?!.*(A runner is active|Running in)).+/s);
export const seeEnd = (ui) => ui.seeNo('[id="status.runningTasks"]');

export async function showTasks(ui) {
  await ui.showContainer('roo-ls');
  await ui.widenSideBar(560);
  await ui.setExpanded(ui.pane('Modes').locator('.pane-header'), false);
}
