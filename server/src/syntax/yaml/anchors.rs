//! Anchors, and the limit that Roo's parser puts on their aliases.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::syntax::Value;

/// How often a value may occur, its anchor included.
pub const MAX_OCCURRENCES: usize = 100;

#[derive(Default)]
pub struct Anchors {
    by_id: FxHashMap<usize, Anchor>,
    /// The anchor id of every alias seen so far.
    aliases: Vec<usize>,
}

struct Anchor {
    value: Value,
    height: usize,
    /// The aliases inside the value, as indices into [`Anchors::aliases`].
    inner: Range<usize>,
    occurrences: usize,
    /// How often the most repeated part occurs within the value. Roo computes this once, at the first alias.
    weight: Option<usize>,
}

impl Anchors {
    /// Call this at the start of a value, and pass the result to [`Self::define`].
    pub fn mark(&self) -> usize {
        self.aliases.len()
    }

    /// Records a finished value with `height` levels of collections. The id 0 means that it has no anchor.
    pub fn define(&mut self, id: usize, value: &Value, height: usize, mark: usize) {
        if id != 0 {
            let inner = mark..self.aliases.len();
            self.by_id.insert(id, Anchor { value: value.clone(), height, inner, occurrences: 1, weight: None });
        }
    }

    /// Counts one more alias and returns the anchor's value and height, or `None` if that exceeds the limit. An alias
    /// inside its own anchor is null.
    pub fn resolve(&mut self, id: usize) -> Option<(Value, usize)> {
        let Some(anchor) = self.by_id.get(&id) else { return Some((Value::Null, 0)) };
        let weight = anchor.weight.unwrap_or_else(|| self.weigh(anchor));
        let anchor = self.by_id.get_mut(&id)?;
        anchor.weight = Some(weight);
        anchor.occurrences += 1;
        self.aliases.push(id);
        (anchor.occurrences * weight <= MAX_OCCURRENCES).then(|| (anchor.value.clone(), anchor.height))
    }

    fn weigh(&self, anchor: &Anchor) -> usize {
        let is_empty = match &anchor.value {
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty(),
            _ => false,
        };
        let inner = self.aliases[anchor.inner.clone()].iter().filter_map(|id| self.by_id.get(id));
        inner.map(|inner| inner.occurrences * inner.weight.unwrap_or(1)).fold(usize::from(!is_empty), usize::max)
    }
}
