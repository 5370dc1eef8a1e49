//! Whether `roo` would load a mode. If it would not, it says nothing and runs the model without tools.

use crate::io::{Error, Result};
use crate::model::modes::{Mode, Source};
use crate::snapshot::layout::{MODES, ROOMODES};
use crate::snapshot::limits::Limit;
use crate::text::words;
use crate::workspace::Workspace;

pub struct Loadable<'a> {
    /// The mode as roo has it; `None` for one that the settings place outside the workspace.
    pub mode: Option<&'a Mode>,
    pub caveat: Option<String>,
}

pub fn check<'a>(workspace: &'a Workspace, slug: &str) -> Result<Loadable<'a>> {
    let modes = workspace.modes();
    let name = words::excerpt(slug, 80);
    let refuse = |reason: String| Err(Error::Refused(format!("roo would run without mode `{name}`, because {reason}")));
    if let Some(mode) = modes.released(slug) {
        let differs = modes.get(slug).is_some_and(|designed| modes.is_out_of_sync(designed));
        let caveat = differs.then(|| format!("roo takes mode `{name}` from {ROOMODES}, where it differs from {MODES}"));
        return Ok(Loadable { mode: Some(mode), caveat });
    }
    if modes.unread.iter().any(|path| path == ROOMODES) {
        return Err(Error::Refused(format!("{ROOMODES} {}", Limit::FileBytes)));
    }
    let mut refused = modes.files.iter().filter(|file| !file.loads());
    if let Some(file) = refused.clone().find(|file| file.mentioned_slugs().any(|known| known == slug)) {
        return refuse(format!("it refuses {}; `roo-ls --check` shows why", file.path));
    }
    match modes.get(slug) {
        Some(mode) if mode.source == Source::BuiltIn => Ok(Loadable { mode: Some(mode), caveat: None }),
        Some(mode) => {
            let path = mode.site.as_ref().map_or(MODES, |site| &site.path);
            refuse(format!(
                "it reads {ROOMODES} and not {path}; `roo-ls --check --fix --unsafe-fixes` copies the mode over"
            ))
        }
        None if workspace.settings().known_modes.iter().any(|known| known == slug) => {
            let caveat =
                format!("mode `{name}` is not in {ROOMODES}; unless roo finds it elsewhere, the agent has no tools");
            Ok(Loadable { mode: None, caveat: Some(caveat) })
        }
        None => refuse(match (refused.next(), words::nearest(slug, modes.slugs())) {
            (Some(file), _) => format!("it refuses {}; `roo-ls --check` shows why", file.path),
            (None, None) if slug.starts_with("rooroo-") => {
                format!("{ROOMODES} does not define it; `roo-ls init --team` adds the team")
            }
            (None, None) => format!("{ROOMODES} does not define it; `roo-ls modes` lists those that there are"),
            (None, meant) => format!("{ROOMODES} does not define it{}", words::did_you_mean(meant)),
        }),
    }
}

/// Fails if `.rooignore` would keep the agent from the one file that it has to read.
pub fn check_briefing(workspace: &Workspace, briefing: &str) -> Result<()> {
    let Some(block) = workspace.blocked(briefing, false) else { return Ok(()) };
    let cause = block.describe();
    Err(Error::Refused(format!(
        "the agent could not read its briefing {briefing}, because of {cause}; change that line"
    )))
}
