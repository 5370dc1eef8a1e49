use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::doubt::{self, Doubt};
use crate::lint::prelude::*;
use crate::model::references::{FileForm, FileReference, References, instruction};
use crate::syntax::markdown::MAX_LINKS;
use crate::workspace::{Candidate, GitIgnore, PathKind, left_out_by_sparse_checkout};

declare_lint! {
    /// Instructions refer to a file that does not exist.
    ///
    /// The model fails to find it, or makes up its content. A path is resolved from the root and from the referring
    /// file, and letter case matters. The other Markdown pages of a skill are checked too.
    ///
    /// This is a warning if the reference is a Markdown link or an `@/path`, if its sentence tells the agent in English
    /// to read, follow or run the file, or if the file has plainly moved. It has moved if exactly one file of its name
    /// is under the same first folder, and the fix then points there. Any other missing path is an info, if its first
    /// folder exists or is `.roo`.
    ///
    /// Not reported are paths that git ignores or that a sparse checkout leaves out, paths in fenced code other than a
    /// script that is run, paths after a `cd` in the same code, and paths that the same file presents as an example, a
    /// placeholder, optional, or still to be created.
    LINT = {
        id: "dead-reference", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/files.md\nAll file access goes through `src/safe.ts`.\n@@ src/io/safe.ts\nexport {};",
        good: "@@ .roo/rules/files.md\nAll file access goes through `src/io/safe.ts`.\n@@ src/io/safe.ts\nexport {};",
    }
}

/// The maximum number of references to missing files that are examined, since each means reading the text around it.
const MAX_MISSING: usize = 5_000;
/// How many of one document's references to one path are examined.
const MAX_USES: usize = 20;
/// How many missing names without a folder can get a warning, since each means searching all instructions.
const MAX_SEARCHES: usize = 200;

/// One document's references to one path that does not exist.
struct Missing<'a> {
    document: &'a Document,
    leads: Vec<Candidate<'a>>,
    uses: Vec<&'a FileReference>,
    /// The first reference that is not sample code.
    first: &'a FileReference,
    /// Whether a reference is a link, an `@/path` or an instruction.
    is_certain: bool,
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let unsent: FxHashSet<&str> =
        workspace.rules().sets().flat_map(|(_, set)| &set.skipped).map(|at| &*at.path).collect();
    let documents = workspace
        .instructions()
        .filter(|document| !unsent.contains(&*document.path) && !doubt::is_all_examples(document));
    let documents: Vec<_> = documents.map(|document| (document, document.references())).collect();
    let submodules = LazyCell::new(|| submodules(workspace));
    let is_left_out = LazyCell::new(|| left_out_by_sparse_checkout(&*workspace.probe));
    // A submodule is empty until it is checked out, and what lies outside differs between machines.
    let is_unknowable = |lead: &Candidate| {
        workspace.snapshot.is_unavailable(&lead.target)
            || path::with_folders(&lead.target).any(|at| submodules.contains(at))
            || path::leaves_root(&workspace.probe.real(&lead.target))
            || is_left_out(&lead.target)
    };
    let (mut missing, mut examined, mut to_be_created) = (Vec::new(), 0, FxHashSet::default());
    'documents: for (document, references) in &documents {
        let mut give_up = |at: usize, limit: usize, what: &str| {
            let message =
                format!("references are not checked from here on: the limit is {} {what}", words::thousands(limit));
            findings.add(document.at(Span::at(at)), message).info().cause(Cause::Limit);
        };
        if let Some(at) = references.references_cut_at.or(references.unparsed_from) {
            give_up(at, MAX_LINKS, "in a file");
        }
        let prose = references.prose(&document.content);
        for uses in by_path(&references.files).into_iter().filter(|uses| uses.iter().any(|at| doubt::looks_real(at))) {
            let leads = workspace.candidates(document, uses[0]);
            if leads.is_empty() || leads.iter().any(|lead| workspace.exists_as_spelled(&lead.target)) {
                continue;
            }
            let claims = uses.iter().take(MAX_USES).filter_map(|at| Some((*at, Claim::of(prose, at)?)));
            let claims: Vec<_> = claims.collect();
            let certain = claims.iter().find(|(_, claim)| *claim != Claim::Named).map(|(at, _)| *at);
            if claims.is_empty() || !is_meant_as_path(workspace, certain, &leads) || leads.iter().any(is_unknowable) {
                continue;
            }
            if examined >= MAX_MISSING {
                give_up(uses[0].span.start, MAX_MISSING, "that lead nowhere");
                break 'documents;
            }
            examined += claims.len();
            let doubt_about = |(at, claim): &(&FileReference, Claim)| {
                doubt::about(prose, at.passage, at.span, *claim == Claim::Instructed)
            };
            match claims.iter().find_map(doubt_about) {
                Some(Doubt::NeedNotExist) => to_be_created.extend(leads.into_iter().map(|lead| lead.target)),
                Some(Doubt::Example) => {}
                None => {
                    missing.push(Missing { document, leads, first: claims[0].0, uses, is_certain: certain.is_some() })
                }
            }
        }
    }

    let mut git = GitIgnore::new(&*workspace.probe);
    let mut searches = 0..MAX_SEARCHES;
    for at in missing.iter().filter(|at| !git.ignores(&at.lead().target)) {
        // Another file says that it need not exist, so it may be missing on purpose.
        let mut is_excused = at.leads.iter().any(|lead| to_be_created.contains(&lead.target));
        // The index has a name without a folder only where it is to be read, so its other mentions are searched for.
        if at.first.form == FileForm::Word && !at.first.path.contains('/') {
            let explains = |(document, references): &(&Document, Arc<References>)| {
                explains_name(references.prose(&document.content), &at.first.path)
            };
            let can_search = searches.next().is_some();
            if can_search && explains(&(at.document, at.document.references())) {
                continue;
            }
            is_excused |= !can_search || documents.iter().any(explains);
        }
        report(workspace, at, is_excused, findings);
    }
}

