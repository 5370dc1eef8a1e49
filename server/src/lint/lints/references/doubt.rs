//! Heuristics for whether a text really expects a file to exist.

use crate::lint::prelude::*;
use crate::model::references::{FileForm, FileReference};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// This reference does not imply that the file exists.
    NoClaim,
    /// The file is optional or will be created, whatever other lines say.
    NeedNotExist,
}

// Lists of phrases. A `*` stands for the rest of a word.
const OPTIONAL: &str = "optional*|exist|exists|existent|if present|if available|if any|if missing|if needed|as needed|\
    not yet|on demand|planned|todo|tbd|future|coming soon|proposed|suggested|opcional|falls vorhanden";
const MAKING: &str = "creat*|generat*|regenerat*|sav*|output*|produc|produce*|scaffold*|initiali*|touch|mkdir|append*|\
    persist*|deliverable*|write to|writes to|written|write a|write an|write the|write your|write it|write them|new file|\
    log to|record|stor*|maintain|add a|add an|add new|will be|document in|export to|copy|crea*|cria*|erstell*";
const EXAMPLE: &str = "example*|e g|eg|i e|such as|like|for instance|sample*|hypothetical*|imagine|suppose|placeholder*|\
    convention*|naming|pattern|format|scenario*|ex|etc|similar|ejemplo*|exemplo*|exemple*|beispiel*|z b";
const HEDGE: &str = "if|when|whenever|unless|whether|may|might|could|would|or|not|no|never|don t|doesn t|avoid|without|\
    instead|rather|deprecated|removed|deleted|delete|legacy|former*|previous*|old|renamed|moved|replaced|obsolete|\
    wrong|bad|incorrect|si|se|wenn|falls|nicht|não";
const POINTING: &str = "see|read|follow|refer to|consult|defined in|described in|documented in|according to";
const PLACEHOLDERS: &str = "foo*|bar|baz|qux|xyz|abc|xx*|nn*|yy*|path to|my|your*|some*|example*|sample|task id|taskid";
/// A name made only of these words is a placeholder.
const GENERIC: &str = "x|name|filename|file|file1|file2|feature|module|component|componentname|new|other";
/// What programs keep their state in.
const DATA: [&str; 6] = ["json", "jsonl", "log", "csv", "db", "sqlite"];
/// Where agents and programs put what they make.
const WORKING_FOLDERS: &str =
    "rooroo|memory*|tmp|temp|log|logs|out|output*|dist|build|target|coverage|cache|node modules";

/// How far a text is read around a reference, in bytes.
const REACH: usize = 4_000;
/// How many lines of its own paragraph count, on either side.
const NEAR_LINES: usize = 5;

/// `prose` is the text that holds `reference`, as a model reads it.
pub fn about(prose: &str, reference: &FileReference) -> Option<Doubt> {
    let span = reference.span;
    let start = prose.ceil_char_boundary(span.start.saturating_sub(REACH).max(reference.passage.start));
    let end = prose.floor_char_boundary((span.end + REACH / 4).min(reference.passage.end));
    let around = Surroundings::of(Span::new(start, span.start).text(prose), Span::new(span.end, end).text(prose));
    let label = Span::new(span.start, reference.target_span.start).text(prose);
    let [before, after] = [&around.before, &around.after].map(|text| Words::of(text));
    let [opening, close] = [last_sentence(&around.before), first_sentence(&around.after)].map(Words::of);
    let above = Words::of(&around.above);

    // "When you create a table, see docs/sql.md" makes no such file, and names it without a condition.
    let is_pointed_at = opening.last(5).has(POINTING);
    let is_state = opening.last(3).has("update*") && DATA.contains(&path::split_extension(&reference.path).1);
    let is_made =
        is_state || (!is_pointed_at && [&opening, &close, &Words::of(&around.nearest)].iter().any(|at| at.has(MAKING)));
    // An agent keeps these itself, and makes each when it first has something to note.
    let is_memory = above.has("memory file*|memory bank*");
    if is_made || is_memory || before.has(OPTIONAL) || after.has(OPTIONAL) || above.has(OPTIONAL) {
        return Some(Doubt::NeedNotExist);
    }
    let is_link = reference.form == FileForm::Link;
    let is_example = opening.has(EXAMPLE)
        || close.has("for example|for instance|as an example")
        || above.has("example*|sample*|scenario*|template*");
    let is_hedged = opening.has(HEDGE) || close.has(HEDGE) || Words::of(&around.nearest).has(HEDGE);
    // The signs above are not known in other scripts.
    let is_foreign =
        [&around.before, &around.after].iter().any(|text| text.contains(|c: char| c.is_alphabetic() && c > '\u{24f}'));
    let claims_nothing = reference.is_fenced
        || reference.form == FileForm::Label
        || label.starts_with('!')
        || is_example
        || (is_hedged && (!is_pointed_at || opening.last(5).has("not|never|don t")))
        || (is_foreign && !is_link);
    claims_nothing.then_some(Doubt::NoClaim)
}

/// Whether the path names one real file, and is not a pattern, a placeholder or a web address.
pub fn looks_real(reference: &FileReference) -> bool {
    let written = reference.interpretations().last().unwrap_or_default();
    let (stem, extension) = path::split_extension(path::name(written));
    let has_extension = extension.len() <= 10
        && extension.starts_with(|c: char| c.is_ascii_lowercase())
        && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    let is_folder_link = reference.form == FileForm::Link && written.ends_with('/');
    let is_host = ["com", "org", "net", "io", "dev", "ai"].contains(&path::split_extension(path::top(written)).1);
    let is_generic = |name: &str| Words::of(name).all_in(GENERIC);
    // Each person makes their own.
    let is_personal = written.ends_with(layout::MCP)
        || path::name(written).contains(".local")
        || path::name(written).starts_with(".env");
    (has_extension || is_folder_link)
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

/// The text that bears on a reference.
#[derive(Default)]
struct Surroundings {
    /// Its paragraph or list item, on either side.
    before: String,
    after: String,
    /// The items that it is listed under, and the line that leads into the list.
    nearest: String,
    /// Those, and its headings.
    above: String,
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
        let (mut depth, mut is_in_list, mut level) = (indentation(first), true, usize::MAX);
        for line in earlier.filter(|line| !line.trim().is_empty()) {
            let hashes = line.trim_start().bytes().take_while(|byte| *byte == b'#').count();
            if !is_in_list && hashes == 0 {
                continue;
            }
            let leads_in =
                line.trim_end_matches([' ', '\r', '*']).ends_with(':') || line.trim_start().starts_with("**");
            let is_parent = indentation(line) < depth || (!starts_block(line) && leads_in);
            let is_nearest = if hashes > 0 { level == usize::MAX } else { is_in_list && is_parent };
            if is_nearest {
                found.nearest.extend([line, "\n"]);
            }
            if is_nearest || (1..level).contains(&hashes) {
                found.above.extend([line, "\n"]);
            }
            depth = depth.min(indentation(line));
            is_in_list &= hashes == 0 && (starts_block(line) || indentation(line) > 0);
            level = if hashes > 0 { level.min(hashes) } else { level };
        }
        found
    }
}

/// Whether `line` starts a list item, a heading, a table's row or fenced code.
fn starts_block(line: &str) -> bool {
    let line = line.trim_start();
    let is_numbered = line.starts_with(|c: char| c.is_ascii_digit())
        && line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', ')']);
    is_numbered || ["- ", "* ", "+ ", "#", "|", "```", "•"].iter().any(|mark| line.starts_with(mark))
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
