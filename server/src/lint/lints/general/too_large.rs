use crate::lint::prelude::*;
use crate::syntax::markdown::{MAX_LINKS, MAX_MARKUP_CHARS};

declare_lint! {
    /// A file or a rules folder exceeds a limit of roo-ls, and was not read.
    ///
    /// The limits are 16 MiB for one file, 20,000 files under one rules folder, and 256 MiB for all configuration
    /// together. Roo has no such limits, so it would try to send all of it with every request. A line of the activity
    /// log may be 1 MiB long, and an object in the queue or the log may be nested 256 levels deep.
    LINT = {
        id: "too-large", level: Error, run: Once(check),
        bad: "@@ .roo/rules/database-dump.sql (17 MiB)",
        good: "@@ .roo/rules/database.md\nThe schema is in db/schema.sql.",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    use crate::prompt::Reason;
    let snapshot = &workspace.snapshot;
    let files = snapshot.entries().filter(|(_, entry)| entry.is_file());
    let files = files.filter_map(|(path, _)| Some((path, snapshot.exceeded(path)?)));
    let skipped = workspace.rules().sets().flat_map(|(_, set)| &set.skipped);
    let in_rules = skipped.filter_map(|skipped| match skipped.reason {
        Reason::TooLarge(limit) => Some((skipped.path.as_str(), limit)),
        _ => None,
    });
    for (path, limit) in files.chain(in_rules).filter(|(path, _)| workspace.options.home || !snapshot.is_in_home(path))
    {
        let location = Location::first_file(workspace, path).unwrap_or_else(|| Location::file(workspace, path));
        findings.add(location, format!("{path} {limit}"));
    }
    crate::lint::lints::tasks::report_limits(workspace, findings);
    for document in workspace.documents().iter().filter(|document| document.role == Role::Briefing) {
        if let Some(at) = document.references().unparsed_from {
            let [links, marks] = [MAX_LINKS, MAX_MARKUP_CHARS].map(words::thousands);
            let limit = format!("the limit of {links} links, or of {marks} line ends and Markdown marks");
            let message =
                format!("from here on the briefing is past {limit}, and its links are not checked; shorten it");
            findings.add(document.at(Span::new(at, document.text().ceil_char_boundary(at + 1))), message);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_the_limit_once_for_each_file() {
        let fixture = "
@@ .roo/rules/dump.sql (17 MiB)
@@ .roo/rules/ignored.log (17 MiB)
@@ .roomodes (17 MiB)
";
        assert_eq!(
            crate::testing::Fixture::new(fixture).findings(),
            [".roo/rules/dump.sql:1 too-large", ".roomodes:1 too-large"]
        );
    }
}
