//! Decides questions about all possible paths, by walking one automaton that runs several patterns at once.

use std::collections::VecDeque;
use std::hash::Hash;

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use rustc_hash::FxHashSet;

const MAX_STATES: usize = 50_000;
const MAX_BYTES: usize = 32 << 20;

/// Calls `visit` with a path for each state of the automaton, and with the indices of the `patterns` that match the
/// whole of it. `visit` also gets what it returned for the path's last prefix, and returns `None` to leave out every
/// longer path. The ASCII paths come first and then all paths, each time from the shortest. No path has a line break.
///
/// Returns `None` if a pattern is invalid, or if there are too many states.
pub fn explore<T: Copy + Default + Eq + Hash>(
    patterns: &[String],
    mut visit: impl FnMut(&str, &[usize], T) -> Option<T>,
) -> Option<()> {
    // A full cache must be an error, since clearing it would give the states new ids.
    let config = DFA::config().match_kind(MatchKind::All).cache_capacity(MAX_BYTES).minimum_cache_clear_count(Some(0));
    let limits = thompson::Config::new().nfa_size_limit(Some(MAX_BYTES / 8));
    let dfa = DFA::builder().configure(config).thompson(limits).build_many(patterns).ok()?;
    let mut cache = dfa.create_cache();

    // One byte stands for all that no pattern tells apart. Letters come first, to give readable examples.
    let mut classes = FxHashSet::default();
    let bytes = (b'a'..=b'z').chain(b'!'..=u8::MAX).chain(1..=b' ').filter(|byte| !b"\r\n".contains(byte));
    let alphabet: Vec<u8> = bytes.filter(|byte| classes.insert(dfa.byte_classes().get(*byte))).collect();
    let ascii = alphabet.iter().copied().filter(u8::is_ascii).collect();

    let first = dfa.start_state(&mut cache, &start::Config::new().anchored(Anchored::Yes)).ok()?;
    // Most states lie within a multi-byte character, and most searches end at an ASCII path without needing those.
    for alphabet in [ascii, alphabet] {
        let (mut waiting, mut seen) = (VecDeque::from([(first, Vec::new(), T::default())]), FxHashSet::default());
        while let Some((state, path, mut carried)) = waiting.pop_front() {
            if let Some(path) = str::from_utf8(&path).ok().filter(|path| !path.is_empty()) {
                let end = dfa.next_eoi_state(&mut cache, state).ok()?;
                let count = if end.is_match() { dfa.match_len(&cache, end) } else { 0 };
                let matched: Vec<usize> = (0..count).map(|at| dfa.match_pattern(&cache, end, at).as_usize()).collect();
                let Some(next) = visit(path, &matched, carried) else { continue };
                carried = next;
            }
            for &byte in &alphabet {
                let next = dfa.next_state(&mut cache, state, byte).ok()?;
                if !next.is_dead() && seen.insert((next, carried)) {
                    waiting.push_back((next, [&path[..], &[byte]].concat(), carried));
                }
            }
            if seen.len() > MAX_STATES {
                return None;
            }
        }
    }
    Some(())
}
