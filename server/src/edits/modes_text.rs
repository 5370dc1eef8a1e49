//! Writes modes as text that Roo reads back to the same values.

use serde_json::{Value, json};

use crate::model::modes::ModesFile;
use crate::snapshot::Content;
use crate::syntax::{self, Node, Parsed, Style, edit};
use crate::target::fields;
use crate::text::{Edit, Span, line_ending, whole_lines};

/// Formats `value` as block YAML. A string is quoted if Roo would otherwise change it or read it as another type.
pub fn yaml(value: &Value) -> String {
    let mut escaped = Vec::new();
    let marked = mark_fragile(value, &mut escaped);
    let text = serde_yaml::to_string(&marked).unwrap_or_else(|_| value.to_string());
    escaped.iter().enumerate().fold(text, |text, (index, quoted)| text.replacen(&marker(index), quoted, 1))
}

fn marker(index: usize) -> String {
    format!("roo-ls-escaped-{index}-text")
}

/// Replaces each string that Roo would misread as serde_yaml writes it with a marker, and records its quoted form.
fn mark_fragile(value: &Value, escaped: &mut Vec<String>) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| mark_fragile(item, escaped)).collect(),
        Value::Object(map) => map.iter().map(|(key, item)| (key.clone(), mark_fragile(item, escaped))).collect(),
        Value::String(text) if !round_trips(text) => {
            escaped.push(edit::quoted(text));
            marker(escaped.len() - 1).into()
        }
        _ => value.clone(),
    }
}

fn round_trips(text: &str) -> bool {
    let written = serde_yaml::to_string(&json!({ "a": text, "b": 0 })).unwrap_or_default();
    let is_kept = |read: Parsed| read.errors.is_empty() && read.root.is_some_and(|root| root.text("a") == Some(text));
    // Blank lines at the end of a block would merge with those that follow it in the file.
    !text.ends_with("\n\n")
        && is_kept(syntax::parse_modes(&written, false))
        && is_kept(syntax::yaml::parse_front_matter(&written))
}

/// `value` as indented JSON that Roo's cleaning leaves alone.
fn json(value: &Value) -> String {
    let text = serde_json::to_string_pretty(value).unwrap_or_default();
    let spell = |c: char| if c.is_ascii() { c.to_string() } else { edit::quoted(&c.to_string()).replace('"', "") };
    text.chars().map(spell).collect()
}

/// A whole modes file.
pub fn file(modes: &[Value]) -> String {
    let items: Vec<String> = modes.iter().map(yaml).collect();
    format!("{}:{}", fields::LIST_KEY, block_list(&items))
}

/// A whole modes file that may have other keys beside its list.
pub fn document(root: &Value) -> String {
    let entry = |(key, value): (&String, &Value)| match value.as_array() {
        Some(modes) if key == fields::LIST_KEY => file(modes),
        _ => yaml(&json!({ key: value })),
    };
    root.as_object().into_iter().flatten().map(entry).collect()
}

/// A modes file for each mode of `source`. A mode keeps its layout and the comments above it, unless it is written in
/// brackets or needs an anchor of another mode.
pub fn split(source: &ModesFile) -> Vec<String> {
    let (text, eol) = (source.text(), line_ending(source.text()));
    let end_of = |span| whole_lines(text, span).end;
    let key = source.parsed.root.as_ref().and_then(|root| root.entry(fields::LIST_KEY));
    let mut start = key.map_or(0, |entry| end_of(entry.key.span));
    let file_of = |item: &Node| {
        let lines = &text[start..end_of(item.span)];
        start += lines.len();
        let kept = format!("{}:{eol}{}", fields::LIST_KEY, lines.trim_start_matches(['\r', '\n']));
        let read = ModesFile::read(&source.path, &Content::new(&*kept));
        let is_same = read.loads() && matches!(read.items(), [only] if only.to_json() == item.to_json());
        if is_same { kept } else { file(&[item.to_json()]).replace('\n', eol) }
    };
    source.items().iter().map(file_of).collect()
}

/// Formats `items` as the block list that follows the colon of a top-level key.
fn block_list(items: &[String]) -> String {
    let mut text = String::from(if items.is_empty() { " []\n" } else { "\n" });
    for (number, line) in items.iter().flat_map(|item| item.lines().enumerate()) {
        let margin = if number == 0 {
            "  - "
        } else if line.is_empty() {
            ""
        } else {
            "    "
        };
        text += &format!("{margin}{line}\n");
    }
    text
}

