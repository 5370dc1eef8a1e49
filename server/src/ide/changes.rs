//! Turns a whole new text into small edits, which leave an editor's cursor, marks and folds in place.

use crate::edits::change::{Change, Plan};
use crate::text::{Edit, Span, diff, path};

/// Returns the edits that turn `old` into `new`, one for each run of lines that differ.
pub fn between(old: &str, new: &str) -> Vec<Edit> {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let span_of_lines = |text: &str, lines: &[&str], range: std::ops::Range<usize>| {
        let start_of = |index| lines.get(index).map_or(text.len(), |line: &&str| Span::of(line, text).start);
        Span::new(start_of(range.start), start_of(range.end))
    };
    let changes = diff::stretches(&old_lines, &new_lines).into_iter().filter(|stretch| !stretch.is_equal);
    changes
        .map(|change| {
            let text = span_of_lines(new, &new_lines, change.new).text(new);
            Edit::replace(span_of_lines(old, &old_lines, change.old), text)
        })
        .collect()
}

/// Converts a plan to changes that use the current paths. Edits come first, then moves, then new files.
pub fn of_plan(plan: &Plan) -> Vec<Change> {
    let name_before = |path: &String| {
        plan.moves.iter().rev().fold(path.clone(), |path, (from, to)| {
            if path::is_within(&path, to) { format!("{from}{}", &path[to.len()..]) } else { path }
        })
    };
    let edits = plan.files.iter().filter_map(|(path, written)| {
        let edits = between(&written.before.as_ref()?.text, &written.after.text);
        (!edits.is_empty()).then(|| Change::Edit { path: name_before(path), edits })
    });
    let moves = plan.moves.iter().map(|(from, to)| Change::Move { from: from.clone(), to: to.clone() });
    let new = plan.files.iter().filter(|(_, written)| written.before.is_none());
    let new = new.map(|(path, written)| Change::Create { path: path.clone(), text: written.after.text.clone() });
    edits.chain(moves).chain(new).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::apply_edits;

    #[test]
    fn the_edits_between_two_texts_lead_from_one_to_the_other() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut text = || (0..random.usize(..12)).map(|_| random.choice(["a", "é", "\n", "\r\n"]).unwrap()).collect();
        for _ in 0..2000 {
            let (old, new): (String, String) = (text(), text());
            assert_eq!(apply_edits(&old, &between(&old, &new)), new, "{old:?}");
        }
        assert_eq!(between("a\nb\nc\n", "a\nB\nc\n"), [Edit::replace(Span::new(2, 4), "B\n")]);
    }
}
