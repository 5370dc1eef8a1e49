//! Recognises the paths that a text does not expect to exist: examples, placeholders, and files that are optional or
//! still to be made. A sign that is missed here costs an info, because a warning needs evidence of its own.

use crate::lint::prelude::*;
use crate::model::references::{FileForm, FileReference};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Example,
    /// The file is optional or will be created.
    NeedNotExist,
}

// Lists of phrases. A `*` stands for the rest of a word.
const OPTIONAL: &str = "optional*|exist|exists|if present|if available|if any|not yet|planned";
const MAKING: &str = "creat*|generat*|sav*|write|written|output*|produce*|deliverable*|add|new";
const EXAMPLE: &str = "example*|exempl*|ejemplo*|beispiel*|sample*|e g|such as|like";
/// An enclosing heading or XML element with one of these words makes everything in it an example.
const EXAMPLE_SECTION: &str = "example*|exempl*|ejemplo*|beispiel*|sample*|template*";
const PLACEHOLDERS: &str = "foo*|bar|baz|xyz|xx*|nn*|yy*|path to|my|your*|some*|example*|task id";
/// A name made only of these words is a placeholder.
const GENERIC: &str = "x|name|filename|file|feature|module|component|new";
/// Where agents and programs put what they make.
const WORKING_FOLDERS: &str = "rooroo|memory*|tmp|logs|output*|dist|build|node modules";

/// How far a text is read before a reference, in bytes.
const REACH: usize = 8_000;
/// How many lines of its own paragraph count, on either side.
const NEAR_LINES: usize = 3;

/// `span` is a mention of a file in `passage`, which is a part of `prose`, the text as a model reads it.
pub fn about(prose: &str, passage: Span, span: Span, is_instructed: bool) -> Option<Doubt> {
    let start = prose.ceil_char_boundary(span.start.saturating_sub(REACH).max(passage.start));
    let end = prose.floor_char_boundary((span.end + REACH / 8).min(passage.end));
    let before = Span::new(start, span.start).text(prose);
    let around = Surroundings::of(before, Span::new(span.end, end).text(prose));
    let [opening, close, lead_in, headings] =
        [last_sentence(&around.before), first_sentence(&around.after), &around.lead_in, &around.headings]
            .map(Words::of);

    // "When you create a table, see docs/sql.md" makes no such file.
    let is_made = match is_instructed {
        true => opening.last(3).has(MAKING),
        false => opening.has(MAKING) || lead_in.has(MAKING) || close.has("created|generated|written"),
    };
    // An agent keeps its memory files itself, and makes each when it first has something to note.
    if is_made
        || headings.has("memory file*|memory bank*")
        || [&opening, &close, &lead_in].iter().any(|words| words.has(OPTIONAL))
    {
        return Some(Doubt::NeedNotExist);
    }
    let is_example = opening.has(EXAMPLE)
        || close.has("for example|as an example")
        || lead_in.has(EXAMPLE)
        || headings.has(EXAMPLE_SECTION)
        || open_elements(before).any(|name| Words::of(name).has(EXAMPLE_SECTION));
    is_example.then_some(Doubt::Example)
}

/// Whether the name of `document` says that it is a collection of examples or templates.
pub fn is_all_examples(document: &Document) -> bool {
    Words::of(path::name(&document.path)).has(EXAMPLE_SECTION)
}

/// Whether the path names one real file or folder, and is not a pattern, a placeholder or a web address.
pub fn looks_real(reference: &FileReference) -> bool {
    let written = reference.interpretations().last().unwrap_or_default();
    let (stem, extension) = path::split_extension(path::name(written));
    let has_extension = extension.len() <= 10
        && extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    let is_folder = written.ends_with('/') && (reference.form == FileForm::Link || written.matches('/').count() > 1);
    let is_host = ["com", "org", "net", "io", "dev", "ai"].contains(&path::split_extension(path::top(written)).1);
    let is_generic = |name: &str| Words::of(name).all_in(GENERIC);
    // Each person makes their own.
    let is_personal = written.ends_with(layout::MCP)
        || path::name(written).contains(".local")
        || path::name(written).starts_with(".env");
    (has_extension || is_folder)
        && !is_personal
        && !path::parent(written).split('/').chain([stem]).any(is_generic)
        && !(is_host
            || reference.looks_absolute()
            || written.contains("...")
            || written.contains(|c| "*?<>{}[]$%@\\…".contains(c)))
        && !Words::of(&path::join(path::parent(written), stem)).has(PLACEHOLDERS)
        && !Words::of(path::parent(written)).has(WORKING_FOLDERS)
        && !["My", "Your", "Some", "Foo"]
            .iter()
            .any(|start| stem.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_uppercase)))
}

