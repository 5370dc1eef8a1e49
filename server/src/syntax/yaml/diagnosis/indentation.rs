//! Mistakes in indentation: tabs, text that is not indented enough, and misaligned keys or items.

use granit_parser::ErrorKind;

use super::line::Line;
use super::{FailureSite, Guess};
use crate::syntax::layout::{char_at, indentation};
use crate::syntax::yaml::builder::Cause;
use crate::text::words::count;
use crate::text::{Edit, Span, lines};

/// One repair replaces the tabs of at most this many lines.
const MAX_LINES: usize = 20_000;

/// A line is moved by at most this many columns. Any further, and it was probably not meant for that column.
const MAX_MOVE: usize = 4;

pub fn tabs(site: &FailureSite) -> Vec<Guess> {
    let text = site.text;
    let prefix = |line: &Line| Span::new(line.span.start, line.body.start);
    let line = match site.failure.cause {
        // granit points at the scalar before the tab.
        _ if site.is_kind(&ErrorKind::TabInPlainScalar) => {
            site.line.below().find(|line| prefix(line).text(text).contains('\t'))
        }
        Cause::Tab if site.line.content.is_empty() => {
            let message = "this blank line holds a tab, which is not allowed after block text; empty the line";
            return vec![
                site.guess(site.line.span, message, "Remove the tab", vec![Edit::delete(site.line.span)]).obvious(),
            ];
        }
        _ => Some(site.line),
    };
    let Some((line, at)) = line.and_then(|line| Some((line, prefix(&line).text(text).find('\t')?))) else {
        return Vec::new();
    };
    let tab = char_at(text, line.span.start + at);
    let guess = |edits: Vec<Edit>| {
        let guess =
            site.guess(tab, "YAML does not allow a tab in indentation; use spaces", "Indent with spaces", edits);
        Guess { must_parse_past: line.span.end, unsure: tab, is_obvious: site.flow.is_none(), ..guess }
    };
    // After spaces, a tab may be part of a block scalar's text. At the very start of a line it never is.
    let later = lines(&text[line.span.end..]).map(|(span, _)| span.shifted(line.span.end));
    let later = later
        .map(|span| Span::of(indentation(span.text(text)), text))
        .filter(|margin| margin.text(text).starts_with('\t'));
    let margins: Vec<Span> = std::iter::once(prefix(&line)).chain(later.take(MAX_LINES)).collect();
    let widened = |width: usize| {
        let spaces = |margin: &Span| margin.text(text).replace("-\t", "- ").replace('\t', &" ".repeat(width));
        guess(margins.iter().map(|margin| Edit::replace(*margin, spaces(margin))).collect())
    };
    let mut columns = columns(line);
    if line.above().next().is_none() {
        columns.push(0);
    }
    // Try first the column that the spaces alone give, in case a stray tab got in among the right number of spaces.
    columns.sort_by_key(|&column| column == 0 || column != line.margin().text(text).matches(' ').count());
    let aligned =
        columns.into_iter().filter(|_| tab.start < line.content.start).map(|column| guess(vec![indent(line, column)]));
    let by_width = [2, 4, 0, 8].map(widened);
    if margins.len() > 1 { by_width.into_iter().chain(aligned).collect() } else { aligned.chain(by_width).collect() }
}

/// Continuation lines of a quoted string or a flow collection that are not indented further than their key.
pub fn dedented_continuation(site: &FailureSite) -> Option<Guess> {
    let Cause::Dedented { opener } = site.failure.cause else { return None };
    let parent = Some(site.first_line).filter(Line::has_key_or_dash).or_else(|| site.first_line.above().next())?;
    let column = parent.parent_column();
    let inside = site
        .first_line
        .below()
        .take_while(|line| line.content.start < site.failure.read_to.max(site.failure.last_scalar.end));
    let edits = inside.filter(|line| line.indent() <= column).map(|line| indent(line, column + 2)).collect();
    let what = if site.text[opener..].starts_with(['[', '{']) { "brackets" } else { "quotes" };
    let message = format!("this line continues what is in {what} above, so it must be indented further than its key");
    Some(site.guess(site.line.content, message, "Indent the lines", edits).obvious())
}

/// Lines of a `|` or `>` scalar that are indented less than its first line.
pub fn dedented_block_text(site: &FailureSite) -> Option<Guess> {
    let is_header = |line: &Line| {
        line.has_key_or_dash() && line.value().starts_with(['|', '>']) && line.value().len() <= "|2-".len()
    };
    // Under-indented text may parse as keys and items at first, so the failure can come several lines later.
    let mut min_column = usize::MAX;
    let header = site.first_line.above().find(|above| {
        let is_outermost = above.parent_column() < min_column;
        min_column = if above.has_field() { min_column.min(above.column()) } else { min_column };
        is_outermost && is_header(above)
    })?;
    let first = header.below().next()?;
    let column = if first.indent() > header.parent_column() { first.indent() } else { header.parent_column() + 2 };
    let line = header.below().find(|below| below.indent() < column)?;
    if line.has_field() || line.body().starts_with(['{', '&']) || line.span.start > site.line.span.start {
        return None;
    }
    let message = "this line belongs to the block of text above, so it must be indented as far as that text";
    let guess = indent_text(site, line, header, column, message);
    Some(Guess { must_parse_past: guess.must_parse_past.max(site.first_line.span.end), ..guess })
}