/// Whether `prose` shows that a file called `name` need not exist, or that the name is short for a longer path.
fn explains_name(prose: &str, name: &str) -> bool {
    memchr::memmem::find_iter(prose.as_bytes(), name).take(MAX_USES).any(|at| {
        let (before, whole) = (&prose[..at], Span::new(0, prose.len()));
        let doubt =
            || doubt::about(prose, whole, Span::new(at, at + name.len()), instruction::ends_in_instruction(before));
        before.ends_with('/') || (!before.ends_with(char::is_alphanumeric) && doubt() == Some(Doubt::NeedNotExist))
    })
}

/// How strongly one reference says that its file exists.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Named,
    /// It is a link or an `@/path`.
    Linked,
    /// The agent is told to read, follow or run it.
    Instructed,
}

impl Claim {
    /// `None` for the text of a link, for sample code, and for a path that starts from an unknown folder.
    fn of(prose: &str, reference: &FileReference) -> Option<Self> {
        let before = Span::new(reference.passage.start, reference.span.start).text(prose);
        Some(match reference.form {
            FileForm::Label => return None,
            FileForm::Word if instruction::ends_in_other_directory(before, reference.is_fenced) => return None,
            _ if reference.is_fenced => return instruction::ends_in_interpreter(before).then_some(Self::Named),
            _ if instruction::ends_in_instruction(before) => Self::Instructed,
            FileForm::Link if reference.span.text(prose).starts_with('!') => Self::Named,
            FileForm::Link | FileForm::Mention => Self::Linked,
            FileForm::Word => Self::Named,
        })
    }
}

impl Missing<'_> {
    fn lead(&self) -> &Candidate<'_> {
        // The last interpretation is the one without a fragment.
        let written = self.leads.last().map(|lead| lead.written);
        self.leads.iter().find(|lead| Some(lead.written) == written).unwrap_or(&self.leads[0])
    }
}

/// The references that mean the same path, in the order of the text.
fn by_path(files: &[FileReference]) -> Vec<Vec<&FileReference>> {
    let mut groups: FxHashMap<String, Vec<&FileReference>> = FxHashMap::default();
    for file in files {
        groups.entry(path::normalize(file.interpretations().last().unwrap_or_default())).or_default().push(file);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|uses| uses[0].span);
    groups
}

/// The folder that the first name in the written path leads to. `None` if it names no folder.
fn first_folder(lead: &Candidate) -> Option<String> {
    let written = path::normalize(lead.written);
    let rest = written.trim_start_matches("../");
    let (first, _) = rest.split_once('/')?;
    Some(format!("{}{first}", lead.target.strip_suffix(rest)?))
}

