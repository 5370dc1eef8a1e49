use rustc_hash::FxHashMap;

use crate::lint::fix;
use crate::lint::prelude::*;
use crate::model::modes::{Declared, Mode};
use crate::target::fields;
use crate::text::is_blank;

declare_lint! {
    /// A mode has no `whenToUse`, or a blank one.
    ///
    /// Other modes use this text to decide where to delegate work. Without it they see the `roleDefinition` up to its
    /// first dot, even one inside a word: "You are a Node.js expert" becomes "You are a Node". This is a warning if
    /// that text is cut inside a name or a sentence, says no more than the mode's name, or is the same for two modes.
    /// Otherwise the text is good enough, and this is an info.
    LINT = {
        id: "missing-when-to-use", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: api\n    roleDefinition: You are a Node.js expert.",
        good: "@@ .roomodes\ncustomModes:\n  - slug: api\n    roleDefinition: You are a Node.js expert.\n    whenToUse: For changes to the HTTP API.",
    }
}

/// Words that do not distinguish one mode from another.
const FILLER: &str = "a act acting agent ai am an and are as assistant called code expert for helpful i in is mode named \
                      now of re roo specialist specialized the this you your zoo bist du eres es você vous ты вы";
const ABBREVIATIONS: &str = "approx cf dr e.g etc i.e inc incl jr mr mrs ms prof sr st vs";
/// Only this many bytes of a role are searched for sentences and words.
const MAX_DRAFT_LEN: usize = 600;

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let (text, file) = (document.text(), document.modes());
    // How many modes are described by each text, including the texts that fixes will add.
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    for mode in file.declared() {
        let own = mode.node.text("whenToUse").filter(|text| !is_blank(text));
        let purpose = own.or(mode.node.text("roleDefinition").map(Mode::role_up_to_first_dot));
        *uses.entry(super::normalized_text(purpose.unwrap_or_default())).or_default() += 1;
    }
    for mode in file.declared() {
        let Some(role) = mode.node.text("roleDefinition") else { continue };
        let given = mode.node.get("whenToUse");
        // A wrong type and a misspelt key have their own lints.
        let is_meant = |key: &str| super::unknown_field::meant(key, &fields::FIELDS) == Some("whenToUse");
        let is_misspelt = || mode.node.entries().iter().any(|entry| is_meant(&entry.name));
        if given.map_or_else(is_misspelt, |value| !value.as_str().is_some_and(is_blank)) {
            continue;
        }
        let seen = Mode::role_up_to_first_dot(role);
        let is_cut = seen.len() < role.len() && !ends_sentence(role, seen.len());
        let flaw = if is_cut {
            ", where Roo cuts its role at a dot"
        } else if !adds_information(mode, "", seen) {
            ", which says no more than a name"
        } else if uses[&super::normalized_text(seen)] > 1 {
            ", as they do another mode"
        } else {
            ""
        };
        let shown = if is_cut { words::ending(seen, 80) } else { words::excerpt(seen, 80) };
        let message = format!("{} has no `whenToUse`, so other modes choose it by \"{shown}\"{flaw}", mode.title());
        let finding = findings.add(document.at(mode.anchor()), message);
        if flaw.is_empty() {
            finding.info();
            continue;
        }
        let is_better = |(draft, _): &(&str, _)| {
            adds_information(mode, seen, draft) && !uses.contains_key(&super::normalized_text(draft))
        };
        let description = mode.node.text("description").map(|text| (text.trim(), "description"));
        let Some((draft, origin)) =
            description.into_iter().chain(openings(role).map(|it| (it, "role"))).find(is_better)
        else {
            continue;
        };
        uses.insert(super::normalized_text(draft), 1);
        let after = mode.node.entries().iter().position(|entry| &*entry.name == "roleDefinition").unwrap_or(0);
        let edits = match given {
            Some(blank) => vec![edit::set_string(text, blank, draft)],
            None => edit::insert_entry(text, mode.node, after, "whenToUse", &edit::quoted(draft)),
        };
        let title = fix::adding(&format!("Draft `whenToUse` from the {origin}"), super::tokens_in("whenToUse", draft));
        finding.unsafe_edit(title, edits);
    }
}

