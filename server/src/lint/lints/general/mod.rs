//! Lints that apply to several kinds of file.

mod file_encoding;
pub mod invalid_baseline;
pub mod invalid_settings;
mod merge_conflict;
pub mod requirement;
mod too_large;
mod unfilled_placeholder;
mod unknown_ignore_code;
pub mod unreadable_file;
mod unused_ignore;

use crate::lint::prelude::*;

pub const LINTS: &[&crate::lint::Lint] = &[
    &file_encoding::LINT,
    &merge_conflict::LINT,
    &unfilled_placeholder::LINT,
    &unreadable_file::LINT,
    &requirement::LINT,
    &too_large::LINT,
    &invalid_settings::LINT,
    &invalid_baseline::LINT,
    &unknown_ignore_code::LINT,
    &unused_ignore::LINT,
];

/// The files that can have ignore comments.
const COMMENTED: &[Role] =
    &[Role::Modes, Role::Rule, Role::RooIgnore, Role::Skill, Role::SkillPage, Role::Command, Role::Briefing];

/// Whether the file fails to parse, in which case its syntax error already reports the cause.
fn has_syntax_error(workspace: &Workspace, document: &Document) -> bool {
    match document.role {
        Role::Modes => !document.modes().parsed.errors.is_empty(),
        Role::Mcp => !crate::syntax::json::parse(document.text()).errors.is_empty(),
        Role::Settings => !workspace.settings_file().faults.is_empty(),
        Role::Queue => true,
        _ => false,
    }
}