fn is_meant_as_path(workspace: &Workspace, certain: Option<&FileReference>, leads: &[Candidate]) -> bool {
    let exists = |folder: String| folder == layout::ROO || workspace.kind_of(&folder) == Some(PathKind::Folder);
    let is_surely_path = |at: &FileReference| match at.form {
        // A route starts with `/` too, an import alias with `@/`, and "React/Next.js" names two products.
        FileForm::Link => !at.path.starts_with('/'),
        FileForm::Mention => !at.path.contains('/') || at.path.ends_with(".md"),
        FileForm::Word | FileForm::Label => !(at.path.ends_with(".js") && at.path.starts_with(char::is_uppercase)),
    };
    certain.is_some_and(is_surely_path) || leads.iter().filter_map(first_folder).any(exists)
}

fn submodules(workspace: &Workspace) -> FxHashSet<String> {
    let listed = workspace.probe.source(".gitmodules").unwrap_or_default();
    let folders = listed.lines().filter_map(|line| line.split_once('=')).filter(|(key, _)| key.trim() == "path");
    folders.map(|(_, folder)| folder.trim().to_owned()).collect()
}

fn report(workspace: &Workspace, missing: &Missing, is_excused: bool, findings: &mut Findings) {
    let (document, lead) = (missing.document, missing.lead());
    // The workspace is indexed only here, when a path is missing.
    let index = workspace.probe.file_name_index();
    let mut alike: Vec<&str> = index.like(&lead.target).take(1000).filter(|file| workspace.is_taken(file)).collect();
    // Such a path is relative to some package or source folder, and the model will find it.
    let ending = path::normalize(lead.written);
    let has_same_ending = |file: &&str| file.strip_suffix(&ending).is_some_and(|above| above.ends_with(['/', ' ']));
    if alike.iter().any(has_same_ending) {
        return;
    }
    alike.retain(|file| *file != document.path);
    let moved = moved_to(workspace, missing, &alike);
    let is_beside = |file: &&str| missing.leads.iter().any(|lead| path::parent(file) == path::parent(&lead.target));
    let hint = words::did_you_mean(moved.or_else(|| alike.iter().copied().find(is_beside)));
    let message = format!("`{}` does not exist{hint}", words::excerpt(lead.written, 120));
    let finding = findings.add(document.at(missing.first.target_span), message);
    finding.info_if(is_excused || (!missing.is_certain && (moved.is_none() || missing.first.is_fenced)));
    let Some(meant) = moved.filter(|_| !is_excused) else { return };
    let retarget = |at: &&FileReference| {
        let written = at.interpretations().last()?;
        let is_from_file = written.starts_with("../") || (!lead.base.is_empty() && path::is_within(meant, lead.base));
        let base = if is_from_file && at.form != FileForm::Mention { path::parent(&document.path) } else { "" };
        document.retarget(at, written, &path::relative(meant, base))
    };
    let edits: Option<Vec<Edit>> = missing.uses.iter().map(retarget).collect();
    finding.unsafe_edit(format!("Change it to {meant}"), edits.unwrap_or_default());
}

/// The one file among `alike` that has the missing file's name, and is under the same first folder.
fn moved_to<'a>(workspace: &Workspace, missing: &Missing, alike: &[&'a str]) -> Option<&'a str> {
    let lead = missing.lead();
    // The path is also taken from the root, in case it has the wrong number of `../`.
    let from_root = Candidate { target: path::normalize(lead.written).replace("../", ""), ..lead.clone() };
    let is_under = |file: &str, lead: &Candidate| match first_folder(lead) {
        Some(folder) => path::is_within(&file.to_lowercase(), &folder.to_lowercase()),
        None => file.eq_ignore_ascii_case(&lead.target),
    };
    let mut same = alike.iter().copied().filter(|file| {
        path::name(file).eq_ignore_ascii_case(path::name(&lead.target))
            && missing.leads.iter().chain([&from_root]).any(|lead| is_under(file, lead))
    });
    let only = same.next().filter(|_| same.next().is_none())?;
    // A text that names both places, as in "use b, and no longer a", means the old one.
    let names_it = |file: &FileReference| file.path.ends_with(only) && !lead.written.ends_with(only);
    let is_named = missing.document.references().files.iter().any(names_it);
    (workspace.kind_of(only) == Some(PathKind::File) && !is_named).then_some(only)
}