/// Indents `line`, and the lines after it up to the next field of `parent`'s mapping or of an enclosing one.
fn indent_text(site: &FailureSite, line: Line, parent: Line, column: usize, message: &str) -> Guess {
    let is_text = |below: &Line| !below.has_field() || below.column() > parent.parent_column();
    let mut run: Vec<Line> = std::iter::once(line).chain(line.below().take_while(is_text)).collect();
    while run.pop_if(|last| last.content().starts_with('#')).is_some() {}
    let edits = run.into_iter().filter(|line| line.indent() < column).map(|line| indent(line, column)).collect();
    site.guess(line.content, message, "Indent the text", edits)
}

pub fn guesses(site: &FailureSite) -> Vec<Guess> {
    let line = site.line;
    let mut guesses = Vec::from_iter(missing_header(site));
    if line.has_key_or_dash() {
        // The first key sets the column, so if that key is the misaligned one, the parser fails at the second.
        let suspect_lines = std::iter::once(line).chain(line.above().next().filter(Line::has_key_or_dash));
        let mut moves: Vec<(Line, usize)> =
            suspect_lines.flat_map(|line| columns(line).into_iter().map(move |column| (line, column))).collect();
        moves.retain(|(line, column)| (1..=MAX_MOVE).contains(&line.indent().abs_diff(*column)));
        moves.sort_by_key(|(line, column)| line.indent().abs_diff(*column));
        guesses.extend(moves.into_iter().flat_map(|(line, column)| misaligned(site, line, column)));
    }
    let parent =
        line.ancestors().find(Line::has_field).filter(|parent| parent.value().starts_with(char::is_alphanumeric));
    if let Some(parent) = parent.filter(|_| !line.has_field()) {
        let message = "this line is neither `key: value` nor a `- ` item; if it continues the text above, indent it";
        let guess = indent_text(site, line, parent, parent.column() + 2, message);
        // A lone word is more likely a key that is still being typed.
        if line.content().contains([' ', '.']) {
            guesses.push(guess);
        }
    }
    guesses
}

/// Lines of prose below a key, which read as keys or items because no `|` introduces them.
fn missing_header(site: &FailureSite) -> Option<Guess> {
    let line = site.line;
    let parent = line.ancestors().find(|above| above.has_field() && above.column() < line.indent())?;
    let first = parent.below().next()?;
    let is_prose = !first.has_field() && !line.has_field() && first.body().contains(' ') && parent.value().is_empty();
    let message = "this text is read as keys and items; write `|` after the key above to make it a block of text";
    let edits = vec![Edit::insert(parent.key?.end + 1, " |")];
    is_prose.then(|| site.guess(line.content, message, "Make it a block of text", edits))
}

/// Moves a key or an item, alone or with what is below it, to a column of its neighbours.
fn misaligned(site: &FailureSite, line: Line, column: usize) -> Vec<Guess> {
    let own = line.indent();
    let is_below = |below: &Line| below.indent() > own || (below.indent() == own && !line.is_item());
    let block: Vec<Line> = std::iter::once(line).chain(line.below().take_while(is_below)).collect();
    let what = if line.is_item() { "item" } else { "key" };
    let span = if line.is_item() { char_at(site.text, line.content.start) } else { line.key.unwrap_or(line.content) };

    let message =
        format!("this {what} is indented by {}, and its neighbours by {column}; line them up", count(own, "space"));
    let moved = |lines: &[Line]| lines.iter().map(|line| indent(*line, line.indent() + column - own)).collect();
    let choices = [&block[..1], &block].into_iter().take(block.len());
    let guesses = choices.map(|lines| site.guess(span, &message, "Line it up", moved(lines)));
    guesses.map(|guess| Guess { must_parse_past: guess.must_parse_past.max(site.line.span.end), ..guess }).collect()
}

/// The columns that `line` may have been meant to start in, innermost first.
fn columns(line: Line) -> Vec<usize> {
    const MAX_COLUMNS: usize = 6;
    let of_kind = |other: &Line| {
        if line.is_item() { other.is_item().then(|| other.indent()) } else { other.key.map(|_| other.column()) }
    };
    let mut columns: Vec<usize> = line.ancestors().filter_map(|above| of_kind(&above)).collect();
    // The next line's key shows the column in which this line's key belongs.
    let next = line.below().next().filter(|next| next.key.is_some() && !next.is_item() && line.key.is_some());
    columns.extend(next.and_then(|next| next.indent().checked_sub(line.column() - line.indent())));

    columns.dedup();
    columns.truncate(MAX_COLUMNS);
    columns
}

fn indent(line: Line, column: usize) -> Edit {
    Edit::replace(line.margin(), " ".repeat(column))
}
