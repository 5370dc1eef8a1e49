use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::prelude::*;
use crate::model::briefing;
use crate::model::references::FileReference;
use crate::tasks;

declare_lint! {
    /// A briefing links to a path that does not exist, relative to either the workspace root or the briefing.
    ///
    /// The expert then guesses, or spends its turn searching. The `#` of a task id counts as part of the path, a
    /// leading `/` may mean the root, and `:12` or `#L3-L9` may follow. A missing file in the folder of a task that is
    /// still queued is not reported, since that task may still write it. Link to such a file next to the briefing as
    /// `./name`.
    LINT = {
        id: "broken-link", level: Warning, run: Once(check),
        bad: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the total](../../src/pay.py).\n@@ src/pay.py\ndef total(cart): ...",
        good: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the total](src/pay.py).\n@@ src/pay.py\ndef total(cart): ...",
    }
}

/// This many broken links that start at a site's root probably come from one pasted page, and get a single finding.
const MIN_PASTED_LINKS: usize = 6;

fn check(workspace: &Workspace, findings: &mut Findings) {
    let queued: FxHashSet<&str> = workspace.queue().ids().collect();
    let is_future_output = |target: String| {
        path::below(&target, tasks::TASKS).and_then(|rest| rest.split('/').next()).is_some_and(|id| queued.contains(id))
    };
    let files = LazyCell::new(|| workspace.probe.files());
    // `None` where several files have the name.
    let by_name = LazyCell::new(|| {
        let mut by_name: FxHashMap<&str, Option<&str>> = FxHashMap::default();
        for file in files.iter() {
            by_name.entry(path::name(file)).and_modify(|only| *only = None).or_insert(Some(file));
        }
        by_name
    });

    for document in super::briefings(workspace) {
        let (from, briefing) = (&document.path, document.references());
        let is_broken = |link: &&FileReference| {
            workspace.resolve_link(document, link).is_none()
                && !workspace.is_absolute_link(document, link)
                && !output_paths(from, link).any(is_future_output)
        };
        let mut broken: Vec<&FileReference> = briefing.links().filter(is_broken).collect();
        if broken.iter().filter(|link| is_from_web_page(workspace, link)).count() >= MIN_PASTED_LINKS {
            let pasted: Vec<&FileReference> = broken.extract_if(.., |link| is_from_web_page(workspace, link)).collect();
            let message = format!(
                "{} links from here on lead nowhere, as in a pasted web page; link to that page instead",
                pasted.len()
            );
            findings.add(document.at(pasted[0].target_span), message);
        }
        for link in broken {
            if findings.is_over_limit() {
                return;
            }
            let written_path = link.interpretations().last().unwrap_or_default();
            let only_one = || {
                let only = by_name.get(path::name(written_path)).copied().flatten();
                only.filter(|only| only != from && may_have_moved(written_path, only)).map(str::to_owned)
            };
            let meant = without_dots(workspace, written_path).or_else(only_one);
            let hint = words::did_you_mean(meant.as_deref());
            let finding = findings.add(
                document.at(link.target_span),
                format!("`{}` does not exist{hint}", words::excerpt(written_path, 120)),
            );
            if let Some(meant) = meant {
                finding.unsafe_edit(format!("Link to {meant}"), [retarget(link, written_path, &meant)]);
            }
        }
    }
}

/// The paths at which `link` may name a file that a task will write. A path such as `src/a.py` is taken as relative to
/// the root only, and not to the briefing's folder.
fn output_paths(briefing: &str, link: &FileReference) -> impl Iterator<Item = String> {
    link.interpretations().map(move |written_path| {
        let is_beside = written_path.strip_prefix("./").is_some_and(|name| !name.trim_end_matches('/').contains('/'));
        let base = if is_beside || written_path.starts_with("../") { path::parent(briefing) } else { "" };
        path::normalize(&path::join(base, written_path))
    })
}

/// Whether `link` looks relative to a site's root: `/` followed by a folder that the workspace does not have.
fn is_from_web_page(workspace: &Workspace, link: &FileReference) -> bool {
    let top = link.path.strip_prefix('/').and_then(|rest| rest.split('/').next());
    top.is_some_and(|top| top != ".." && workspace.kind_of(top).is_none())
}

