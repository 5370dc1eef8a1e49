//! The rooroo team.

use super::Proposal;
use crate::workspace::Workspace;

pub fn add(workspace: &Workspace, proposal: &mut Proposal) -> Result<(), String> {
    proposal.add_modes(workspace, &[])
}