/// The names of the XML elements that are still open at the end of `text`, innermost first.
fn open_elements(text: &str) -> impl Iterator<Item = &str> {
    let mut closed = Vec::new();
    let tags = text.rmatch_indices('<').filter_map(|(at, _)| text[at + 1..].split_inclusive(['<', '>']).next());
    tags.filter(|tag| tag.ends_with('>') && !tag.ends_with("/>")).filter_map(move |tag| {
        let name = tag.split([' ', '\n', '>']).next()?;
        if let Some(name) = name.strip_prefix('/') {
            closed.push(name);
            return None;
        }
        closed.pop_if(|last| *last == name).is_none().then_some(name)
    })
}

/// The text that bears on a reference.
#[derive(Default)]
struct Surroundings {
    /// Its paragraph or list item, on either side.
    before: String,
    after: String,
    /// The items that it is listed under, and the line or the heading that leads into the list.
    lead_in: String,
    headings: String,
}

impl Surroundings {
    fn of(before: &str, after: &str) -> Self {
        let mut earlier = before.rsplit('\n').peekable();
        let mut own = vec![earlier.next().unwrap_or_default()];
        while !own.last().is_some_and(|line| starts_block(line))
            && let Some(line) = earlier.next_if(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        {
            own.push(line);
        }
        let first = own.last().copied().unwrap_or_default();
        own.truncate(1 + NEAR_LINES);
        own.reverse();
        let mut later = after.split('\n');
        let rest = later
            .next()
            .into_iter()
            .chain(later.take_while(|line| !line.trim().is_empty() && !starts_block(line)).take(NEAR_LINES));
        let mut found = Self { before: own.join(" "), after: rest.collect::<Vec<_>>().join(" "), ..Self::default() };

        let indentation = |line: &str| line.len() - line.trim_start().len();
        let (mut depth, mut is_in_list, mut level) = (indentation(first), starts_block(first), usize::MAX);
        for line in earlier {
            let rest = line.trim_ascii_start();
            let hashes = rest.bytes().take_while(|byte| *byte == b'#').count();
            if is_in_list && !rest.is_empty() {
                let is_label = rest.trim_end_matches([' ', '\r', '*']).ends_with(':') || rest.starts_with("**");
                let (own_depth, is_item) = (indentation(line), starts_block(rest));
                if hashes > 0 || own_depth < depth || (own_depth == depth && is_label && !is_item) {
                    found.lead_in.extend([line, "\n"]);
                }
                depth = depth.min(own_depth);
                is_in_list = hashes == 0 && (is_item || own_depth > 0);
            }
            if (1..level).contains(&hashes) {
                found.headings.extend([line, "\n"]);
                level = hashes;
            }
        }
        found
    }
}

/// Whether `line` starts a list item, a heading, a table's row, an XML element or fenced code.
fn starts_block(line: &str) -> bool {
    let line = line.trim_start();
    let is_numbered = line.starts_with(|c: char| c.is_ascii_digit())
        && line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', ')']);
    is_numbered || ["- ", "* ", "+ ", "#", "|", "<", "```", "•"].iter().any(|mark| line.starts_with(mark))
}

/// Where sentences end. "e.g. " ends none.
fn stops(text: &str) -> impl Iterator<Item = usize> {
    let is_stop =
        |at: &usize| text[at + 2..].trim_start().starts_with(char::is_uppercase) && !text[..*at].ends_with(".g");
    text.match_indices(". ").map(|(at, _)| at).filter(is_stop)
}

fn last_sentence(text: &str) -> &str {
    &text[stops(text).last().unwrap_or(0)..]
}

fn first_sentence(text: &str) -> &str {
    &text[..stops(text).next().unwrap_or(text.len())]
}

/// The words of a text in lower case, each between spaces.
struct Words {
    text: String,
}

impl Words {
    fn of(text: &str) -> Self {
        let mut spaced = String::with_capacity(text.len() + 2);
        spaced.push(' ');
        for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            spaced.extend([word, " "]);
        }
        Self { text: spaced.to_lowercase() }
    }

    fn last(&self, count: usize) -> Self {
        Self { text: self.text[self.text.rmatch_indices(' ').nth(count).map_or(0, |(at, _)| at)..].to_owned() }
    }

    fn all_in(&self, list: &str) -> bool {
        self.text != " " && self.text.split_ascii_whitespace().all(|word| phrases(list).any(|at| at == word.as_bytes()))
    }

    fn has(&self, list: &str) -> bool {
        let text = self.text.as_bytes();
        let starts: Vec<&[u8]> = memchr::memchr_iter(b' ', text).map(|at| &text[at + 1..]).collect();
        phrases(list).any(|phrase| {
            starts.iter().filter(|rest| rest.first() == phrase.first()).any(|rest| match phrase {
                [stem @ .., b'*'] => rest.starts_with(stem),
                whole => rest.get(whole.len()) == Some(&b' ') && rest.starts_with(whole),
            })
        })
    }
}

fn phrases(list: &str) -> impl Iterator<Item = &[u8]> {
    list.as_bytes().split(|byte| *byte == b'|')
}
