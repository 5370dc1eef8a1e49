//! Copies Cursor's rules. Those that always apply become rules, and the others become skills.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::change::Change;
use super::slug::slug_from_name;
use super::{Proposal, moves, rules};
use crate::model::front_matter::FrontMatter;
use crate::model::references::{FileReference, References};
use crate::model::skill::{MAX_DESCRIPTION_LEN, MAX_NAME_LEN, SkillFile};
use crate::snapshot::{Content, Role, layout};
use crate::syntax::{Node, edit, yaml};
use crate::text::{BOM, Edit, apply_edits, is_blank, js_trim, line_around, line_ending, path, words};
use crate::workspace::{Document, Workspace};

pub const SINGLE_FILE: &str = ".cursorrules";
pub const FOLDER: &str = ".cursor/rules";

/// The keys by which Cursor's front matter is told from text between two rulers.
const KEYS: [&str; 3] = ["description", "globs", "alwaysApply"];

/// One of Cursor's rule files.
pub struct Source {
    pub path: String,
    pub content: Arc<Content>,
}

pub fn is_rule(file: &str) -> bool {
    split(file).is_some_and(|(_, name)| name.ends_with(".mdc") || name.ends_with(".md") && name != "README.md")
}

/// Splits a rule's path into the folder that the rule applies to, and its name inside [`FOLDER`].
fn split(file: &str) -> Option<(&str, &str)> {
    let (scope, name) = file.split_once(FOLDER)?;
    (scope.is_empty() || scope.ends_with('/')).then_some((scope, name.strip_prefix('/')?))
}

struct Rule<'a> {
    source: &'a str,
    name: String,
    body: String,
    /// A description of when the rule applies. `None` if it always does.
    condition: Option<String>,
}

impl<'a> Rule<'a> {
    fn read(source: &'a Source) -> Result<Self, String> {
        let text = match source.content.misencoding() {
            Some(found) => source.content.transcoded().ok_or(format!("it {}; save it as UTF-8", found.describe()))?,
            None => source.content.text.trim_start_matches(BOM).to_owned(),
        };
        let (scope, file) = split(&source.path).unwrap_or(("", "cursorrules"));
        // Cursor sends the single file as it is.
        let (front, body) = if source.path == SINGLE_FILE { (None, text.clone()) } else { split_front_matter(&text) };
        if is_blank(&body) {
            return Err("it is empty".into());
        }
        let field = |key| front.map(|front| values(front, key)).unwrap_or_default();
        let name = name_of(scope, file);
        let is_always =
            field("alwaysApply").concat().eq_ignore_ascii_case("true") || (front.is_none() && !file.ends_with(".mdc"));
        let files = match (scope, &*field("globs").join(", ")) {
            ("", globs) if is_always || globs.is_empty() => None,
            ("", globs) => Some(format!("Use when working on files that match {globs}")),
            _ if is_always => Some(format!("Use when working on files that match {scope}**")),
            (_, "") => Some(format!("Use only for files in {scope}")),
            (_, globs) => Some(format!("Use when working on files in {scope} that match {globs}")),
        };
        let condition =
            (!is_always || files.is_some()).then(|| describe(&name, &field("description").join(" "), files));
        let body = body.trim_start_matches(['\r', '\n']).trim_end().to_owned() + line_ending(&text);
        Ok(Self { source: &source.path, name, body, condition })
    }

    /// The text of a copy at `to`. Its paths are adjusted to the new location, and to the `places` of the other rules.
    fn text_at(&self, workspace: &Workspace, to: &str, places: &moves::Moves) -> String {
        let (path, content) = (self.source.to_owned(), Content::new(&*self.body));
        let document = Document { path, role: Role::Rule, mode: None, content, target: workspace.target() };
        let retarget = |reference: &FileReference| {
            let candidate = workspace.follow(&document, reference)?;
            let copy = moves::moved(&candidate.target, places);
            let target = match candidate.base {
                "" => copy?,
                _ => path::relative(copy.as_ref().unwrap_or(&candidate.target), path::parent(to)),
            };
            document.retarget(reference, candidate.written, &target)
        };
        let body =
            apply_edits(&self.body, &document.references().files.iter().filter_map(retarget).collect::<Vec<_>>());
        let Some(condition) = &self.condition else { return body };
        let [name, description] = [path::name(path::parent(to)), condition].map(edit::quoted);
        format!("---\nname: {name}\ndescription: {description}\n---\n\n").replace('\n', line_ending(&body)) + &body
    }
}

