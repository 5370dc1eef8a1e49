//! The help of the command line.

use crate::common::Sandbox;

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

#[test]
fn an_option_for_fixes_says_what_else_it_needs() {
    let sandbox = Sandbox::new("@@ .roo/rules/a.md\nUse tabs.\n");
    sandbox.run(&["--check", "--unsafe-fixes"]).exits(0).says("`--unsafe-fixes` needs `--fix`");
    sandbox.run(&["--unsafe-fixes"]).exits(2).says("needs `--check` and `--fix`");
    sandbox.run(&["--fix"]).exits(2).says("needs `--check`");
    assert!(!sandbox.run(&["--check", "--diff", "--unsafe-fixes"]).exits(0).err.contains("needs"));
}

#[test]
fn the_summary_counts_infos_and_fixes() {
    let mode = "{slug: a, name: A, roleDefinition: R., whenToUse: W., groups: [browser]}";
    let sandbox = Sandbox::new(&format!("@@ .roomodes\ncustomModes: [{mode}]\n"));
    sandbox.run(&["--check"]).exits(0).says("Checked 1 file: 1 info.").says("1 fixable with `--fix`.");
}

#[test]
fn bash_completes_the_subcommands_of_help_queue() {
    let script = Sandbox::new("").run(&["completions", "bash"]).exits(0).out;
    let options = script.lines().skip_while(|line| !line.ends_with("help__subcmd__queue)")).nth(1).unwrap();
    assert!(options.contains("add") && options.contains("list"), "{options}");
}
