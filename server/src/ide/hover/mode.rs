//! The hover of a mode, which shows what it may do and which files it gets.

use crate::ide::vocabulary::about_tokens;
use crate::model::modes::Source;
use crate::prompt::{Kind, Section};
use crate::text::markup::{self, code, plain};
use crate::text::words;
use crate::workspace::Workspace;

const MAX_FILES: usize = 20;

/// Returns `None` for an unknown slug, which a diagnostic explains already.
pub fn describe(workspace: &Workspace, slug: &str) -> Option<Vec<String>> {
    let Some(mode) = workspace.modes().get(slug) else {
        let files = workspace.rules().by_mode.get(slug).map(|set| &set.files[..]).unwrap_or_default();
        let rules = markup::list(files.iter().map(|file| code(&file.path)), MAX_FILES);
        let opening = format!("Mode {} does not load until the errors in its file are fixed.", code(slug));
        let paragraphs = [opening].into_iter().chain(files.first().map(|_| format!("Its own rule files:\n\n{rules}")));
        return workspace.modes().is_declared(slug).then(|| paragraphs.collect());
    };
    let origin = match &mode.site {
        Some(site) if mode.source == Source::Project => format!("from {}", code(&site.path)),
        _ => format!("a {} mode", mode.source.name()),
    };
    let mut paragraphs = vec![
        format!("**{}** ({}), {origin}", plain(&mode.name), code(slug)),
        format!("Groups: {}", plain(&mode.groups_summary())),
    ];

    let request = workspace.request(mode);
    let skills: Vec<&str> = request.skills.skills.iter().map(|skill| &*skill.name).collect();
    let servers: Vec<&str> = workspace.servers_of(mode).map(|server| &*server.name).collect();
    let lists = [("Skills", skills), ("MCP servers", servers)].into_iter().filter(|(_, names)| !names.is_empty());
    paragraphs.extend(lists.map(|(label, names)| format!("{label}: {}", plain(&names.join(", ")))));

    let prompt = &request.instructions;
    let total = format!("Its instructions are {} (an estimate)", words::count(prompt.tokens(), "token"));
    let sources: Vec<_> = prompt.sources().collect();
    let line = |(path, section): &(&str, &Section)| {
        let is_field = section.kind == Kind::Instructions;
        format!("{}: {}", code(if is_field { "customInstructions" } else { path }), about_tokens(section.tokens()))
    };
    paragraphs.push(match &sources[..] {
        [] => format!("{total}, and include no rule file."),
        _ => format!("{total}. In the order sent:\n\n{}", markup::list(sources.iter().map(line), MAX_FILES)),
    });
    let (all, yours) = (words::count(workspace.total_tokens(mode), "token"), words::thousands(request.user_tokens()));
    paragraphs.push(format!(
        "{} sends about {all} before the task; {yours} of them come from your files.",
        workspace.target()
    ));
    if let skipped @ 1.. = prompt.skipped().count() + workspace.skills().skipped.len() {
        let command = code(&format!("roo-ls inspect {slug}"));
        paragraphs.push(format!("{} skips {}; {command} says why.", workspace.target(), words::count(skipped, "file")));
    }
    Some(paragraphs)
}
