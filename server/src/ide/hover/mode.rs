//! A mode: what it may do, and which files it is told.

use crate::ide::vocabulary::about_tokens;
use crate::model::modes::Source;
use crate::prompt::{Kind, Section};
use crate::text::markup::{self, code, plain};
use crate::text::words;
use crate::workspace::Workspace;

const MOST_FILES: usize = 20;

/// `None` for a slug that is no mode, about which a diagnostic says all there is to say.
pub fn describe(workspace: &Workspace, slug: &str) -> Option<Vec<String>> {
    let Some(mode) = workspace.modes().get(slug) else {
        let files = workspace.rules().by_mode.get(slug).map(|set| &set.files[..]).unwrap_or_default();
        let rules = markup::list(files.iter().map(|file| code(&file.path)), MOST_FILES);
        let opening = format!("Mode {} does not load until the errors in its file are mended.", code(slug));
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

    let prompt = workspace.prompt(mode);
    let total = format!("Its instructions are {} (an estimate)", words::count(prompt.tokens(), "token"));
    let sources: Vec<_> = prompt.sources().collect();
    let line = |(path, section): &(&str, &Section)| {
        let is_field = section.kind == Kind::Instructions;
        format!("{}: {}", code(if is_field { "customInstructions" } else { path }), about_tokens(section.tokens()))
    };
    paragraphs.push(match &sources[..] {
        [] => format!("{total}, and include no rule file."),
        _ => format!("{total}. In the order sent:\n\n{}", markup::list(sources.iter().map(line), MOST_FILES)),
    });
    if let skipped @ 1.. = prompt.skipped().count() {
        let command = code(&format!("roo-ls preview {slug} --explain"));
        paragraphs.push(format!("Roo skips {}; {command} says why.", words::count(skipped, "file")));
    }
    Some(paragraphs)
}