/// Whether `found`, the only file with the name of the missing one, is likely to be that file and not a stranger.
fn may_have_moved(written_path: &str, found: &str) -> bool {
    let written = path::normalize(written_path).replace("../", "");
    let [old_folder, new_folder] = [&written, found].map(|file| path::name(path::parent(file)));
    let has_rare_name = !path::is_common_name(path::name(found));
    // A path with several folders says where it means, so one of them has to match.
    let is_near = written.matches('/').count() <= 1 || path::top(&written) == path::top(found);
    (has_rare_name && is_near)
        || (old_folder == new_folder && path::is_distinctive(&path::join(old_folder, path::name(found))))
}

/// The existing path that was meant, if only the number of `../` is wrong.
fn without_dots(workspace: &Workspace, written_path: &str) -> Option<String> {
    let normalized = path::normalize(written_path);
    let rest = Some(normalized.trim_start_matches("../")).filter(|rest| !rest.is_empty() && *rest != "..")?;
    ["", tasks::FOLDER, tasks::TASKS]
        .map(|base| path::join(base, rest))
        .into_iter()
        .find(|candidate| workspace.kind_of(candidate).is_some())
}

/// Points `link` at `to`, keeping its line numbers and any fragment after `written_path`.
pub(super) fn retarget(link: &FileReference, written_path: &str, to: &str) -> Edit {
    let fragment = link.path.rsplit_once(written_path).map_or("", |(_, fragment)| fragment);
    Edit::replace(link.path_span, briefing::target(&format!("{to}{fragment}")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pasted_web_page_is_one_finding() {
        let fixture =
            format!("@@ .rooroo/tasks/T/context.md\n{}\n    ^^^^^^^^^^^ 7 links\n", "[a](/org/issues) ".repeat(7));
        crate::testing::assert_lint(&super::LINT, &fixture);
    }

    #[test]
    fn only_the_output_of_a_queued_task_is_excused() {
        let fixture = r#"
@@ .rooroo/queue.jsonl
{"taskId": "A"}
{"taskId": "B"}
@@ .rooroo/tasks/B/context.md
[a](./notes.md) [b](../A/report.md) [c](.rooroo/tasks/A/report.md)
[d](src/pay.py) [e](./src/pay.py) [f](pay.py) [g](../C/report.md)
    ^^^^^^^^^^ does not exist
                    ^^^^^^^^^^^^ does not exist
                                      ^^^^^^ does not exist
                                                  ^^^^^^^^^^^^^^ does not exist
"#;
        crate::testing::assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn fixes_the_path_and_keeps_the_place() {
        let fixture = "
@@ .rooroo/plans/ROO#P_plan.md
@@ docs/my guide.md
@@ .rooroo/tasks/ROO#1/context.md
[a](../plans/ROO#P_plan.md:12)
    ^^^^^^^^^^^^^^^^^^^^^^^^^ did you mean `.rooroo/plans/ROO#P_plan.md`?
[b](<my guide.md#setup>) [fine](docs/my%20guide.md#setup)
     ^^^^^^^^^^^^^^^^^ `my guide.md` does not exist
[c](../../../../workspace)
    ^^^^^^^^^^^^^^^^^^^^^ does not exist
";
        crate::testing::assert_lint(&super::LINT, fixture)
            .fixes_line_to("[a](.rooroo/plans/ROO#P_plan.md:12)")
            .fixes_line_to("[b](<docs/my%20guide.md#setup>) [fine](docs/my%20guide.md#setup)");
    }

    #[test]
    fn a_stranger_of_the_same_name_is_no_fix() {
        for (written, found, is_meant) in [
            ("lib/invoice.py", "src/invoice.py", true),
            ("old/billing/index.ts", "src/billing/index.ts", true),
            ("tools/main.py", "main.py", false),
            ("../A/context.md", ".rooroo/tasks/B/context.md", false),
            ("packages/evals/db/schema.ts", "web/chat/schema.ts", false),
        ] {
            assert_eq!(super::may_have_moved(written, found), is_meant, "{written}");
        }
    }
}
