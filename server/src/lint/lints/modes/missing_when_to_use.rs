use rustc_hash::FxHashMap;

use crate::lint::fix;
use crate::lint::prelude::*;
use crate::model::modes::{Declared, Mode};
use crate::model::settings::Level;
use crate::target::fields;
use crate::text::is_blank;
use crate::tokens;

declare_lint! {
    /// A mode has no `whenToUse`, or a blank one.
    ///
    /// Other modes use this text to decide where to delegate work. Without it they see the `roleDefinition` up to its
    /// first dot, even one inside a word: "You are a Node.js expert" becomes "You are a Node". This is a warning if
    /// that text is cut inside a name or a sentence within its first 100 characters, says no more than the mode's name,
    /// or is the same for two modes. Otherwise the text is good enough, and this is an info.
    ///
    /// A file gets one warning, which lists the other modes as related places. A file that Roo refuses gets none.
    LINT = {
        id: "missing-when-to-use", level: Warning, run: Each(&[Role::Modes], check),
        bad: "@@ .roomodes\ncustomModes:\n  - slug: api\n    name: API\n    roleDefinition: You are a Node.js expert.\n    groups: [read]",
        good: "@@ .roomodes\ncustomModes:\n  - slug: api\n    name: API\n    roleDefinition: You are a Node.js expert.\n    whenToUse: For changes to the HTTP API.\n    groups: [read]",
    }
}

/// Words that do not distinguish one mode from another.
const FILLER: &str = "a act acting agent ai am an and are as assistant called code expert for helpful i in is mode named \
                      now of re roo specialist specialized the this with work you your zoo \
                      bist du eres es você vous ты вы";
const ABBREVIATIONS: &str = "approx cf dr e.g etc i.e inc incl jr mr mrs ms prof sr st vs";
/// Only this many bytes of a role are searched for sentences and words.
const MAX_DRAFT_LEN: usize = 600;
/// A role that is cut after this many characters has already said what the mode is for.
const ENOUGH_CHARS: usize = 100;
/// The maximum number of other modes that a warning points to.
const MAX_RELATED: usize = 200;

fn check(_: &Workspace, document: &Document, findings: &mut Findings) {
    let (text, file) = (document.text(), document.modes());
    if !file.loads() {
        return;
    }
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
        let is_short = seen.chars().nth(ENOUGH_CHARS).is_none();
        let is_cut = is_short && seen.len() < role.len() && !ends_sentence(role, seen.len());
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

/// Merges the warnings on each file into the first. This comes after the ignore comments and the baseline, which are
/// about single modes.
pub fn merge_warnings(findings: &mut Vec<Finding>) {
    let is_warning = |it: &Finding| {
        it.lint.id == LINT.id && it.level > Level::Info && !it.is_baselined && !matches!(it.cause, Cause::Limit)
    };
    let mut first = None::<usize>;
    for finding in std::mem::take(findings) {
        match first.filter(|at| is_warning(&finding) && findings[*at].location.path == finding.location.path) {
            Some(at) => findings[at].merged.push(finding),
            None => {
                first = is_warning(&finding).then_some(findings.len()).or(first);
                findings.push(finding);
            }
        }
    }
    findings.iter_mut().filter(|finding| !finding.merged.is_empty()).for_each(describe_merged);
}

/// Makes the message, the related places and the fix of `first` cover the modes that were merged into it.
fn describe_merged(first: &mut Finding) {
    first.consequence = Some(format!("it is also missing in {}", words::count(first.merged.len(), "other mode")));
    first
        .related
        .extend(first.merged.iter().take(MAX_RELATED).map(|other| (other.location.clone(), other.message.clone())));
    let fixes: Vec<&Fix> = [&*first].into_iter().chain(&first.merged).filter_map(|it| it.fix.as_ref()).collect();
    let mut edits = Vec::new();
    for change in fixes.iter().flat_map(|fix| &*fix.changes) {
        if let Change::Edit { edits: of_mode, .. } = change {
            edits.extend_from_slice(of_mode);
        }
    }
    let drafts = edits.iter().filter_map(|edit| edit.text.rsplit("whenToUse").next());
    let tokens = drafts.map(|text| tokens::count(text.trim_matches(|c: char| !c.is_alphanumeric() && c != '.'))).sum();
    let title = fix::adding(&format!("Draft `whenToUse` for {}", words::count(fixes.len(), "mode")), tokens);
    first.unsafe_edit(title, edits);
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
    use crate::testing::Fixture;

    const MODES: &str = "
@@ .roomodes
customModes:
  - {slug: api, name: A, groups: [], roleDefinition: You are a Node.js expert. Be brief.}
  - {slug: sql, name: S, groups: [], description: SQL mode, roleDefinition: You are Roo. You tune queries. Be brief.}
  - {slug: qa, name: Q, groups: [], roleDefinition: You are QA. You work with QA.}
  - {slug: web, name: W, groups: [], roleDefinition: R., when_to_use: Always.}
";

    #[test]
    fn a_file_gets_one_warning_whose_fix_drafts_what_says_more() {
        let fixture = Fixture::new(MODES);
        let [found] = &fixture.findings_of(&super::LINT)[..] else { panic!() };
        assert!(found.message.contains(r#"other modes choose it by "You are a Node""#));
        assert_eq!(found.related.iter().map(|(at, _)| at.line()).collect::<Vec<_>>(), [3, 4]);
        assert_eq!(found.fix.as_ref().unwrap().title, "Draft `whenToUse` for 2 modes (adds an estimated 15 tokens)");
        let fixed = fixture.fix(&super::LINT).workspace();
        let drafts = ["api", "sql", "qa"].map(|slug| fixed.modes().get(slug).unwrap().when_to_use.as_deref());
        assert_eq!(drafts, [Some("You are a Node.js expert."), Some("You are Roo. You tune queries."), None]);
    }

    #[test]
    fn a_comment_silences_one_mode_and_a_refused_file_gets_nothing() {
        let commented = MODES.replacen("brief.}", "brief.} # roo-ls: ignore[missing-when-to-use]", 1);
        assert_eq!(Fixture::new(&commented).findings_of(&super::LINT)[0].location.line(), 3);
        assert!(Fixture::new(&MODES.replace("slug: qa", "slug: q_a")).findings_of(&super::LINT).is_empty());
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
            (&format!("You check {}in Node.js.", "locks and indexes ".repeat(6)), Level::Info),
            ("You check locks, e.g. on tables.", Level::Warning),
            ("You build on .NET daily", Level::Warning),
            ("Your duties:\\n1. Check locks", Level::Warning),
            ("You write tests. Only unit tests.", Level::Warning),
        ] {
            let other = "{slug: b, name: B, groups: [], roleDefinition: You write tests.}";
            let text =
                format!("customModes:\n- {{slug: review, name: R, groups: [], roleDefinition: \"{role}\"}}\n- {other}");
            assert_eq!(Fixture::default().write(".roomodes", text).findings_of(&super::LINT)[0].level, level, "{role}");
        }
    }
}
