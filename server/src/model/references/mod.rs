//! Finds references to files and modes in the text that Roo loads. The workspace decides whether they exist.

mod fields;
mod file;
pub mod instruction;
mod modes;
mod passage;
mod words;

use std::sync::Arc;

pub use file::{FileForm, FileReference, split_lines};
pub use modes::{ModeForm, ModeReference};

use passage::Passage;

use super::modes::ModesFile;
use crate::snapshot::{Content, Role};
use crate::syntax::markdown::{self, MAX_LINKS, Markdown};
use crate::text::Span;

/// The files whose text Roo sends or loads as instructions.
pub const ROLES: &[Role] = &[Role::Modes, Role::Rule, Role::Skill, Role::SkillPage, Role::Command];

/// The references in one file. Each list is in text order.
#[derive(Debug, Default)]
pub struct References {
    pub files: Vec<FileReference>,
    pub modes: Vec<ModeReference>,
    /// Where the search for links and blocks stopped, in a text past the limits of [`markdown`].
    pub unparsed_from: Option<usize>,
    /// Where the search for other references stopped, if the text has more than [`MAX_LINKS`] of one kind.
    pub references_cut_at: Option<usize>,
    /// For a modes file, its text with the string fields converted to plain text.
    plain: Option<String>,
}

impl References {
    pub fn in_markdown(content: &Content) -> Arc<Self> {
        content.memo(|text| {
            let mut found = Self::default();
            found.add(text, Span::new(0, text.len()), |_| content.memo(markdown::parse));
            found
        })
    }

    pub fn in_modes(file: &ModesFile) -> Arc<Self> {
        struct InModes(Arc<References>);
        let find = |_: &str| {
            let plain = fields::to_plain_text(file);
            let mut found = Self::default();
            for &span in &plain.fields {
                if found.unparsed_from.or(found.references_cut_at).is_none() {
                    found.add(&plain.text, span, |field| markdown::parse(field).into());
                }
            }
            InModes(Arc::new(Self { plain: Some(plain.text), ..found }))
        };
        file.content.memo(find).0.clone()
    }

    /// The text around [`Self::files`] as a model reads it. Its offsets are those of `content`.
    pub fn prose<'a>(&'a self, content: &'a Content) -> &'a str {
        self.plain.as_deref().unwrap_or(&content.text)
    }

    /// The Markdown links among [`Self::files`].
    pub fn links(&self) -> impl Iterator<Item = &FileReference> {
        self.files.iter().filter(|file| file.form == FileForm::Link)
    }

