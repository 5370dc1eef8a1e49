//! Mistakes in indentation: tabs, text that falls out of its value, and keys or items out of line.

use granit_parser::ErrorKind;

use super::line::Line;
use super::{Guess, Scene};
use crate::syntax::layout::{char_at, indentation};
use crate::syntax::yaml::builder::Cause;
use crate::text::words::count;
use crate::text::{Edit, Span, lines};

/// One repair replaces the tabs of at most this many lines.
const MOST_LINES: usize = 20_000;

/// A line that is further than this from a column was hardly meant for it.
const FURTHEST_MOVE: usize = 4;

pub fn tabs(scene: &Scene) -> Vec<Guess> {
    let text = scene.text;
    let lead = |line: &Line| Span::new(line.span.start, line.body.start);
    let line = match scene.failure.cause {
        // granit points at the scalar before the tab.
        _ if scene.is_kind(&ErrorKind::TabInPlainScalar) => {
            scene.line.below().find(|line| lead(line).text(text).contains('\t'))
        }
        Cause::Tab if scene.line.content.is_empty() => {
            let message = "this blank line holds a tab, which is not allowed after block text; empty the line";
            return vec![
                scene.guess(scene.line.span, message, "Remove the tab", vec![Edit::delete(scene.line.span)]).evident(),
            ];
        }
        _ => Some(scene.line),
    };
    let Some((line, at)) = line.and_then(|line| Some((line, lead(&line).text(text).find('\t')?))) else {
        return Vec::new();
    };
    let tab = char_at(text, line.span.start + at);
    let guess = |edits: Vec<Edit>| {
        let guess =
            scene.guess(tab, "YAML does not allow a tab in indentation; use spaces", "Indent with spaces", edits);
        Guess { settles: line.span.end, unsure: tab, is_evident: scene.flow.is_none(), ..guess }
    };
    // After spaces, a tab may be part of a block scalar's text. At the very start of a line it never is.
    let later = lines(&text[line.span.end..]).map(|(span, _)| span.shifted(line.span.end));
    let later = later
        .map(|span| Span::of(indentation(span.text(text)), text))
        .filter(|margin| margin.text(text).starts_with('\t'));
    let margins: Vec<Span> = std::iter::once(lead(&line)).chain(later.take(MOST_LINES)).collect();
    let widened = |width: usize| {
        let spaces = |margin: &Span| margin.text(text).replace("-\t", "- ").replace('\t', &" ".repeat(width));
        guess(margins.iter().map(|margin| Edit::replace(*margin, spaces(margin))).collect())
    };
    let mut columns = columns(line);
    if line.above().next().is_none() {
        columns.push(0);
    }
    // A tab that slipped in among the right number of spaces.
    columns.sort_by_key(|&column| column == 0 || column != line.margin().text(text).matches(' ').count());
    let aligned =
        columns.into_iter().filter(|_| tab.start < line.content.start).map(|column| guess(vec![indent(line, column)]));
    let by_width = [2, 4, 0, 8].map(widened);
    if margins.len() > 1 { by_width.into_iter().chain(aligned).collect() } else { aligned.chain(by_width).collect() }
}

/// Lines within quotes or brackets that do close, but that are not indented past their key.
pub fn dedented_continuation(scene: &Scene) -> Option<Guess> {
    let Cause::Dedented { opener } = scene.failure.cause else { return None };
    let owner = Some(scene.first_line).filter(Line::has_owner).or_else(|| scene.first_line.above().next())?;
    let column = owner.owner_column();
    let inside = scene
        .first_line
        .below()
        .take_while(|line| line.content.start < scene.failure.read_to.max(scene.failure.last_scalar.end));
    let edits = inside.filter(|line| line.indent() <= column).map(|line| indent(line, column + 2)).collect();
    let what = if scene.text[opener..].starts_with(['[', '{']) { "brackets" } else { "quotes" };
    let message = format!("this line continues what is in {what} above, so it must be indented further than its key");
    Some(scene.guess(scene.line.content, message, "Indent the lines", edits).evident())
}

/// Lines of a `|` or `>` scalar that are indented less than its first line.
pub fn dedented_block_text(scene: &Scene) -> Option<Guess> {
    let is_header =
        |line: &Line| line.has_owner() && line.value().starts_with(['|', '>']) && line.value().len() <= "|2-".len();
    // Text that falls out of its block may read as keys and items for a while, so the failure can come lines later.
    let mut least = usize::MAX;
    let header = scene.first_line.above().find(|above| {
        let is_outermost = above.owner_column() < least;
        least = if above.has_field() { least.min(above.column()) } else { least };
        is_outermost && is_header(above)
    })?;
    let first = header.below().next()?;
    let column = if first.indent() > header.owner_column() { first.indent() } else { header.owner_column() + 2 };
    let line = header.below().find(|below| below.indent() < column)?;
    if line.has_field() || line.body().starts_with(['{', '&']) || line.span.start > scene.line.span.start {
        return None;
    }
    let message = "this line belongs to the block of text above, so it must be indented as far as that text";
    let guess = indent_text(scene, line, header, column, message);
    Some(Guess { settles: guess.settles.max(scene.first_line.span.end), ..guess })
}

