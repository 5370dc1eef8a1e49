//! What must hold for random changes. The answers that `diff` is held to come from the other commands.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::side;
use crate::compare::{Side, compare, patterns, rooignore, terminal};
use crate::inspect::Inspector;
use crate::model::file_regex;
use crate::model::rooignore::RooIgnore;
use crate::target::IgnoreDialect;
use crate::testing::Fixture;
use crate::workspace::{Access, Workspace};

const MODES: &str = "customModes:
- slug: qa
  name: QA
  roleDefinition: You ‹test|review›.
  ‹whenToUse: For tests.|# None.|description: Tests.›
  groups: [‹read, ||read, command, ›‹mcp, |›‹[edit, {fileRegex: '^docs/'}]|[edit, {fileRegex: 'md$'}]|[edit, {fileRegex: '^docs/.*md$'}]|edit|modes›]
  ‹|allowedMcpServers: [db]|allowedMcpServers: []|allowedMcpServers: db›
- {slug: ‹docs|ask|code›, name: Docs, roleDefinition: You write ‹docs|more›., groups: [‹read||edit›]}
";
const RULE: &str = "‹Use tabs.|Never print a key.|›‹\n|\r\n| ›‹Be brief.|›";
const SKILL: &str =
    "---\nname: pdf\ndescription: ‹Reads|Splits› PDFs.\n‹|mode: qa|modeSlugs: []›\n---\n‹Open|Close› it.";

/// Each file, with alternatives between `‹` and `›`.
const FILES: [(&str, &str); 19] = [
    (".roomodes", MODES),
    (".roo/modes/a.yaml", MODES),
    (".roorules", RULE),
    (".clinerules-qa", RULE),
    ("AGENTS.md", RULE),
    (".roo/rules/a.md", RULE),
    (".roo/rules/b.bak", RULE),
    (".roo/rules-qa/a.md", RULE),
    (".roo/rules-docs/a.md", RULE),
    (".roo/rules.md", RULE),
    (".roo/skills/pdf/SKILL.md", SKILL),
    (".agents/skills-qa/pdf/SKILL.md", SKILL),
    (".roo/commands/ship.md", "---\n‹description: Ships.|mode: qa|›\n---\nShip ‹it|all›."),
    (".roo/tools/ticket.ts", "export const ticket = ‹1|2›"),
    (".roo/other.json", "‹1|2›"),
    (".rooignore", "‹.env|.env*|docs/|›\n‹!web/.env|*.md|# None›\n‹|src/*|!docs/a.md›"),
    (".roo/roo-ls.yaml", "‹target: roo|target: zoo|›\n‹token-budget: 9|subfolder-rules: true|›"),
    (
        ".roo/mcp.json",
        r#"{"mcpServers": {"db": {"command": "‹db|pg›"‹|, "disabled": true|, "disabledTools": ["wipe"]|, "alwaysAllow": ["a", "b"]|, "alwaysAllow": ["b", "a"]›}‹|, "web": {"command": "web"}|, "off": {"command": "a", "disabled": true}›}}"#,
    ),
    (
        ".vscode/settings.json",
        r#"{"‹roo-cline|zoo-code|other›.‹useAgentRules": false|allowedCommands": ["ls"]|deniedCommands": ["rm"]›}"#,
    ),
];
const PATHS: [&str; 7] = ["a.md", "docs/a.md", "docs/a.py", "src/a.py", ".env", "web/.env", ".rooignore"];
const TOOLS: [&str; 6] = ["read_file", "execute_command", "mcp--db--wipe", "mcp--db--read", "web", "ticket"];

/// One version of a file: which alternatives it has, and perhaps a character that a slip has deleted.
#[derive(Clone)]
struct Version {
    choices: [u8; 10],
    slip: Option<usize>,
}

impl Version {
    fn random(random: &mut Rng) -> Self {
        Self { choices: std::array::from_fn(|_| random.u8(..)), slip: None }
    }