/// Whether the file is written as JSON, or at least in its style.
pub fn is_json(file: &ModesFile) -> bool {
    file.parsed.root.as_ref().is_some_and(|root| root.style == Style::Flow)
}

/// Edits that add `modes` after those of `file`, which must load, in the file's own style.
pub fn append(file: &ModesFile, modes: &[Value]) -> Vec<Edit> {
    let sources: Vec<String> = modes.iter().map(yaml).collect();
    append_sources(file, modes, &sources)
}

/// As [`append`], with the block YAML of each mode given, so that it can have comments and a layout of its own.
pub fn append_sources(file: &ModesFile, modes: &[Value], sources: &[String]) -> Vec<Edit> {
    let text = file.text();
    let eol = |text_to_add: String| text_to_add.replace('\n', line_ending(text));
    let Some(list) = file.list() else {
        // The file has nothing but comments, a document marker or a null.
        let place = file.parsed.root.as_ref().map(|root| root.span).filter(|span| !span.is_empty());
        let gap = if place.is_some() || text.ends_with('\n') || crate::text::is_blank(text) { "" } else { "\n" };
        let added = eol(format!("{gap}{}:{}", fields::LIST_KEY, block_list(sources)));
        return vec![Edit::replace(place.unwrap_or(Span::at(text.len())), added)];
    };
    let all_json = || modes.iter().map(json).collect::<Vec<_>>().join(",\n");
    if !list.items().is_empty() && list.style == Style::Block {
        sources.iter().flat_map(|source| edit::append_item(text, list, source.trim_end())).collect()
    } else if !list.items().is_empty() {
        edit::append_item(text, list, &all_json())
    } else if is_json(file) {
        vec![Edit::replace(list.span, eol(format!("[\n    {}\n  ]", all_json().replace('\n', "\n    "))))]
    } else {
        let value = Span::new(text[..list.span.start].trim_end().len(), list.span.end);
        let line_end = crate::text::line_around(text, list.span.end).end;
        let added = block_list(sources);
        let added = if line_end < text.len() { added.trim_end().to_owned() } else { added };
        vec![Edit::delete(value), Edit::insert(line_end, eol(added))]
    }
}

/// Edits that give the mode at `index` of `file` the fields of `mode`. Unchanged fields and unknown keys are kept.
pub fn replace(file: &ModesFile, index: usize, mode: &Value) -> Vec<Edit> {
    let (Some(list), Some(node)) = (file.list(), file.items().get(index)) else { return Vec::new() };
    let (text, mut merged, mut edits) = (file.text(), node.to_json(), Vec::new());
    let position_of = |key| node.entries().iter().rposition(|entry| &*entry.name == key);
    let Some(fields) = merged.as_object_mut() else { return edits };
    for key in fields::names(&fields::FIELDS).filter(|key| *key != "source") {
        edits.extend(match (position_of(key), mode.get(key)) {
            (Some(position), Some(value)) => update(text, &node.entries()[position].value, value),
            (Some(position), None) => edit::remove_entry(text, node, position),
            (None, Some(value)) => {
                edit::insert_entry(text, node, position_of("roleDefinition").unwrap_or(0), key, &edit::inline(value))
            }
            (None, None) => continue,
        });
        match mode.get(key) {
            Some(value) => fields.insert(key.to_owned(), value.clone()),
            None => fields.shift_remove(key),
        };
    }
    edits.sort_by_key(|edit| edit.span);
    if node.style != Style::Alias && edits.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start) {
        return edits;
    }
    let source = if list.style == Style::Block { yaml(&merged) } else { json(&merged) };
    edit::replace_item(text, list, index, source.trim_end())
}