/// Splits a rule into its front matter and its body. Lines between the rulers that are not fields belong to the body.
fn split_front_matter(text: &str) -> (Option<&str>, String) {
    let Some(span) = FrontMatter::find(text).filter(|span| span.end < text.len()) else { return (None, text.into()) };
    let front = span.text(text);
    let key_of = |line: &str| line.split_once(':').map(|(key, _)| key.trim_end().to_owned());
    if !is_blank(front) && !front.lines().filter_map(key_of).any(|key| KEYS.contains(&&*key)) {
        return (None, text.into());
    }
    let is_field =
        |line: &str| line.starts_with([' ', '\t', '-', '#', ']']) || key_of(line).is_some_and(|key| !key.contains(' '));
    let prose = front.split_inclusive('\n').filter(|line| !is_field(line));
    (Some(front), prose.chain([&text[line_around(text, span.end).end..]]).collect())
}

/// The name for the rule `file` of the folder `scope`, without the number that only sets its order.
fn name_of(scope: &str, file: &str) -> String {
    let stem = file.strip_suffix("/RULE.md").unwrap_or(path::split_extension(file).0);
    let unnumbered = stem.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['-', '_', ' ', '.']);
    let mut name = slug_from_name(&format!("{scope} {}", unnumbered.unwrap_or(stem)));
    // This leaves room for a number that tells equal names apart.
    name.truncate(MAX_NAME_LEN - 4);
    Some(name.trim_end_matches('-')).filter(|name| !name.is_empty()).unwrap_or("cursor").to_owned()
}

/// The value of `key`, or the items of its list. Cursor's front matter is often invalid YAML, such as `globs: *.sql`.
fn values(front: &str, key: &str) -> Vec<String> {
    let mut lines =
        front.lines().skip_while(|line| line.split_once(':').is_none_or(|(name, _)| name.trim_end() != key));
    let Some((_, first)) = lines.next().and_then(|line| line.split_once(':')) else { return Vec::new() };
    let rest: Vec<&str> = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-'])).collect();
    let entry = format!("key:{first}\n{}", rest.join("\n"));
    let parsed = yaml::parse(&entry);
    let as_text = |node: &Node| node.as_str().unwrap_or(node.span.text(&entry)).trim().to_owned();
    let found: Vec<String> =
        match parsed.root.as_ref().and_then(|root| root.get("key")).filter(|_| parsed.errors.is_empty()) {
            Some(value) if value.is_null() => Vec::new(),
            Some(value) => value.as_list().unwrap_or(std::slice::from_ref(value)).iter().map(as_text).collect(),
            None => [first].iter().chain(&rest).map(|line| line.trim().trim_start_matches("- ").to_owned()).collect(),
        };
    found.into_iter().filter(|value| !value.is_empty()).collect()
}

/// Builds a skill's description, which is all that the model sees when it chooses a skill.
/// `files` is a sentence on the files that the rule is for.
fn describe(name: &str, description: &str, files: Option<String>) -> String {
    let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    let stop = if description.is_empty() || description.ends_with(['.', '!', '?']) { "" } else { "." };
    let text = match files {
        Some(files) => {
            let room = MAX_DESCRIPTION_LEN.saturating_sub(files.len() + 2);
            format!("{}{stop} {files}", shortened(&description, room))
        }
        None if description.is_empty() => format!("Use only when asked for the {name} rules."),
        None => description,
    };
    shortened(text.trim_start(), MAX_DESCRIPTION_LEN)
}

/// The start of `text` that has at most `max` UTF-16 units.
fn shortened(text: &str, max: usize) -> String {
    let mut units = 0;
    let fits = |c: &char| {
        units += c.len_utf16();
        units <= max
    };
    text.chars().take_while(fits).collect()
}