/// Indents `line`, and the lines after it up to the next field of `owner`'s mapping or of one around it.
fn indent_text(scene: &Scene, line: Line, owner: Line, column: usize, message: &str) -> Guess {
    let is_text = |below: &Line| !below.has_field() || below.column() > owner.owner_column();
    let mut run: Vec<Line> = std::iter::once(line).chain(line.below().take_while(is_text)).collect();
    while run.pop_if(|last| last.content().starts_with('#')).is_some() {}
    let edits = run.into_iter().filter(|line| line.indent() < column).map(|line| indent(line, column)).collect();
    scene.guess(line.content, message, "Indent the text", edits)
}

pub fn guesses(scene: &Scene) -> Vec<Guess> {
    let line = scene.line;
    let mut guesses = Vec::from_iter(missing_header(scene));
    if line.has_owner() {
        // The first key sets the column, so if it is the odd one, the parser stumbles at the second.
        let suspects = std::iter::once(line).chain(line.above().next().filter(Line::has_owner));
        let mut moves: Vec<(Line, usize)> =
            suspects.flat_map(|line| columns(line).into_iter().map(move |column| (line, column))).collect();
        moves.retain(|(line, column)| (1..=FURTHEST_MOVE).contains(&line.indent().abs_diff(*column)));
        moves.sort_by_key(|(line, column)| line.indent().abs_diff(*column));
        guesses.extend(moves.into_iter().flat_map(|(line, column)| out_of_line(scene, line, column)));
    }
    let owner = line.ancestors().find(Line::has_field).filter(|owner| owner.value().starts_with(char::is_alphanumeric));
    if let Some(owner) = owner.filter(|_| !line.has_field()) {
        let message = "this line is neither `key: value` nor a `- ` item; if it continues the text above, indent it";
        let guess = indent_text(scene, line, owner, owner.column() + 2, message);
        // A lone word is more likely a key that is still being typed.
        guesses.extend(Some(guess).filter(|_| line.content().contains([' ', '.'])));
    }
    guesses
}

/// Lines of prose below a key, which read as keys or items because no `|` introduces them.
fn missing_header(scene: &Scene) -> Option<Guess> {
    let line = scene.line;
    let owner = line.ancestors().find(|above| above.has_field() && above.column() < line.indent())?;
    let first = owner.below().next()?;
    let is_prose = !first.has_field() && !line.has_field() && first.body().contains(' ') && owner.value().is_empty();
    let message = "this text is read as keys and items; write `|` after the key above to make it a block of text";
    let edits = vec![Edit::insert(owner.key?.end + 1, " |")];
    is_prose.then(|| scene.guess(line.content, message, "Make it a block of text", edits))
}

/// Moves a key or an item, alone or with what is below it, to a column of its neighbours.
fn out_of_line(scene: &Scene, line: Line, column: usize) -> Vec<Guess> {
    let own = line.indent();
    let is_below = |below: &Line| below.indent() > own || (below.indent() == own && !line.is_item());
    let block: Vec<Line> = std::iter::once(line).chain(line.below().take_while(is_below)).collect();
    let what = if line.is_item() { "item" } else { "key" };
    let span = if line.is_item() { char_at(scene.text, line.content.start) } else { line.key.unwrap_or(line.content) };

    let message =
        format!("this {what} is indented by {}, and its neighbours by {column}; line them up", count(own, "space"));
    let moved = |lines: &[Line]| lines.iter().map(|line| indent(*line, line.indent() + column - own)).collect();
    let choices = [&block[..1], &block].into_iter().take(block.len());
    let guesses = choices.map(|lines| scene.guess(span, &message, "Line it up", moved(lines)));
    guesses.map(|guess| Guess { settles: guess.settles.max(scene.line.span.end), ..guess }).collect()
}

/// The columns that a line could be meant for, innermost first.
fn columns(line: Line) -> Vec<usize> {
    const MOST: usize = 6;
    let of_kind = |other: &Line| {
        if line.is_item() { other.is_item().then(|| other.indent()) } else { other.key.map(|_| other.column()) }
    };
    let mut columns: Vec<usize> = line.ancestors().filter_map(|above| of_kind(&above)).collect();
    // The line below tells where this one's key belongs.
    let next = line.below().next().filter(|next| next.key.is_some() && !next.is_item() && line.key.is_some());
    columns.extend(next.and_then(|next| next.indent().checked_sub(line.column() - line.indent())));

    columns.dedup();
    columns.truncate(MOST);
    columns
}

fn indent(line: Line, column: usize) -> Edit {
    Edit::replace(line.margin(), " ".repeat(column))
}