/// Whether the dot at `at` ends a sentence, unlike those of `Node.js`, `e.g.` and a list's `1.`.
fn ends_sentence(text: &str, at: usize) -> bool {
    let line = text[..at].rsplit('\n').next().unwrap_or_default().trim_start_matches([' ', '\t', '#', '*']);
    let word = line.rsplit([' ', '(']).next().unwrap_or_default();
    let is_abbreviation = ABBREVIATIONS.split(' ').any(|short| short.eq_ignore_ascii_case(word));
    let is_inside_word = text[at + 1..].starts_with(|c: char| c.is_alphanumeric() || "_/,".contains(c));
    let is_last =
        || is_blank(&text[at + 1..]) || (word == "etc" && !text[at + 1..].trim_start().starts_with(char::is_lowercase));
    !is_inside_word && line.parse::<u8>().is_err() && (!is_abbreviation || is_last())
}

/// The first sentence of `role`, the first two, and the first three.
fn openings(role: &str) -> impl Iterator<Item = &str> {
    let ends = role.match_indices('.').map(|(at, _)| at).take_while(|at| *at < MAX_DRAFT_LEN);
    let ends = ends.filter(|at| ends_sentence(role, *at) && !role[at + 1..].starts_with(')')).map(|at| at + 1);
    ends.chain((role.len() <= MAX_DRAFT_LEN).then_some(role.len())).map(|end| role[..end].trim()).take(3)
}

/// Whether `text` has a meaningful word that is in neither the mode's names nor `known`.
fn adds_information(mode: Declared<'_>, known: &str, text: &str) -> bool {
    fn words_of(text: &str) -> impl Iterator<Item = String> {
        let start = &text[..text.floor_char_boundary(MAX_DRAFT_LEN)];
        start.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
    }
    let names = [mode.node.text("name"), mode.slug(), Some(known)];
    let known: Vec<String> = names.into_iter().flatten().flat_map(words_of).collect();
    // Treat forms of one word, such as `review`, `reviewer` and `reviewing`, as the same.
    let is_form_of = |one: &str, other: &str| {
        let stem = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let is_enough = stem >= 6 || (stem >= 4 && stem == one.len().min(other.len()));
        one == other || (is_enough && one.len().max(other.len()) <= stem + 3)
    };
    let is_known = |word: &str| known.iter().any(|name| is_form_of(word, name));
    words_of(text).any(|word| !is_known(&word) && !FILLER.split(' ').any(|filler| filler == word))
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level;
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn quotes_the_cut_role_and_drafts_what_says_more() {
        let fixture = r#"
@@ .roomodes
customModes:
  - slug: api
          ^^^ other modes choose it by "You are a Node"
    roleDefinition: You are a Node.js expert. Be brief.
  - slug: sql
          ^^^ says no more than a name
    description: SQL mode
    roleDefinition: You are Roo. You tune queries. Be brief.
  - { slug: qa, roleDefinition: You are QA. }
            ^^ says no more than a name
  - { slug: web, roleDefinition: R., when_to_use: Always. }
"#;
        let checked = assert_lint(&super::LINT, fixture);
        assert!(checked.findings[0].fix.as_ref().unwrap().title.ends_with("(adds an estimated 7 tokens)"));
        checked
            .fixes_line_to(r#"whenToUse: "You are a Node.js expert.""#)
            .fixes_line_to(r#"whenToUse: "You are Roo. You tune queries.""#)
            .fixes_line_to("- { slug: qa, roleDefinition: You are QA. }");
    }

    #[test]
    fn an_informative_role_is_only_an_info() {
        for (role, level) in [
            ("You check migrations for locks. Be brief.", Level::Info),
            ("You check locks, indexes etc. Be brief.", Level::Info),
            ("**You check locks.**", Level::Info),
            ("你负责检查数据库迁移。", Level::Info),
            ("You are Roo, an expert code reviewer.", Level::Warning),
            ("You are a reviewing assistant.", Level::Warning),
            ("You check locks, e.g. on tables.", Level::Warning),
            ("You build on .NET daily", Level::Warning),
            ("Your duties:\\n1. Check locks", Level::Warning),
            ("You write tests. Only unit tests.", Level::Warning),
        ] {
            let other = "{slug: b, roleDefinition: You write tests.}";
            let text = format!("customModes:\n- {{slug: review, roleDefinition: \"{role}\"}}\n- {other}");
            assert_eq!(Fixture::default().write(".roomodes", text).findings_of(&super::LINT)[0].level, level, "{role}");
        }
    }
}