/// Adds the copies to `proposal`. A rule that was copied before is skipped, so that the migration can be run again.
pub fn copy(workspace: &Workspace, sources: &[Source], proposal: &mut Proposal) -> Result<(), String> {
    let workspace = &workspace.with_snapshot(proposal.plan.snapshot.clone());
    let (mut names, mut rules) = (BTreeSet::new(), Vec::new());
    for source in sources {
        match Rule::read(source) {
            Ok(rule) => rules.push(rule),
            Err(why) => proposal.remarks.push(format!("left {}: {why}", source.path)),
        }
    }
    let (mut places, mut always, mut skills) = (Vec::new(), Vec::new(), Vec::new());
    for (rule, copy) in rules.iter().zip(earlier_copies(workspace, &rules)) {
        if let Some(copy) = copy {
            proposal.remarks.push(format!("left {}: Roo has {copy} already", rule.source));
            places.push((rule.source.to_owned(), copy.to_owned()));
        } else if rule.condition.is_some() {
            let numbered = [rule.name.clone()].into_iter().chain((2..).map(|number| format!("{}-{number}", rule.name)));
            let is_free =
                |name: &String| layout::SKILL_FOLDERS.iter().all(|it| !workspace.is_taken(&path::join(it, name)));
            let name = numbered.filter(is_free).find(|name| names.insert(name.clone())).unwrap_or_default();
            skills.push((rule, format!("{}/{name}/{}", layout::SKILLS, layout::SKILL_FILE)));
        } else if let Some(single) = workspace.rules().single_file(None) {
            proposal.remarks.push(format!(
                "left {}: a file in {}/ would switch {single} off",
                rule.source,
                layout::RULES
            ));
        } else {
            always.push(rule);
        }
    }
    let rule_places = rules::places(workspace, None, always.iter().map(|rule| &*rule.name));
    let new: Vec<_> = always.into_iter().zip(rule_places).chain(skills.iter().cloned()).collect();
    places.extend(new.iter().map(|(rule, to)| (rule.source.to_owned(), to.clone())));
    for (rule, to) in new {
        proposal.keep_private(workspace, rule.source, &to)?;
        let text = rule.text_at(workspace, &to, &places);
        proposal.add(workspace, &Change::Create { path: to, text })?;
    }
    if !skills.is_empty() {
        let count = words::count(skills.len(), "skill");
        proposal
            .remarks
            .push(format!("Roo attaches no rule by glob: the model loads the {count} by their descriptions"));
    }
    Ok(())
}

/// A rule or a skill that all modes already get.
struct Present<'a> {
    path: &'a str,
    /// The name that a rule of Cursor's has to have to be copied here.
    name: &'a str,
    wording: String,
    /// The description of a skill.
    condition: Option<String>,
}

impl<'a> Present<'a> {
    fn of(document: &'a Document) -> Self {
        let (path, text) = (&*document.path, document.text());
        if document.role == Role::Skill {
            let condition = Some(SkillFile::read(path, text).description);
            return Self {
                path,
                name: path::name(path::parent(path)),
                wording: wording(&split_front_matter(text).1),
                condition,
            };
        }
        let numbered = path::name(path).trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('-');
        Self {
            path,
            name: numbered.map_or("", |name| name.trim_end_matches(".md")),
            wording: wording(text),
            condition: None,
        }
    }
}

/// `body` without what copying changes: its paths, and the white space around it.
fn wording(body: &str) -> String {
    let references = References::in_markdown(&Content::new(body));
    let paths: Vec<Edit> = references.files.iter().map(|file| Edit::delete(file.path_span)).collect();
    js_trim(&apply_edits(body, &paths)).replace('\r', "")
}

