//! The list of all modes, from which a model picks one to switch or delegate to. It is the same for every mode.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::model::modes::{Mode, Modes};
use crate::tokens;

pub const OPENING: &str = "====\n\nMODES\n\n- These are the currently available modes:\n";

#[derive(Debug)]
pub struct ModeList {
    modes: Vec<Arc<Mode>>,
    /// The lines of the custom modes, by the file that defines them.
    lines: BTreeMap<String, String>,
    tokens: OnceLock<Vec<usize>>,
}

impl ModeList {
    pub fn new(modes: &Modes) -> Self {
        let mut lines = BTreeMap::<String, String>::new();
        for (site, line) in modes.all.iter().filter_map(|mode| mode.site.as_ref().zip(mode.listing())) {
            lines.entry(site.path.clone()).or_default().extend([&line, "\n"]);
        }
        Self { modes: modes.all.clone(), lines, tokens: OnceLock::new() }
    }

    /// The text of this prompt section, with `placeholder` in place of each built-in mode's purpose.
    pub fn text(&self, placeholder: &str) -> String {
        let lines = self.modes.iter().map(|mode| mode.listing().unwrap_or_else(|| mode.listing_with(placeholder)));
        OPENING.to_owned() + &lines.collect::<Vec<_>>().join("\n")
    }

    /// The length in bytes of the lines of the custom modes.
    pub fn size(&self) -> usize {
        self.lines.values().map(String::len).sum()
    }

    /// Each modes file with the tokens of its lines.
    pub fn sources(&self) -> impl Iterator<Item = (&str, usize)> {
        let tokens = self.tokens.get_or_init(|| self.lines.values().map(|lines| tokens::count(lines)).collect());
        self.lines.keys().map(String::as_str).zip(tokens.iter().copied())
    }

    /// The tokens of Roo's own words in the list.
    pub fn built_in_tokens(&self) -> usize {
        let built_in = self.modes.iter().take(crate::target::built_in::MODES.len()).filter_map(|mode| mode.built_in());
        tokens::count(OPENING) + built_in.map(|mode| mode.listing).sum::<usize>()
    }
}