#[cfg(test)]
mod tests {
    use crate::model::settings::Level::{self, Info, Warning};
    use crate::testing::{Fixture, assert_lint};

    #[test]
    fn marks_each_target_once_and_fixes_all_its_uses() {
        let fixture = "
@@ src/io/safe.ts
@@ docs/Style.md
@@ .roo/rules/a.md
Use `src/safe.ts:3`, see [src/safe.ts](src/safe.ts#top) and [this](../../docs/style.md).
     ^^^^^^^^^^^^^ did you mean `src/io/safe.ts`?
                                                                   ^^^^^^^^^^^^^^^^^^^ did you mean `docs/Style.md`?

If unsure, see [the guide](mdc:guide.md). So @/docs/gone.md.
                           ^^^^^^^^^^^^ `guide.md` does not exist
                                               ^^^^^^^^^^^^ `docs/gone.md` does not exist
";
        assert_lint(&super::LINT, fixture).fixes_line_to(
            "Use `src/io/safe.ts:3`, see [src/io/safe.ts](src/io/safe.ts#top) and [this](../../docs/Style.md).",
        );
    }

    /// The levels of the findings on a rule with this text.
    fn levels(text: &str) -> Vec<Level> {
        let files = "@@ src/a.ts\n@@ src/io/safe.ts\n@@ docs/a.md\n@@ web/schema.ts\n";
        let fixture = Fixture::new(&format!("{files}@@ .roo/rules/a.md\n{text}"));
        fixture.findings_of(&super::LINT).iter().map(|finding| finding.level).collect()
    }

    #[test]
    fn a_warning_needs_evidence_in_any_language() {
        for (text, level) in [
            ("Consult `TABLES.md` first.", Warning),
            ("Seed it with `python seed.py`.", Warning),
            ("When you create a table, see guides/sql.md.", Warning),
            ("Read these first:\n- `docs/a.md`\n- `PLAN.md`", Warning),
            ("## The \"No-Print\" rule\n**Authority:** `src/safe.ts`", Warning),
            ("- Code:\n  A query looks like:\n- Docs\nFollow [the guide](docs/c.md).", Warning),
            ("规则见[指南](docs/c.md)。", Warning),
            ("Be brief.\n@@ .roo/rules/b.xml\n<example>A</example>\n<step>Read docs/c.md</step>", Warning),
            ("The types are in `src/types.ts`.", Info),
            ("The views are in `src/views/`.", Info),
            ("Les types sont dans `src/types.ts`.", Info),
            ("类型定义在src/types.ts中。", Info),
            ("Never read `src/c.ts`.", Info),
            ("Read plan.md.\n@@ .roo/rules/b.md\nThe plan is in `<feature>/plan.md`.", Info),
            ("The tables are in `src/db/schema.ts`.", Info),
            ("Use `src/io/safe.ts` in place of `src/safe.ts`.", Info),
            ("```sh\npython src/seed.py\n```", Info),
            ("Read [it](docs/big%20plan.md).\n@@ .roo/rules/b.md\nSave the plan to [it](<docs/big plan.md>).", Info),
        ] {
            assert_eq!(levels(text), [level], "{text}");
        }
    }

    #[test]
    fn a_path_after_cd_is_not_judged() {
        for (text, expected) in [
            ("Run `cd web && node ../src/a.ts`.", &[][..]),
            ("Run `(cd $BUILD; node src/safe.ts)`.", &[]),
            ("<step>Run: pushd /opt/app && ./src/seed.sh</step>", &[]),
            ("```sh\ncd /opt/app\npython src/seed.py\n```", &[]),
            ("Run `node src/seed.js && cd web`.", &[Warning]),
            ("Never use `cd web`. Read `docs/c.md`.", &[Warning]),
            ("Before you cd there, see [the guide](docs/c.md).", &[Warning]),
            ("```sh\ncd web\n```\n\n```sh\npython src/seed.py\n```", &[Info]),
        ] {
            assert_eq!(levels(text), expected, "{text}");
        }
    }

    #[test]
    fn a_file_that_only_shares_the_name_is_no_fix() {
        let fixture = Fixture::new(
            "@@ src/a.js\n@@ web/schema.ts\n@@ .roo/rules/a.md\n[a](src/db/schema.ts) [b](src/a.ts) [c](../lib/schema.ts)",
        );
        let found = fixture.findings_of(&super::LINT);
        assert!(found.len() == 3 && found.iter().all(|finding| finding.fix.is_none()));
    }

    #[test]
    fn checks_the_pages_of_a_skill() {
        let fixture = "
@@ src/theme.css
@@ .roo/skills/a/SKILL.md
@@ .roo/skills/a/scripts/check.py
@@ .roo/skills/a/references/ui/palette.md
Run `scripts/check.py` on [the theme](../../src/theme.css).
                                      ^^^^^^^^^^^^^^^^^^^ did you mean `src/theme.css`?
";
        assert_lint(&super::LINT, fixture)
            .fixes_line_to("Run `scripts/check.py` on [the theme](../../../../../src/theme.css).");
    }

    #[test]
    fn a_sparse_checkout_hides_only_what_it_leaves_out() {
        let fixture = Fixture::new(
            "@@ .git/info/sparse-checkout\n/*\n!/*/\n/.roo/\n/src/\n@@ .roo/rules/a.md\n[a](lib/a.py)\n[b](src/b.py)",
        );
        for (is_sparse, count) in [(true, 1), (false, 2)] {
            fixture.write(".git/config.worktree", format!("[core]\n\tsparseCheckout = {is_sparse}\n"));
            assert_eq!(fixture.findings_of(&super::LINT).len(), count);
        }
    }

    #[test]
    fn an_agent_makes_its_memory_files_itself() {
        let rule = "# Memory files\n## Core\n1. [Stack](docs/stack.md)\n# Style\nSee [this](docs/style.md).";
        let fixture = Fixture::new(&format!("@@ docs/a.md\n@@ .roo/rules/a.md\n{rule}"));
        assert_eq!(fixture.findings(), [".roo/rules/a.md:5 dead-reference"]);
    }

    #[test]
    fn a_common_word_in_a_name_is_no_placeholder_and_text_after_nested_fences_counts() {
        let fixture = "
@@ src/a.ts
@@ .roo/rules/a.md
```markdown
```sh
npm start
```
```
Start at src/file_names.ts.
         ^^^^^^^^^^^^^^^^^ does not exist
";
        assert_lint(&super::LINT, fixture);
    }

    #[test]
    fn is_silent_when_in_doubt() {
        let files = "@@ src/a.ts\n@@ docs/a.md\n@@ web/src/b.ts\n@@ .gitignore\ngen/\n@@ .gitmodules\npath = src/lib\n";
        for text in [
            "Start at src/b.ts, src/gen/api.ts or src/lib/c.ts.",
            "We use Next.js, TCP/IP, lib/c.ts, /src/route, src/utils and `@/src/c`.",
            "Tests are `src/**/*.ts`, src/<name>.ts, src/{a,b}.ts, src/TASK_ID.md, src/my-feature.ts, src/path/to/c.ts.",
            "Write your notes to `PLAN.md`.\n\nLater, read `PLAN.md`.",
            "Be brief.\n@@ .roo/rules/2_examples.xml\n<step>Read docs/c.md</step>",
            "Keep names short, e.g. `src/c.ts`.",
            "Read docs/c.md, if it exists.",
            "## Exemple 1\n\nFichiers générés :\n- `src/c.ts`",
            "Read `b.ts`, and follow Next.js or React/Next.js conventions.",
            "## Examples\n\n### Names\n\n- `src/c.ts`",
            "Create these files:\n\n- `src/c.ts`\n  - [notes](docs/c.md)",
            "Read `docs/c.md` first.\n\nSave the plan to\n`docs/c.md`.",
            "```\ncat src/c.ts\n```",
            "```markdown\n```sh\nnpm start\n```\n[Next](./next.md)\n```",
            "Keys go in `.roo/mcp.json`. See src/new-feature/c.ts.",
            "Be brief.\n@@ .roo/rules/b.xml\n<good_example n='1'>\n<a>A</a>\n<step>Read docs/c.md</step>\n</good_example>",
            "Be brief.\n@@ .roorules\nShadowed: [a](gone.md)",
            "[a](url) [b](../../../other/c.md) [c](/home/me/c.md) [d](example.com/c.md)",
        ] {
            assert_lint(&super::LINT, &format!("{files}@@ .roo/rules/a.md\n{text}"));
        }
    }
}
