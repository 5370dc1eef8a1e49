//! Lints on the content and the location of rule files.

mod broken_symlink;
pub mod duplicate_rule;
mod empty_rule;
mod foreign_syntax;
mod hidden_character;
mod ignored_front_matter;
mod legacy_rules;
pub mod misplaced_file;
mod moves;
mod private_file_in_rules;
mod removed_tool;
mod rule_encoding;
mod rule_not_markdown;
mod rule_order;
pub mod secret;
mod shadowed_rules;
mod symlink_leaves_workspace;
pub mod token_budget;
mod tool_not_granted;
mod unknown_mode_rules;
mod xml_tool_call;

pub const LINTS: &[&crate::lint::Lint] = &[
    &shadowed_rules::LINT,
    &unknown_mode_rules::LINT,
    &misplaced_file::LINT,
    &private_file_in_rules::LINT,
    &rule_order::LINT,
    &rule_encoding::LINT,
    &duplicate_rule::LINT,
    &broken_symlink::LINT,
    &symlink_leaves_workspace::LINT,
    &hidden_character::LINT,
    &secret::LINT,
    &token_budget::LINT,
    &xml_tool_call::LINT,
    &foreign_syntax::LINT,
    &ignored_front_matter::LINT,
    &removed_tool::LINT,
    &empty_rule::LINT,
    &legacy_rules::LINT,
    &tool_not_granted::LINT,
    &rule_not_markdown::LINT,
];

use crate::lint::prelude::*;
use crate::prompt::RuleSet;
use crate::snapshot::Entry;
use crate::target::fields::is_valid_slug;

/// The files whose text reaches a model.
const READ_BY_MODELS: &[Role] =
    &[Role::Modes, Role::Rule, Role::Skill, Role::Command, Role::Briefing, Role::History, Role::Mcp, Role::RooIgnore];

/// The files that tell a model what to do.
const INSTRUCTING: &[Role] = &[Role::Rule, Role::Modes, Role::Command, Role::Skill];

/// Whether a document is a rule that no mode gets, in which case its content does no harm.
fn is_unsent(workspace: &Workspace, document: &Document) -> bool {
    let (mode, rules) = (document.mode.as_deref(), || workspace.rules());
    let skipped = || rules().of(mode).into_iter().chain([&rules().agents]).flat_map(|set| &set.skipped);
    // Only a single rule file in the root can be shadowed.
    let is_shadowed = || !document.path.contains('/') && skipped().any(|skipped| skipped.path == document.path);
    document.role == Role::Rule && (!is_in_use(workspace, mode) || is_shadowed())
}

/// The rule sets that some mode gets. The others have one problem, which `unknown-mode-rules` reports.
fn sets_in_use(workspace: &Workspace) -> impl Iterator<Item = (Option<&str>, &RuleSet)> {
    workspace.rules().sets().filter(|(mode, _)| is_in_use(workspace, *mode))
}

/// Whether the rules for `mode` reach an existing mode. `None` means the rules for all modes, which always do.
fn is_in_use(workspace: &Workspace, mode: Option<&str>) -> bool {
    mode.is_none_or(|slug| is_valid_slug(slug) && workspace.knows_mode(slug))
}

/// The workspace's symbolic links that Roo or roo-ls follows.
fn followed_links(workspace: &Workspace) -> impl Iterator<Item = (&str, &Entry)> {
    let snapshot = &workspace.snapshot;
    let is_followed = |link: &str| layout::is_entered(link) || snapshot.role(link).is_some();
    // A link inside a linked folder can be anywhere, so it is recognised by having been found during rule resolution.
    let sets = || workspace.rules().sets().map(|(_, set)| set);
    let found_in_rules = std::cell::LazyCell::new(move || {
        let files = sets().flat_map(|set| &set.files).map(|file| file.found_at.as_str());
        files
            .chain(sets().flat_map(|set| &set.skipped).map(|skipped| skipped.path.as_str()))
            .collect::<rustc_hash::FxHashSet<_>>()
    });
    let is_ours = move |link: &str| workspace.options.home || !snapshot.is_in_home(link);
    snapshot.links().filter(move |(link, _)| is_ours(link) && (is_followed(link) || found_in_rules.contains(link)))
}

/// The texts of a document that are sent as instructions, each with the slug of the one mode that gets it.
fn instructions(document: &Document) -> Vec<(Span, Option<String>)> {
    if document.role != Role::Modes {
        return vec![(Span::new(0, document.text().len()), document.mode.clone())];
    }
    let file = document.modes();
    let texts = file
        .declared()
        .flat_map(|mode| ["roleDefinition", "customInstructions"].map(|key| (mode.node.get(key), mode.slug())));
    texts.filter_map(|(node, slug)| Some((node?.span, slug.map(str::to_owned)))).collect()
}

/// Each tool that a document names within `span`.
fn tool_mentions(document: &Document, span: Span) -> impl Iterator<Item = (Span, &str)> {
    struct Mentions(Vec<Span>);
    let all = document.content.memo(|text| Mentions(crate::target::tools::mentions(text).collect()));
    let [first, end] = [span.start, span.end].map(|at| all.0.partition_point(|mention| mention.start < at));
    (first..end).map(move |index| (all.0[index], all.0[index].text(document.text())))
}

/// The suffix for a message about something that occurs `count` times but is reported once.
fn and_elsewhere(count: usize) -> String {
    if count > 1 { format!(" ({count} mentions here)") } else { String::new() }
}
