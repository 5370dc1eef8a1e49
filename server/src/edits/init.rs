//! Creates a starter configuration, for `roo-ls init`.

use super::{Proposal, team};
use crate::snapshot::layout;
use crate::workspace::Workspace;

/// Plans a starter `.roo/`, and the rooroo team if `with_team` is set. No existing file is changed, except that modes
/// are added to `.roomodes`.
pub fn init(workspace: &Workspace, with_team: bool) -> Result<Proposal, String> {
    let mut proposal = Proposal::new(workspace);
    proposal.create(workspace, layout::SETTINGS, include_str!("../../templates/roo-ls.yaml"))?;
    let rules = workspace.rules();
    if let Some(single) = rules.single_file(None) {
        proposal.remarks.push(format!("{single} is in use; `roo-ls migrate` moves it into .roo/rules/"));
    } else if rules.general.files.is_empty() && !workspace.snapshot.is_file(layout::RULES) {
        proposal.create(workspace, ".roo/rules/01-project.md", include_str!("../../templates/first-rule.md"))?;
    }
    if with_team {
        team::add(workspace, &mut proposal)?;
    }
    Ok(proposal)
}
