//! The files that a text may refer to, found without parsing its Markdown.

use std::sync::Arc;

use super::fields::Bared;
use super::passage::Passage;
use super::{FileForm, FileReference, words};
use crate::model::modes::ModesFile;
use crate::snapshot::Content;
use crate::syntax::markdown::{self, MOST_LINKS};
use crate::text::Span;

/// A text that is no longer than this reaches no limit of the full search.
const LONGEST_TEXT: usize = 2 * MOST_LINKS;

/// Each of [`super::References::files`] and perhaps more, with a label as a plain word and nothing known to be fenced.
/// `None` if only the full search can tell.
pub struct PossibleFiles(pub Option<Vec<FileReference>>);

impl PossibleFiles {
    pub fn in_markdown(content: &Content) -> Arc<Self> {
        content.memo(|text| Self(find(text, &[Span::new(0, text.len())])))
    }

    pub fn in_modes(file: &ModesFile) -> Arc<Self> {
        struct InModes(Arc<PossibleFiles>);
        let bared = Bared::of(file);
        file.content.memo(|_| InModes(Arc::new(Self(find(&bared.text, &bared.fields))))).0.clone()
    }
}

fn find(text: &str, passages: &[Span]) -> Option<Vec<FileReference>> {
    if text.len() > LONGEST_TEXT {
        return None;
    }
    let mut files = Vec::new();
    for &span in passages {
        let passage = Passage::new(text, span, &[]);
        let links = markdown::possible_links(span.text(text))?;
        let words: Vec<_> = words::find(&passage, &[]).collect();
        // In the text of a link, a mention is read as any other word.
        if !links.is_empty() && words.iter().any(|word| word.form == FileForm::Mention) {
            return None;
        }
        files.extend(links.into_iter().filter_map(|link| FileReference::of_link(&link.shifted(span.start), &passage)));
        files.extend(words);
    }
    Some(files)
}

#[cfg(test)]
mod tests {
    use super::super::References;
    use super::*;

    #[test]
    fn misses_nothing_that_the_full_search_finds() {
        let pieces =
            "a|b/c.md|é|/|@/|(|)|[|[x](|[x]: |]|<|>|<mdc:|`|```|\\|&amp;|%41|\"t\"|:1|#| |\t|\n|\n\n|\r|\n> |\0|\x0c";
        let pieces: Vec<&str> = pieces.split('|').chain(["[x](b/c.md)", "[x]: d.md\n", "[@/e/f.rs](g)"]).collect();
        let (mut random, mut links) = (fastrand::Rng::with_seed(3), 0);
        let key = |file: &FileReference| {
            let form = if file.form == FileForm::Label { FileForm::Word } else { file.form };
            (file.path.clone(), form, file.is_file_url)
        };
        for _ in 0..30_000 {
            let text: String = (0..random.usize(..10)).map(|_| *random.choice(&pieces).unwrap()).collect();
            let content = Content::new(text);
            let Some(possible) = &PossibleFiles::in_markdown(&content).0 else { continue };
            for file in &References::in_markdown(&content).files {
                assert!(possible.iter().any(|at| key(at) == key(file)), "{file:?} in {:?}", content.text);
                links += usize::from(file.form == FileForm::Link);
            }
        }
        assert!(links > 1_000, "{links}");
    }
}
