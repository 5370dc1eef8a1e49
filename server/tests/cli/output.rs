//! `--color`, `--quiet`, and the width of tables.

use unicode_width::UnicodeWidthStr;

use crate::common::{Ran, Sandbox};

#[test]
fn every_table_fits_80_columns() {
    let listings =
        ["inspect", "inspect code", "modes", "preview code --explain", "rule", "queue list", "log --summary"];
    for sample in ["clean", "mistakes", "team"].map(Sandbox::sample) {
        for listing in listings.iter().chain(&["modes --can-use execute_command", "--check --statistics"]) {
            let arguments: Vec<&str> = listing.split(' ').collect();
            let printed = Ran::of(sample.command(&arguments).env("COLUMNS", "80")).out;
            // A sentence may be longer, since a terminal wraps it without harm.
            let mut rows = printed.lines().filter(|line| line.contains("  "));
            assert!(rows.all(|row| row.width() <= 80), "{listing}:\n{printed}");
        }
    }
}

#[test]
fn a_row_stays_whole_in_a_pipe() {
    let row = "Roo refuses it, and loads none of its modes; `roo-ls --check` says why";
    Sandbox::sample("mistakes").run(&["inspect"]).exits(0).says(row);
}

#[test]
fn the_color_flag_wins_over_the_environment() {
    let sandbox = Sandbox::sample("mistakes");
    let forced = sandbox.run(&["--check", "--color", "always"]).exits(1);
    assert!(forced.out.contains("\x1b["), "{}", forced.out);
    assert!(sandbox.run(&["--color=always", "preview", "nobody"]).exits(2).err.contains("\x1b["));

    let mut command = sandbox.command(&["--color", "never", "--check"]);
    let plain = Ran::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).exits(1);
    assert!(!plain.out.contains('\x1b') && !plain.err.contains('\x1b'), "{}", plain.out);
    assert!(!sandbox.run(&["modes", "--format", "json", "--color", "always"]).out.contains('\x1b'));
}

#[test]
fn quiet_leaves_results_and_errors() {
    let clean = Sandbox::sample("clean").run(&["--check", "--quiet"]).exits(0);
    assert_eq!((&*clean.out, &*clean.err), ("", ""));

    let sandbox = Sandbox::sample("mistakes");
    let quiet = sandbox.run(&["-q", "--check"]).exits(1);
    assert_eq!((quiet.out, &*quiet.err), (sandbox.run(&["--check"]).out, ""));
    sandbox.write(".roo/roo-ls.yaml", "target: moo\n");
    sandbox.run(&["--check", "--quiet"]).exits(2).says("moo");
}