    fn text(&self, template: &str) -> String {
        let parts = template.split(['‹', '›']).enumerate().map(|(index, part)| {
            let options: Vec<&str> = if index % 2 == 1 { part.split('|').collect() } else { vec![part] };
            options[usize::from(self.choices[index / 2]) % options.len()]
        });
        let mut text: String = parts.collect();
        if let Some(at) = self.slip.filter(|_| !text.is_empty()) {
            text.remove(at % text.len());
        }
        text
    }
}

fn lay_out(versions: &[Option<Version>]) -> Fixture {
    let fixture = Fixture::default();
    for ((path, template), version) in FILES.iter().zip(versions) {
        version.iter().for_each(|version| _ = fixture.write(path, version.text(template)));
    }
    fixture
}

fn views(side: &Side) -> impl Iterator<Item = &Workspace> {
    side.workspaces.iter().flat_map(|workspace| [workspace, workspace.released().unwrap_or(workspace)])
}

/// All that `inspect` and `preview --whole` show, but for line numbers and the place of the workspace.
fn shown(workspace: &Workspace) -> String {
    let inspector = Inspector::new(workspace);
    let inspections = serde_json::to_string_pretty(&inspector.select(None).unwrap()).unwrap();
    let previews =
        workspace.modes().all.iter().map(|mode| workspace.request(mode).opening() + &workspace.prompt(mode).text());
    let counts_the_root = |line: &str| ["\"line\"", "\"total\"", "\"tokens\""].iter().any(|key| line.contains(key));
    let lines = inspections.lines().filter(|line| !counts_the_root(line)).map(str::to_owned);
    let text = lines.chain(previews).collect::<Vec<_>>().join("\n");
    // Name by name, since Windows shows the root with another separator.
    workspace.probe.root().rsplit('/').fold(text, |text, name| text.replace(name, ""))
}

/// Each mode's slug with each path that it may edit, and each tool that it can use.
fn grants(workspace: &Workspace) -> BTreeSet<(String, &'static str)> {
    let mut all = BTreeSet::new();
    for mode in &workspace.modes().all {
        let paths = PATHS.into_iter().zip(workspace.access(mode, &PATHS)).filter(|(_, it)| *it == Access::Allowed);
        let can_use =
            |name: &&str| workspace.tool(name).is_ok_and(|tool| workspace.tool_obstacle(mode, &tool).is_none());
        let granted = paths.map(|(path, _)| path).chain(TOOLS.into_iter().filter(can_use));
        all.extend(granted.map(|it| (mode.slug.to_string(), it)));
    }
    all
}

#[test]
fn every_change_is_reported_and_every_new_grant_widens() {
    let (mut unreported, mut harmless, mut gains) = (0, 0, 0);
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let mut versions: Vec<_> =
            FILES.iter().map(|_| (random.u8(..5) < 3).then(|| Version::random(&mut random))).collect();
        let before = lay_out(&versions);
        // The files that decide what a mode may do are changed more often.
        let index = if random.bool() { random.usize(..FILES.len()) } else { random.choice([0, 1, 15, 17]).unwrap() };
        match (&mut versions[index], random.u8(..8)) {
            (version @ None, _) | (version, 0) => *version = Some(Version::random(&mut random)),
            (version, 1) => *version = None,
            (Some(version), 2 | 3) => version.slip = Some(random.usize(..10_000)),
            (Some(version), _) => (0..2).for_each(|_| version.choices[random.usize(..8)] = random.u8(..)),
        }
        let after = lay_out(&versions);
        let sides = [side(&before), side(&after)];
        let found = compare(&sides, &Default::default(), &[]);
        let context = || {
            format!("seed {seed}, {}:\n{}", FILES[index].0, terminal::render(&found, false, usize::MAX).render(false))
        };
        for (old, new) in views(&sides[0]).zip(views(&sides[1])) {
            assert!(found.has_change() || shown(old) == shown(new), "{}", context());
            let had = grants(old);
            // A renamed mode is held to what it had under its old slug.
            let is_renamed = |slug: &String, what| {
                old.modes().get(slug).is_none()
                    && had.iter().any(|(was, it)| *it == what && new.modes().get(was).is_none())
            };
            let gained: Vec<_> =
                grants(new).into_iter().filter(|it| !had.contains(it) && !is_renamed(&it.0, it.1)).collect();
            assert!(gained.is_empty() || found.widens(), "{gained:?}, {}", context());
            gains += usize::from(!gained.is_empty());
        }
        unreported += usize::from(!found.has_change());
        harmless += usize::from(found.has_change() && !found.widens());
    }
    assert!(unreported > 20 && harmless > 80 && gains > 80, "{unreported} {harmless} {gains}");
}

