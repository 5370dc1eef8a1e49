//! Files that other programs have open, other drives, and names in another letter case.

use std::fs::File;
use std::io::Write;

use serde_json::json;

use crate::common::{LOG, QUEUE, Ran, Sandbox, line, until};

#[test]
fn a_change_waits_for_a_program_that_has_the_queue_open_and_keeps_what_that_writes() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let mut queue = File::options().append(true).open(sandbox.path(QUEUE)).unwrap();
    let child = sandbox.command(&["queue", "remove", "ROO#A"]).spawn().unwrap();
    let names = || std::fs::read_dir(sandbox.path(".rooroo")).unwrap().flatten().map(|entry| entry.file_name());
    until(|| names().any(|name| name.to_string_lossy().ends_with(".tmp")));
    queue.write_all(line("ROO#B", json!({})).as_bytes()).unwrap();
    drop(queue);
    Ran::wait_for(child).exits(0);
    assert_eq!((sandbox.queued(), sandbox.objects(LOG).len()), (vec!["ROO#B".to_owned()], 1));
}

#[test]
fn a_queue_that_stays_open_is_not_changed_and_nothing_is_logged() {
    let sandbox = Sandbox::with_tasks(&["ROO#A"]);
    let before = sandbox.contents();
    let _open = File::open(sandbox.path(QUEUE)).unwrap();
    sandbox.run(&["queue", "remove", "ROO#A"]).exits(2).says("close the program that has it open");
    assert_eq!(sandbox.contents(), before);
}

/// Under Wine and on GitHub, the crate and the temporary folder are on two drives.
#[test]
fn a_path_that_is_shown_leads_to_its_file_from_any_drive() {
    let (sandbox, current) = (Sandbox::new("@@ .roorules\nOld."), env!("CARGO_MANIFEST_DIR"));
    let mut check = sandbox.command(&["--check", "--format", "concise"]);
    let ran = Ran::of(check.arg(sandbox.path("")).current_dir(current));
    let shown = ran.out.split(":1:1").next().unwrap();
    assert!(std::path::Path::new(current).join(shown).is_file(), "{}", ran.out);
}

#[test]
fn names_in_another_case_are_previewed_migrated_and_put_right() {
    let sandbox = Sandbox::new("@@ agents.md\nFIRST\n@@ .Roorules\nSECOND\n@@ .roo/Rules-Code/a.md\nTHIRD\n");
    let previews_all = || sandbox.run(&["preview", "code"]).exits(0).says("FIRST").says("SECOND").says("THIRD");
    previews_all();
    sandbox.run(&["migrate"]).exits(0);
    previews_all();
    sandbox.run(&["--check"]).says("not on Linux");
    sandbox.run(&["--check", "--fix", "--unsafe-fixes"]).exits(0);
    assert_eq!(sandbox.files(), [".roo/rules/01-roorules.md", ".roo/rules-code/a.md", "AGENTS.md"]);
}
