//! The help of the command line.

use crate::common::Sandbox;

/// A command's arguments are built late, and a doc comment on one of their structs would replace its summary then.
#[test]
fn each_command_opens_its_help_with_the_summary_that_lists_it() {
    let sandbox = Sandbox::new("");
    let listing = sandbox.run(&["-h"]).exits(0).out;
    let commands = listing.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = commands.filter_map(|line| line.trim().split_once("  ")).collect();
    assert!(commands.len() > 15, "{listing}");
    for (names, summary) in commands.into_iter().filter(|(name, _)| *name != "help") {
        let help = sandbox.run(&[names.split(',').next().unwrap(), "-h"]).exits(0).out;
        assert!(help.starts_with(summary.trim()), "{names}: {help}");
    }
}
