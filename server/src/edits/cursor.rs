//! Copies Cursor's rules. Those that always apply become rules, and the others become skills.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Proposal, rules};
use crate::model::front_matter::FrontMatter;
use crate::model::references::FileReference;
use crate::model::skill::{MAX_DESCRIPTION_LEN, MAX_NAME_LEN};
use crate::snapshot::{Content, Role, layout};
use crate::syntax::{Node, edit, yaml};
use crate::target::fields::slugify;
use crate::text::{BOM, apply_edits, is_blank, line_around, line_ending, path, words};
use crate::workspace::{Document, Workspace};

pub const SINGLE_FILE: &str = ".cursorrules";
pub const FOLDER: &str = ".cursor/rules";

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
        let front = FrontMatter::find(&text).filter(|front| front.end < text.len());
        let body = front.map_or(&*text, |front| &text[line_around(&text, front.end).end..]);
        if is_blank(body) {
            return Err("it is empty".into());
        }
        let field = |key| front.map(|front| values(front.text(&text), key)).unwrap_or_default();

        let (scope, file) = split(&source.path).unwrap_or(("", "cursorrules"));
        let stem = file.strip_suffix("/RULE.md").unwrap_or(path::split_extension(file).0);
        let stem = stem.trim_start_matches(|c: char| c.is_ascii_digit() && stem.contains(['-', '_']));
        let mut name = slugify(&format!("{scope} {stem}")).to_lowercase();
        name.truncate(MAX_NAME_LEN - 4);
        let name = Some(name.trim_end_matches('-')).filter(|name| !name.is_empty()).unwrap_or("cursor").to_owned();

        let is_always =
            field("alwaysApply").concat().eq_ignore_ascii_case("true") || (front.is_none() && !file.ends_with(".mdc"));
        let globs = if is_always {
            (!scope.is_empty()).then(|| format!("{scope}**"))
        } else {
            Some(field("globs").join(", ")).filter(|globs| !globs.is_empty())
        };
        let condition =
            (!is_always || globs.is_some()).then(|| describe(&name, &field("description").join(" "), globs));
        let body = body.trim_start_matches(['\r', '\n']).trim_end().to_owned() + line_ending(&text);
        Ok(Self { source: &source.path, name, body, condition })
    }

    /// The body for a copy at `to`, with its relative paths adjusted to the new location.
    fn body_at(&self, workspace: &Workspace, to: &str) -> String {
        let (path, content) = (self.source.to_owned(), Content::new(&*self.body));
        let document = Document { path, role: Role::Rule, mode: None, content, target: workspace.target() };
        let retarget = |reference: &FileReference| {
            let candidate = workspace.follow(&document, reference).filter(|candidate| !candidate.base.is_empty())?;
            document.retarget(reference, candidate.written, &path::relative(&candidate.target, path::parent(to)))
        };
        apply_edits(&self.body, &document.references().files.iter().filter_map(retarget).collect::<Vec<_>>())
    }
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
fn describe(name: &str, description: &str, globs: Option<String>) -> String {
    let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    let stop = if description.is_empty() || description.ends_with(['.', '!', '?']) { "" } else { "." };
    let mut text = match globs {
        Some(globs) => {
            format!("{description}{stop} Use when working on files that match {globs}").trim_start().to_owned()
        }
        None if description.is_empty() => format!("Use only when asked for the {name} rules."),
        None => description,
    };
    let mut units = 0;
    text.retain(|c| {
        units += c.len_utf16();
        units <= MAX_DESCRIPTION_LEN
    });
    text
}

/// Adds the copies to `proposal`. A rule that was copied before is skipped, so that the migration can be run again.
pub fn copy(workspace: &Workspace, sources: &[Source], proposal: &mut Proposal) -> Result<(), String> {
    let workspace = &workspace.with_snapshot(proposal.plan.snapshot.clone());
    let is_in_use = |document: &&Document| matches!(document.role, Role::Rule | Role::Skill) && document.mode.is_none();
    let present: Vec<&Document> = workspace.instructions().filter(is_in_use).collect();
    let (mut names, mut always, mut skills) = (BTreeSet::new(), Vec::new(), Vec::new());
    for source in sources {
        let admitted = Rule::read(source).and_then(|mut rule| {
            let numbered = (2..).map(|number| format!("{}-{number}", rule.name));
            rule.name = [rule.name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| names.insert(name.clone()))
                .unwrap_or_default();
            skip_reason(workspace, &present, &rule).map_or(Ok(rule), Err)
        });
        match admitted {
            Ok(rule) if rule.condition.is_none() => always.push(rule),
            Ok(rule) => skills.push(rule),
            Err(why) => proposal.remarks.push(format!("left {}: {why}", source.path)),
        }
    }
    for (rule, to) in always.iter().zip(rules::places(workspace, None, always.iter().map(|rule| &*rule.name))) {
        proposal.create(workspace, &to, &rule.body_at(workspace, &to))?;
    }
    for rule in &skills {
        let to = format!("{}/{}/{}", layout::SKILLS, rule.name, layout::SKILL_FILE);
        let [name, description] = [&rule.name, rule.condition.as_deref().unwrap_or_default()].map(edit::quoted);
        let front =
            format!("---\nname: {name}\ndescription: {description}\n---\n\n").replace('\n', line_ending(&rule.body));
        proposal.create(workspace, &to, &(front + &rule.body_at(workspace, &to)))?;
    }
    if !skills.is_empty() {
        let count = words::count(skills.len(), "skill");
        proposal
            .remarks
            .push(format!("Roo attaches no rule by glob: the model loads the {count} by their descriptions"));
    }
    Ok(())
}

/// Why `rule` is not copied, if it is not. `present` has the rules and skills that all modes already get.
fn skip_reason(workspace: &Workspace, present: &[&Document], rule: &Rule) -> Option<String> {
    let is_copy = |document: &&&Document| match (document.role, &rule.condition) {
        (Role::Skill, Some(_)) => path::name(path::parent(&document.path)) == rule.name,
        (Role::Skill, None) => false,
        _ => {
            let name = path::name(&document.path).trim_start_matches(|c: char| c.is_ascii_digit());
            name == format!("-{}.md", rule.name) || document.text().trim_start_matches(BOM).trim() == rule.body.trim()
        }
    };
    let copy = present.iter().find(is_copy).map(|document| format!("Roo has {} already", document.path));
    let single = workspace.rules().single_file(None).filter(|_| rule.condition.is_none());
    copy.or(single.map(|single| format!("a file in {}/ would switch {single} off", layout::RULES)))
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
