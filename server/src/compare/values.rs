//! The values that differ between two trees of settings.

use std::collections::BTreeSet;

use serde_json::Value;

use super::outcome::Permission;
use crate::text::markup::code;
use crate::text::secrets;

/// A value that differs, and is not itself a mapping with keys. It is null on a side that lacks it.
pub struct Difference<'a> {
    pub keys: Vec<&'a str>,
    pub old: &'a Value,
    pub new: &'a Value,
}

/// Every difference, but for `$schema`, which only tells an editor how to check the file.
pub fn differences<'a>(old: &'a Value, new: &'a Value) -> Vec<Difference<'a>> {
    let (mut found, mut waiting) = (Vec::new(), vec![(Vec::new(), Some(old), Some(new))]);
    while let Some((keys, old, new)) = waiting.pop() {
        let names: BTreeSet<&str> = old
            .into_iter()
            .chain(new)
            .filter_map(Value::as_object)
            .flat_map(|map| map.keys())
            .map(String::as_str)
            .collect();
        if old == new || keys == ["$schema"] {
            continue;
        }
        if !names.is_empty() && old.into_iter().chain(new).all(Value::is_object) {
            let below = |name| {
                ([&keys[..], &[name]].concat(), old.and_then(|it| it.get(name)), new.and_then(|it| it.get(name)))
            };
            waiting.extend(names.into_iter().rev().map(below));
        } else {
            found.push(Difference { keys, old: old.unwrap_or(&Value::Null), new: new.unwrap_or(&Value::Null) });
        }
    }
    found
}

/// The strings in a list.
pub fn strings(list: &Value) -> BTreeSet<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// What an entry of a list does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Allows,
    Forbids,
}

impl Difference<'_> {
    pub fn name(&self) -> String {
        code(&self.keys.join("."))
    }

    /// Reports it with its old and its new value.
    pub fn setting(&self, widens: bool) -> Vec<Permission> {
        let shown = |value: &Value| match value {
            Value::Null => "nothing".into(),
            Value::Array(words) if words.iter().all(Value::is_string) => {
                code(&format!("[{}]", secrets::mask_arguments(words.iter().filter_map(Value::as_str)).join(", ")))
            }
            _ => code(value.as_str().unwrap_or(&value.to_string())),
        };
        let message = format!("the setting {} goes from {} to {}", self.name(), shown(self.old), shown(self.new));
        vec![Permission { widens, message }]
    }

    /// Reports a key of `owner` that roo-ls does not know. The value is not shown, since it may be a secret.
    pub fn unknown(&self, owner: &str) -> Permission {
        Permission::wider(format!("{owner} differs in {}, which roo-ls does not understand", self.name()))
    }

    /// Reports the entries that a list gains and loses. One that may widen does, unless it `is_covered` by another.
    pub fn list(&self, subject: &str, kind: List, is_covered: impl Fn(&str) -> bool) -> Vec<Permission> {
        if !self.new.is_null() && !self.new.as_array().is_some_and(|list| list.iter().all(Value::is_string)) {
            return self.setting(true);
        }
        let (old, new) = (strings(self.old), strings(self.new));
        let mut found = Vec::new();
        for (verb, entries, may_widen) in
            [("gains", &new - &old, kind == List::Allows), ("loses", &old - &new, kind == List::Forbids)]
        {
            let (wider, others): (Vec<&str>, Vec<&str>) =
                entries.iter().partition(|entry| may_widen && !is_covered(entry));
            for (widens, entries) in
                [(true, wider), (false, others)].into_iter().filter(|(_, entries)| !entries.is_empty())
            {
                let entries: Vec<String> = entries.into_iter().map(code).collect();
                found.push(Permission { widens, message: format!("{subject} {verb} {}", entries.join(", ")) });
            }
        }
        found
    }
}