fn random_text(random: &mut Rng, pieces: &[&str], max: usize) -> String {
    (0..random.usize(1..=max)).map(|_| *random.choice(pieces).unwrap()).collect()
}

/// Every text of one to four of `letters`.
fn all_paths(letters: &str) -> Vec<String> {
    let longer = |paths: &Vec<String>| {
        Some(paths.iter().flat_map(|path| letters.chars().map(move |c| format!("{path}{c}"))).collect())
    };
    std::iter::successors(Some(vec![String::new()]), longer).skip(1).take(4).flatten().collect()
}

#[test]
fn the_verdict_on_two_patterns_agrees_with_javascripts_matching() {
    let pieces =
        r"a b 1 / . .* ^ $ | ( ) (?: ^(?!a) ^(?=.*b) (?!b) [ ] [^ - + ? {2} { \. \w \W \d \b [\w-] [a-b] é & \1 \/";
    let (pieces, paths) = (pieces.split(' ').collect::<Vec<_>>(), all_paths("ab1/.-é"));
    let (mut random, mut verdicts) = (Rng::with_seed(3), [0, 0]);
    while verdicts[0] < 150 || verdicts[1] < 150 {
        let [old, new] = [3, 6].map(|max| random_text(&mut random, &pieces, max));
        let Some((in_old, in_new)) = file_regex::compile(&old).zip(file_regex::compile(&new)) else { continue };
        let Some(example) = patterns::newly_allowed(&old, &new) else { continue };
        let is_new = |path: &String| in_new(path) && !in_old(path);
        assert!(example.as_ref().map_or_else(|| !paths.iter().any(is_new), is_new), "{old} to {new}: {example:?}");
        verdicts[usize::from(example.is_some())] += 1;
    }
}

#[test]
fn the_verdict_on_rooignore_agrees_with_its_matcher() {
    let pieces = ["a", "B", "/", "/", "*", "**/", "?", "[ab]", "[!a]", "\n", "\n!", "\n!", " ", "\u{feff}"];
    let is_path = |path: &String| path.split('/').all(|name| !name.is_empty());
    let paths: Vec<String> =
        all_paths("abc/").iter().flat_map(|path| [path.clone(), format!("{path}/c")]).filter(is_path).collect();
    let (mut random, mut harmless) = (Rng::with_seed(4), 0);
    for dialect in [IgnoreDialect::Regex, IgnoreDialect::Git].repeat(300) {
        let [shared, old, new] = [(); 3].map(|()| random_text(&mut random, &pieces, 4));
        let texts = [
            format!("{shared}\n{old}"),
            if random.bool() { format!("{new}\n{shared}") } else { format!("{shared}{new}\n{old}") },
        ];
        let [old, new] = texts.each_ref().map(|text| RooIgnore::parse(text, dialect));
        let is_unblocked = |path: &str| old.blocks(path, false).is_some() && new.blocks(path, false).is_none();
        let found = rooignore::unblocked(&texts[0], &texts[1], dialect);
        assert!(!found.is_empty() || !paths.iter().any(|path| is_unblocked(path)), "{texts:?}");
        for example in found.iter().filter_map(|it| it.message.strip_prefix("`.rooignore` no longer blocks `")) {
            let path = example.split('`').next().unwrap();
            assert!(is_unblocked(path) || path.contains('\\'), "{texts:?}: {example}");
        }
        harmless += usize::from(found.is_empty());
    }
    assert!(harmless > 100, "{harmless}");
}