/// Edits that set `node` to `value`. If a list differs in only one place, its other items keep their formatting.
fn update(text: &str, node: &Node, value: &Value) -> Vec<Edit> {
    let old: Vec<Value> = node.items().iter().map(Node::to_json).collect();
    let new = value.as_array().filter(|_| node.style != Style::Alias && !old.is_empty());
    let same = old.iter().zip(new.into_iter().flatten()).take_while(|(old, new)| old == new).count();
    match new.map(|new| (&old[same..], &new[same..])) {
        _ if node.to_json() == *value => Vec::new(),
        Some(([], added)) => added.iter().flat_map(|item| edit::append_item(text, node, &edit::inline(item))).collect(),
        Some(([_, rest @ ..], new)) if rest == new => edit::remove_item(text, node, same),
        Some(([_, rest @ ..], [item, new @ ..])) if rest == new => {
            edit::replace_item(text, node, same, &edit::inline(item))
        }
        _ => vec![edit::set_value(text, node, value)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::apply_edits;

    fn mode(slug: &str, role: &str) -> Value {
        json!({ "slug": slug, "name": "N", "roleDefinition": role, "groups": ["read", ["edit", { "fileRegex": "a" }]] })
    }

    fn loaded(text: &str) -> Vec<Value> {
        let file = ModesFile::read(".roomodes", &Content::new(text));
        assert!(file.loads(), "{text}");
        file.modes.iter().map(|mode| mode.to_json().into()).collect()
    }

    const ROLES: [&str; 7] =
        ["a: b # c", "“Curly” — dash\u{a0}🧑\u{200d}💻", " x\n  y\n\n", "x\ny\n", "x\r\ny", "1e3", "x\ny "];

    #[test]
    fn every_text_survives_roos_reading() {
        let modes: Vec<_> = ROLES.iter().enumerate().map(|(n, role)| mode(&format!("m{n}"), role)).collect();
        assert_eq!(loaded(&file(&modes)), modes);
    }

    #[test]
    fn a_replaced_mode_keeps_its_comments_and_its_own_keys() {
        let block = "customModes:\n- slug: a # one\n  name: N\n  roleDefinition: |\n    Old.\n  version: 2\n  whenToUse: W\n  \
                     # two\n  description: D\n  groups:\n  - read # three";
        let flow = r#"{"customModes": [{"slug": "a", "name": "N", "roleDefinition": "R", "version": 2, "groups": [],
                       "whenToUse": "W", "description": "D"}]}"#;
        for (text, role) in [block, flow].into_iter().flat_map(|text| ROLES.map(|role| (text, role))) {
            let mut wanted = mode("a", role);
            wanted["customInstructions"] = role.into();
            let after = apply_edits(text, &replace(&ModesFile::read(".roomodes", &Content::new(text)), 0, &wanted));
            assert_eq!(loaded(&after), [wanted], "{after}");
            assert!(["# one", "# two", "# three", "version"].iter().all(|it| after.contains(it) == text.contains(it)));
        }
    }

    #[test]
    fn a_split_keeps_every_value_and_the_comments_that_it_can() {
        let yaml = "\u{feff}customModes:\r\n  # First.\r\n  - slug: a\r\n    name: &n N\r\n    groups: []\r\n    roleDefinition: |\r\n      R.\r\n\r\n  \
                    # Second.\r\n  - {slug: b, name: B, roleDefinition: R, groups: []} # mine\r\n  - {slug: c, name: *n, roleDefinition: R, groups: []}";
        let as_json = json!({ "customModes": [mode("a", ROLES[1]), mode("b", ROLES[2])] });
        for text in [yaml, &as_json.to_string(), &format!("{as_json:#}")] {
            let files = split(&ModesFile::read(".roomodes", &Content::new(text)));
            assert_eq!(files.iter().flat_map(|file| loaded(file)).collect::<Vec<_>>(), loaded(text));
            let comments = [(0, "# First."), (1, "# Second."), (1, "# mine")];
            assert!(comments.iter().all(|(at, comment)| files[*at].contains(comment) == (text == yaml)), "{files:?}");
        }
    }

    #[test]
    fn appends_to_a_file_of_any_form() {
        let one = "customModes:\r\n- {slug: a, name: A, roleDefinition: R, groups: []} # mine";
        let as_json = json!({ "customModes": [mode("a", "R")] }).to_string();
        let forms = ["", "# mine", "---\n", "customModes: # mine\n", "customModes: []", "{\"customModes\": []}"];
        for text in forms.into_iter().chain([one, &as_json]) {
            let added = [mode("b", ROLES[1]), mode("c", ROLES[3])];
            let edits = append(&ModesFile::read(".roomodes", &Content::new(text)), &added);
            let after = apply_edits(text, &edits);
            assert_eq!(loaded(&after), [loaded(text), added.to_vec()].concat(), "{after}");
            assert_eq!(after.contains("# mine"), text.contains("# mine"));
        }
    }
}
