//! The commands that queue and run tasks.

mod console;
mod handover;
mod links;
mod list;
mod log;
mod queue;
mod run;
mod status;
mod usage;

use super::CommandResult;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add, list and rearrange the tasks in .rooroo/queue.jsonl
    #[command(subcommand, after_help = queue::EXAMPLES)]
    Queue(queue::Action),
    /// Show the activity log
    Log(log::Arguments),
    /// Run the first task that is ready, and the rest of its plan, with the roo agent
    Run(run::Run),
    /// Split a goal into tasks with the Planner, and queue them
    Plan(run::Plan),
    /// Answer the question of the task that is waiting, and go on as `run` does
    Answer(run::Answer),
    /// Give one prompt to a fresh agent, round after round, until the work is complete
    Loop(run::Loop),
    /// Open Roo's interactive screen, with the workspace's arguments for a mode
    Chat(run::Chat),
    /// Stop the run in this workspace, or one of its tasks; what is stopped stays in the queue
    Stop(run::Stop),
    /// Show what is running, what is ready, and everything that needs a person
    Status(status::Arguments),
    /// Put back the files that a task changed in the workspace
    Undo(run::Undo),
}

pub fn run(command: Command) -> CommandResult {
    // Past a limit on the size of files, a write should fail like one to a full disk instead of killing the program.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    match command {
        Command::Queue(action) => queue::run(action),
        Command::Log(arguments) => log::run(&arguments),
        Command::Run(arguments) => arguments.run(),
        Command::Plan(arguments) => arguments.run(),
        Command::Answer(arguments) => arguments.run(),
        Command::Loop(arguments) => arguments.run(),
        Command::Chat(arguments) => arguments.run(),
        Command::Stop(arguments) => arguments.run(),
        Command::Status(arguments) => status::run(&arguments),
        Command::Undo(arguments) => arguments.run(),
    }
}
