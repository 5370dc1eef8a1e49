//! What must hold for the fixes of all lints together, on random modes files.

use fastrand::Rng;

use super::{Selection, check, fix};
use crate::model::settings::Level;
use crate::snapshot::{Content, layout};
use crate::testing::Fixture;
use crate::workspace::Workspace;

/// For each key, values that Roo accepts and then some that it refuses.
const FIELDS: [(&str, &[&str], &[&str]); 6] = [
    ("name", &["Review", "'It''s'", "“A”", "Fix #1"], &["2024", "", "[a, b]"]),
    (
        "roleDefinition",
        &["You review.", "|\n      One.\n      Two. # kept", "\"a\\nb\" # why"],
        &["Job: review", "1.50"],
    ),
    ("whenToUse", &["Always.", "''", ">-\n      Before\n      a merge."], &["", "null", "true"]),
    ("customInstruction", &["Be brief."], &[]),
    ("source", &["project"], &["team", ""]),
    (
        "groups",
        &[
            "[read, browser] # tools",
            "[browser]",
            "[&web browser, edit]\n    note: *web",
            "\n      - browser # old\n      - - edit\n        - fileRegex: '\\\\.md$'",
            "\n      - [browser, {}]\n      # keep\n      - \"command\"",
        ],
        &["[Read, read, read]", "[edit, [edit, {fileRegex: '*.md'}]]", "[[edit, {fileRegex: }], browser]", "read"],
    ),
];

fn random_file(random: &mut Rng) -> String {
    let mut text = String::from("# The team's modes\ncustomModes:\n");
    for number in 0..random.usize(1..4) {
        text += &format!("  - slug: m{number}\n");
        let mut fields = FIELDS.to_vec();
        random.shuffle(&mut fields);
        for (key, good, bad) in fields {
            let values = if random.u8(..12) == 0 && !bad.is_empty() { bad } else { good };
            if ["name", "roleDefinition", "groups"].contains(&key) || random.bool() {
                text += &format!("    {key}: {}\n", random.choice(values).unwrap());
            }
        }
    }
    if random.bool() { text.replace('\n', "\r\n") } else { text }
}

fn with_modes(base: &Workspace, text: &str) -> Workspace {
    let mut snapshot = base.snapshot.clone();
    snapshot.put(layout::ROOMODES, Content::new(text));
    base.with_snapshot(snapshot)
}

/// The comments of the modes file. A `#` without a space after it is text that was cut off.
fn comments_of(workspace: &Workspace) -> Vec<&str> {
    let file = &workspace.modes().files[0];
    let comments = crate::syntax::comments(file.text(), file.parsed.root.as_ref());
    comments.iter().map(|span| span.text(file.text())).filter(|comment| comment.starts_with("# ")).collect()
}

#[test]
fn a_safe_fix_changes_nothing_that_roo_had_loaded() {
    let (fixture, mut random, mut fixed_files) = (Fixture::new("@@ .roorules-m0\nBe kind.\n"), Rng::with_seed(3), 0);
    let loaded = |workspace: &Workspace| -> Vec<_> {
        workspace.modes().all.iter().map(|mode| (mode.to_json(), workspace.prompt(mode).text())).collect()
    };
    for _ in 0..400 {
        let text = random_file(&mut random);
        let before = with_modes(&fixture.workspace(), &text);
        let fixed = fix::converge(&before, &Selection::default(), |_, fix| fix.is_safe);
        if before.modes().files[0].loads() {
            assert_eq!(loaded(&before.with_snapshot(fixed.plan.snapshot)), loaded(&before), "{text}");
            fixed_files += usize::from(fixed.count > 0);
        }
    }
    assert!(fixed_files > 50, "only {fixed_files} files had a fix");
}

#[test]
fn all_fixes_converge_and_keep_comments_and_line_ends() {
    let (fixture, mut random) = (Fixture::default(), Rng::with_seed(4));
    let errors =
        |workspace: &Workspace| check(workspace, &Selection::default()).iter().any(|found| found.level == Level::Error);
    for _ in 0..300 {
        let text = random_file(&mut random);
        let before = with_modes(&fixture.workspace(), &text);
        let after = before.with_snapshot(fix::converge(&before, &Selection::default(), |_, _| true).plan.snapshot);
        let fixed = after.modes().files[0].text();
        assert!(fix::converge(&after, &Selection::default(), |_, _| true).plan.is_empty(), "{text}\n{fixed}");
        assert!(errors(&before) || !errors(&after), "{text}\n{fixed}");
        assert_eq!(comments_of(&after), comments_of(&before), "{text}\n{fixed}");
        assert_eq!(
            fixed.matches('\r').count(),
            fixed.matches('\n').count() * usize::from(text.contains('\r')),
            "{fixed:?}"
        );
    }
}

#[test]
fn a_fault_in_both_modes_files_is_reported_once_and_fixed_in_both() {
    let mode =
        |slug| format!("- {{slug: {slug}, name: N, roleDefinition: R., whenToUse: For {slug}., groups: [browser]}}\n");
    let (a, b) = (mode("a"), mode("b"));
    let fixture = Fixture::new(&format!("@@ .roo/modes/a.yaml\ncustomModes:\n{a}@@ .roomodes\ncustomModes:\n{b}{a}"));
    assert_eq!(fixture.findings(), [".roo/modes/a.yaml:2 removed-group", ".roomodes:2 removed-group"]);
    let workspace = fixture.workspace();
    assert_eq!(super::check_document(&workspace, &workspace.document(layout::ROOMODES).unwrap()).len(), 1);
    assert_eq!(fix::converge(&workspace, &Selection::default(), |_, _| true).count, 3);
}
