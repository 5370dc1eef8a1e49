use crate::lint::baseline::Baseline;
use crate::lint::prelude::*;

declare_lint! {
    /// `.roo/roo-ls.baseline.json` cannot be read.
    ///
    /// It then covers no finding. On the command line the check stops, with exit status 2.
    LINT = {
        id: "invalid-baseline", level: Error, run: Once(check),
        bad: "@@ .roo/roo-ls.baseline.json\n{ \"findings\": [] }",
        good: "@@ .roo/roo-ls.baseline.json\n{ \"version\": 1, \"findings\": [] }",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    if let Some(fault) = &Baseline::of(workspace).fault {
        findings.add(Location::file(workspace, layout::BASELINE), format!("the baseline {}", fault.describe()));
    }
}
