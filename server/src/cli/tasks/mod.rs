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
pub enum Command {
    Queue(queue::Arguments),
    Log(log::Arguments),
    Run(run::Run),
    Plan(run::Plan),
    Answer(run::Answer),
    Loop(run::Loop),
    Chat(run::Chat),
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