/// For each rule, the file that it was copied to before. The text decides, and the name only counts for a file that is
/// no other rule's copy, which someone has edited since.
fn earlier_copies<'a>(workspace: &'a Workspace, rules: &[Rule]) -> Vec<Option<&'a str>> {
    let is_in_use = |document: &&Document| matches!(document.role, Role::Rule | Role::Skill) && document.mode.is_none();
    let mut present: Vec<Present> = workspace.instructions().filter(is_in_use).map(Present::of).collect();
    let tests: [fn(&Rule, &str, &Present) -> bool; 3] = [
        |rule, wording, it| it.wording == wording && it.condition == rule.condition,
        |rule, wording, it| it.wording == wording && (it.condition.is_none() || rule.condition.is_some()),
        |rule, _, it| {
            let is_numbered = |rest: &str| rest.strip_prefix('-').is_some_and(|number| number.parse::<u8>().is_ok());
            let has_name = it.name.strip_prefix(&rule.name).is_some_and(|rest| rest.is_empty() || is_numbered(rest));
            has_name && it.condition.is_some() == rule.condition.is_some()
        },
    ];
    let wordings: Vec<String> = rules.iter().map(|rule| wording(&rule.body)).collect();
    let mut copies = vec![None; rules.len()];
    for is_copy in tests {
        for (index, copy) in copies.iter_mut().enumerate().filter(|(_, copy)| copy.is_none()) {
            let found = present.iter().position(|it| is_copy(&rules[index], &wordings[index], it));
            *copy = found.map(|found| present.remove(found).path);
        }
    }
    copies
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn reads_front_matter_as_cursor_writes_it() {
        for (front, condition) in [
            ("description:\nglobs: *.ts\nalwaysApply: true", None),
            (
                "description: Style: SQL\nglobs: *.sql,db/**",
                Some("Style: SQL. Use when working on files that match *.sql,db/**"),
            ),
            ("globs:\n  - *.a\n  - b\nalwaysApply: false", Some("Use when working on files that match *.a, b")),
            ("globs: [\"*.a\", b]", Some("Use when working on files that match *.a, b")),
            ("description: >\n  Two\n  lines\nglobs: []", Some("Two lines")),
            ("description:\nglobs:", Some("Use only when asked for the db-my-sql rules.")),
        ] {
            for (start, end) in [("", "\n"), ("\u{feff}", "\r\n")] {
                let content = Content::new(format!("{start}---\n{front}\n---\n\nBody.").replace('\n', end));
                let source = Source { path: ".cursor/rules/db/My_SQL.mdc".into(), content };
                let rule = Rule::read(&source).unwrap();
                assert_eq!((rule.condition.as_deref(), rule.body), (condition, format!("Body.{end}")), "{front}");
            }
        }
    }

    /// Copies the rules in the fixture, and returns the files that this creates.
    fn run(fixture: &Fixture) -> Vec<String> {
        let workspace = fixture.workspace();
        let mut proposal = Proposal::new(&workspace);
        copy(&workspace, &crate::io::cursor::rules(&fixture.root).0, &mut proposal).unwrap();
        fixture.root.apply(&proposal.plan).unwrap();
        proposal.plan.files.into_keys().collect()
    }

    #[test]
    fn keeps_text_between_rulers_and_the_folder_of_a_nested_rule() {
        let fixture = Fixture::new(
            "@@ .cursorrules\n---\nNever push.\n---\nBe brief.\n@@ .cursor/rules/2fa-login.md\n---\nNote: ask twice.\n---\nA.
@@ api/.cursor/rules/010-Sécurité.mdc\n---\nglobs: *.py\nUse types.\n---\nB.",
        );
        let texts: Vec<_> = run(&fixture).iter().map(|file| format!("{file}\n{}", fixture.read(file))).collect();
        assert_eq!(texts[0], ".roo/rules/01-cursorrules.md\n---\nNever push.\n---\nBe brief.\n");
        assert_eq!(texts[1], ".roo/rules/02-2fa-login.md\n---\nNote: ask twice.\n---\nA.\n");
        assert!(texts[2].starts_with(".roo/skills/api-securite/SKILL.md"));
        assert!(texts[2].ends_with("files in api/ that match *.py\"\n---\n\nUse types.\n\nB.\n"), "{}", texts[2]);
    }

    #[test]
    fn a_second_run_copies_only_what_is_new_and_links_lead_to_the_copies() {
        let fixture = Fixture::new("@@ .cursor/rules/c.mdc\n---\nglobs: *.c\n---\nOld, like [this](./c.mdc).");
        assert_eq!(run(&fixture), [".roo/skills/c/SKILL.md"]);
        fixture.write(".cursor/rules/c++.mdc", "---\nglobs: *.cc\n---\n[a](mdc:.cursor/rules/c.mdc) [b](c.mdc)");
        assert_eq!(run(&fixture), [".roo/skills/c-2/SKILL.md"]);
        assert!(
            fixture.read(".roo/skills/c-2/SKILL.md").ends_with("[a](mdc:.roo/skills/c/SKILL.md) [b](../c/SKILL.md)\n")
        );
        fixture.write(".roo/skills/c-2/SKILL.md", "---\nname: c-2\ndescription: Edited.\n---\nEdited.");
        assert_eq!(run(&fixture), [""; 0]);
    }
}
