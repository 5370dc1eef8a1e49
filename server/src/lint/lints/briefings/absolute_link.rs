use super::broken_link::retarget;
use crate::lint::prelude::*;
use crate::model::briefing;

declare_lint! {
    /// A briefing links to an absolute path: a `file:` URL, a drive letter, or a home or system folder.
    ///
    /// The link breaks in every other checkout. Write it relative to the workspace root.
    LINT = {
        id: "absolute-link", level: Warning, run: Each(&[Role::Briefing], check),
        bad: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the total](/home/me/shop/src/pay.py).\n@@ src/pay.py\ndef total(cart): ...",
        good: "@@ .rooroo/tasks/ROO#1/context.md\nSee [the total](src/pay.py).",
    }
}

fn check(workspace: &Workspace, document: &Document, findings: &mut Findings) {
    for link in document.references().links().filter(|link| workspace.is_absolute_link(document, link)) {
        let written_path = link.interpretations().last().unwrap_or_default();
        let inside = workspace.below_root(written_path).filter(|inside| !inside.is_empty());
        // The link may have been written in another checkout, so look for the longest suffix of the path that exists
        // here, and is more than a name.
        let mut ends = written_path.match_indices('/').take(40).map(|(at, _)| path::normalize(&written_path[at..]));
        let meant = inside.clone().or_else(|| {
            ends.find(|end| path::is_distinctive(end) && !path::leaves_root(end) && workspace.kind_of(end).is_some())
        });
        let message = format!(
            "this link works on one machine only{}",
            meant
                .as_deref()
                .map_or("; write it from the workspace root".into(), |file| words::did_you_mean(Some(file)))
        );
        let finding = findings.add(document.at(link.target_span), message);
        let Some(meant) = meant else { continue };
        // An autolink (`<…>`) needs a scheme, so it has to become an ordinary link.
        let is_autolink = link.span.text(document.text()).starts_with('<');
        let edit = if is_autolink {
            Edit::replace(link.span, briefing::link(&meant, link.lines))
        } else {
            retarget(link, written_path, &meant)
        };
        let title = "Write it from the workspace root";
        finding.edit(inside.is_some(), title, [edit]);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn a_path_inside_the_workspace_is_fixed_safely() {
        let fixture = Fixture::new("@@ src/a.py\n@@ etc/app.conf\n");
        let (briefing, root) = (".rooroo/tasks/T/context.md", fixture.root.text());
        fixture.write(briefing, format!("[a]({root}/src/a.py#L2) <file://{root}/src/a.py> [b](/etc/app.conf)"));
        assert!(fixture.findings_of(&super::LINT).iter().all(|finding| finding.fix.as_ref().unwrap().is_safe));
        assert_eq!(
            fixture.fix(&super::LINT).read(briefing),
            "[a](src/a.py#L2) [src/a.py](src/a.py) [b](/etc/app.conf)"
        );
    }

    #[test]
    fn a_path_into_another_checkout_needs_more_than_a_name() {
        let links = "[a](/home/ann/shop/src/pay.py) [b](/home/ann/tool/notes.md) [c](/home/ann/tool/src/main.py)";
        let fixture = Fixture::new(&format!(
            "@@ src/pay.py\n@@ src/main.py\n@@ notes.md\n@@ .rooroo/tasks/T/context.md\n{links}"
        ));
        let has_fix: Vec<_> = fixture.findings_of(&super::LINT).iter().map(|finding| finding.fix.is_some()).collect();
        assert_eq!(has_fix, [true, false, false]);
    }
}