    /// Searches one more passage of `text`.
    fn add(&mut self, text: &str, span: Span, parse: impl FnOnce(&str) -> Arc<Markdown>) {
        let parsed = Some(span.text(text)).filter(|own| markdown::may_have_links_or_fences(own)).map(parse);
        let Markdown { links, blocks, unparsed_from } = &*parsed.unwrap_or_default();
        let links: Vec<_> = links.iter().map(|link| link.shifted(span.start)).collect();
        self.unparsed_from = unparsed_from.map(|at| span.start + at);
        let passage = Passage::new(text, Span::new(span.start, self.unparsed_from.unwrap_or(span.end)), blocks);

        let (mut words, mut slugs) = (words::find(&passage, &links), modes::find(&passage));
        let mut files: Vec<_> = words.by_ref().take(MAX_LINKS.saturating_sub(self.files.len())).collect();
        let mut modes: Vec<_> = slugs.by_ref().take(MAX_LINKS - self.modes.len()).collect();
        let surplus = [words.next().map(|file| file.span.start), slugs.next().map(|mode| mode.span.start)];
        self.references_cut_at = surplus.into_iter().flatten().min();

        files.extend(links.iter().filter_map(|link| FileReference::of_link(link, &passage)));
        files.sort_by_key(|file| file.target_span);
        modes.sort_by_key(|mode| mode.span);
        modes.dedup_by_key(|mode| mode.span);
        self.files.append(&mut files);
        self.modes.append(&mut modes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(found: &References, text: &str) -> Vec<String> {
        found.files.iter().map(|file| format!("{:?} {}", file.form, file.path_span.text(text))).collect()
    }

    #[test]
    fn finds_paths_however_they_are_set_off() {
        let text = "See [`a/b.md`](mdc:a/c.md:3), @/x.md and **d/e.rs:12**. (Or `app/(shop)/[id]/f.tsx`, g/h/.)\n\
                    Not https://example.com/a.md, /api/users, ~/a/b, @scope/name or $HOME/x. 见 i/j.md。";
        let expected = ["Label a/b.md", "Link a/c.md", "Mention x.md", "Word d/e.rs", "Word app/(shop)/[id]/f.tsx"];
        let found = paths(&References::in_markdown(&Content::new(text)), text);
        assert_eq!(found, [&expected[..], &["Word g/h/", "Word i/j.md"]].concat());
    }

    #[test]
    fn finds_modes_by_their_surroundings() {
        let text = "The `a` mode, mode \"b\", **'c'** Mode, <mode> d </mode>, `e-f`, `g`, 'h-i', the model `j`, k-l.\n\
                    ```json\n{\"mode\": \"m\", \"note\": \"Sent to n-o.\", \"path\": \"p-q/r\"}\n```";
        let found = References::in_markdown(&Content::new(text));
        let slugs: Vec<_> = found.modes.iter().map(|mode| mode.span.text(text)).collect();
        assert_eq!(slugs, ["a", "b", "c", "d", "e-f", "m", "n-o"]);
    }

    #[test]
    fn reads_a_modes_fields_through_their_quoting() {
        let json = r#"{"customModes": [{"slug": "a/b", "customInstructions":
            "One.\ndocs/a.md\n```\nb/c.md\n```\nUse \"x\" mode, mode \"y\".", "whenToUse": "[a](d.md)"}]}"#;
        let yaml = "customModes:\n  - slug: a # e/f.md\n    customInstructions: | # g/h.md\n      docs/a.md\n\n      \
                    ```\n      b/c.md\n      ```\n      Use 'x' mode\n    whenToUse: '[a](d.md) mode ''y'''\n";
        for text in [json, yaml, &yaml.replace('\n', "\r\n")] {
            let found = References::in_modes(&ModesFile::read(".roomodes", &Content::new(text)));
            assert_eq!(paths(&found, text), ["Word docs/a.md", "Word b/c.md", "Link d.md"]);
            assert_eq!(found.files.iter().map(|file| file.is_fenced).collect::<Vec<_>>(), [false, true, false]);
            assert_eq!(found.modes.iter().map(|mode| mode.span.text(text)).collect::<Vec<_>>(), ["x", "y"]);
        }
    }

    #[test]
    fn any_text_gives_spans_that_fit_it() {
        let pieces = r#"a|é|/|.|@|(|)|[|](|`|```|\n|\"|\|'|''|mode|<mode>|</mode>|-|:1|#| |。"#.split('|');
        let pieces: Vec<&str> = pieces.chain(["\n      ", "\r\n      ", "\"", "\r"]).collect();
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5_000 {
            let body: String = (0..random.usize(..16)).map(|_| *random.choice(&pieces).unwrap()).collect();
            let (open, close) = random.choice([("\"", "\""), ("'", "'"), ("|\n      ", ""), ("", "")]).unwrap();
            let content = Content::new(format!("customModes:\n  - whenToUse: {open}{body}{close}"));
            for found in [References::in_markdown(&content), References::in_modes(&ModesFile::read("", &content))] {
                let files = found.files.iter().flat_map(|file| [file.span, file.path_span]);
                let mut spans = files.chain(found.modes.iter().flat_map(|mode| [mode.span, mode.token]));
                assert!(spans.all(|span| content.text.get(span.range()).is_some()), "{:?}", content.text);
                assert_eq!(found.prose(&content).len(), content.text.len());
            }
        }
    }

    #[test]
    fn a_name_without_a_folder_counts_only_in_an_instruction() {
        let text = "Read PLAN.md, then run `python seed.py -v`. We like `a.md`. See Next.js, see `user.name`.\n\
                    <step>See docs/b.md</step> <path>src/c.ts</path> 定义在src/d.ts中，`文档v2/e.md`";
        let found = paths(&References::in_markdown(&Content::new(text)), text);
        let expected = ["PLAN.md", "seed.py", "docs/b.md", "src/c.ts", "src/d.ts", "文档v2/e.md"];
        assert_eq!(found, expected.map(|path| format!("Word {path}")));
    }
}
