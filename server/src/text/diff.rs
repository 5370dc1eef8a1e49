//! Compares two sequences of lines or words.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// A stretch of both sequences. In one that is not equal, `new` replaces `old`, and either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub is_equal: bool,
}

/// Covers both sequences from start to end with stretches that are equal and different in turn.
pub fn stretches(old: &[&str], new: &[&str]) -> Vec<Stretch> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);

    let (mut stretches, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    for hunk in diff.hunks() {
        let [removed, added] = [hunk.before, hunk.after].map(|range| range.start as usize..range.end as usize);
        if old_at < removed.start {
            stretches.push(Stretch { old: old_at..removed.start, new: new_at..added.start, is_equal: true });
        }
        (old_at, new_at) = (removed.end, added.end);
        stretches.push(Stretch { old: removed, new: added, is_equal: false });
    }
    if old_at < old.len() {
        stretches.push(Stretch { old: old_at..old.len(), new: new_at..new.len(), is_equal: true });
    }
    stretches
}

/// The hunks of a unified diff that turns `old` into `new`, as `git apply` reads them.
pub fn unified(old: &str, new: &str) -> String {
    const CONTEXT: usize = 3;
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let changes: Vec<Stretch> = stretches(&old, &new).into_iter().filter(|stretch| !stretch.is_equal).collect();
    let mut text = String::new();
    for hunk in changes.chunk_by(|change, next| next.old.start - change.old.end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (above, below) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let old_lines = first.old.start - above..last.old.end + below;
        let new_lines = first.new.start - above..last.new.end + below;
        text += &format!("@@ -{} +{} @@\n", hunk_range(&old_lines), hunk_range(&new_lines));
        let mut at = old_lines.start;
        for change in hunk {
            text += &prefixed(' ', &old[at..change.old.start]);
            text += &prefixed('-', &old[change.old.clone()]);
            text += &prefixed('+', &new[change.new.clone()]);
            at = change.old.end;
        }
        text += &prefixed(' ', &old[at..old_lines.end]);
    }
    text
}

fn hunk_range(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => (lines.start + 1).to_string(),
        count => format!("{},{count}", lines.start + 1),
    }
}

fn prefixed(sign: char, lines: &[&str]) -> String {
    let ending = |line: &str| if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
    lines.iter().map(|line| format!("{sign}{line}{}", ending(line))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stretches_rebuild_both_sequences() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [old, new] =
                [(); 2].map(|()| Vec::from_iter((0..random.usize(..12)).map(|_| ["a", "b", "c"][random.usize(..3)])));
            let found = stretches(&old, &new);
            assert_eq!(found.iter().flat_map(|it| old[it.old.clone()].to_vec()).collect::<Vec<_>>(), old);
            assert_eq!(found.iter().flat_map(|it| new[it.new.clone()].to_vec()).collect::<Vec<_>>(), new);
            assert!(found.iter().all(|it| !it.is_equal || old[it.old.clone()] == new[it.new.clone()]));
        }
    }

    #[test]
    fn a_unified_diff_has_the_form_of_gits() {
        assert_eq!(unified("", "a\n"), "@@ -0,0 +1 @@\n+a\n");
        assert_eq!(unified("a\r\nb", "a\r\nb\n"), "@@ -1,2 +1,2 @@\n a\r\n-b\n\\ No newline at end of file\n+b\n");
        let old = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
        assert_eq!(unified(old, old), "");
        assert_eq!(
            unified(old, &old.replace("1\n", "").replace('9', "x")),
            "@@ -1,4 +1,3 @@\n-1\n 2\n 3\n 4\n@@ -6,4 +5,4 @@\n 6\n 7\n 8\n-9\n+x\n"
        );
        assert_eq!(unified(old, &old.replace(['1', '8'], "x")).matches("@@ -").count(), 1);
    }
}
