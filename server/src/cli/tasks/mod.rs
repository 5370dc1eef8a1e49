//! The commands that queue and run tasks.

mod console;
mod links;
mod list;
mod log;
mod queue;
mod run;
mod spending;
mod transcript;

use super::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add, list and rearrange the tasks in .rooroo/queue.jsonl
    Queue(queue::Arguments),
    /// Show the activity log
    Log(log::Arguments),
    /// Have the roo agent do the first task that is ready, and the rest of its plan
    Run(run::Run),
    /// Have the Planner split a goal into tasks, and queue them
    Plan(run::Plan),
    /// Answer the question of the task that is waiting, and go on as `run` does
    Answer(run::Answer),
    /// Give one prompt to a fresh agent, round after round, until the work is complete
    Loop(run::Loop),
    /// Open Roo's interactive screen, with the workspace's arguments for a mode
    Chat(run::Chat),
    /// End the workspace's runner, as SIGTERM does; its tasks stay in the queue
    Stop(run::Stop),
}

pub fn run(command: Command) -> Outcome {
    // Past a limit on the size of files, a write should fail like one to a full disk instead of killing the program.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    match command {
        Command::Queue(arguments) => queue::run(arguments),
        Command::Log(arguments) => log::run(&arguments),
        Command::Run(arguments) => arguments.run(),
        Command::Plan(arguments) => arguments.run(),
        Command::Answer(arguments) => arguments.run(),
        Command::Loop(arguments) => arguments.run(),
        Command::Chat(arguments) => arguments.run(),
        Command::Stop(_) => run::stop(),
    }
}
