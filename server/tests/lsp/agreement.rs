//! After any edits and changes on disk, the server's diagnostics equal those of a fresh `--check` of the same text.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::TEAM;
use crate::common::{Editor, QUEUE, Sandbox, list, offset, position};

const FILES: [&str; 14] = [
    ".roomodes",
    ".roo/modes",
    ".roo/mcp.json",
    ".roo/roo-ls.yaml",
    ".roo/rules/10-a.md",
    ".roo/rules/2-b.md",
    ".roo/rules-dev/deep/é 🔍.md",
    ".roo/rules-deb/a.md",
    ".roorules",
    ".rooignore",
    QUEUE,
    ".rooroo/tasks/ROO#A/context.md",
    ".rooroo/tasks/ROO#B/context.md",
    "src/pay.py",
];
const FOLDERS: [&str; 5] = [".roo", ".roo/rules", ".roo/rules-dev", ".rooroo/tasks/ROO#A", "src"];
const PIECES: [&str; 17] = [
    "🔍",
    "é",
    "\n",
    "\r\n",
    "\r",
    "\u{202e}",
    "\u{2028}",
    " ",
    "\"",
    ": ",
    "",
    "src/",
    " insert_content ",
    "[a](src/pay.py) [b](gone.md)",
    "  - { slug: deb, name: 🔍, roleDefinition: R., groups: [Read] }\n",
    "{\"taskId\": \"ROO#B\"}\n",
    SETTINGS,
];
const SETTINGS: &str = "lints: { empty-rule: error }\n";
const COPY: &str = "\n```\ndef pay(cart):\n    # TODO: reject negative amounts\n    return charge(cart.total)\n```\n";

#[test]
fn diagnostics_equal_those_of_a_fresh_check() {
    let seeds = std::env::var("SEEDS").map_or(6, |count| count.parse().unwrap());
    for (seed, encoding) in (0..seeds).zip(["utf-16", "utf-8", "utf-32"].into_iter().cycle()) {
        let mut random = Rng::with_seed(seed);
        let mut editor = Editor::open_as(TEAM, |params, _| {
            params["capabilities"]["general"] = json!({ "positionEncodings": [encoding] });
        });
        let mut history = History::default();
        for round in 0..8 {
            for _ in 0..random.usize(1..25) {
                history.note_disk(&editor);
                step(&mut editor, &mut history, &mut random);
            }
            history.close_doubtful(&mut editor);
            let expected = fresh_check(&editor, &history);
            editor.wait(|editor| published(editor) == expected);
            assert_eq!(published(&editor), expected, "seed {seed}, round {round}");
        }
    }
}

/// The steps of a round above are usually over before the server has seen the first. Here it sees each one.
#[test]
fn a_change_in_a_moved_folder_is_seen() {
    let mut editor = Editor::open("@@ .roo/rules-code/10-a.md\nA.\n@@ .roo/rules-code/2-b.md\nB.\n");
    let is_marked = |editor: &Editor, path: &str| editor.diagnostics.get(path).is_some_and(|all| !all.is_empty());
    assert!(editor.wait(|editor| is_marked(editor, ".roo/rules-code/10-a.md")));
    move_folder(&editor.sandbox, ".roo/rules-code", ".roo/rules");
    assert!(editor.wait(|editor| is_marked(editor, ".roo/rules/10-a.md")));
    editor.sandbox.remove(".roo/rules/2-b.md");
    assert!(editor.wait(|editor| !is_marked(editor, ".roo/rules/10-a.md")));
}

/// Tracks what the server uses to tell the leftover tab of a deleted file from a new file.
#[derive(Default)]
struct History {
    /// The files that were saved, and not edited or closed since.
    saved: BTreeSet<&'static str>,
    /// The lines that each file has had on disk.
    stored: BTreeSet<(&'static str, Vec<String>)>,
}

impl History {
    fn note_disk(&mut self, editor: &Editor) {
        for path in FILES.into_iter().filter(|path| editor.sandbox.path(path).exists()) {
            // A file is empty for a moment while it is written.
            self.stored.extend([(path, lines(&editor.sandbox.read_lossy(path))), (path, Vec::new())]);
        }
    }

    fn is_left_over(&self, editor: &Editor, path: &str) -> bool {
        self.saved.contains(path) && !editor.sandbox.path(path).exists()
    }

    /// Closes each tab whose text equals an earlier text of its deleted file, because the verdict on it depends on
    /// timing.
    fn close_doubtful(&self, editor: &mut Editor) {
        for path in FILES.into_iter().filter(|path| !self.saved.contains(path)) {
            let was_stored = editor.buffers.get(path).is_some_and(|at| self.stored.contains(&(path, lines(&at.text))));
            if was_stored && !editor.sandbox.path(path).exists() {
                editor.close(path);
            }
        }
    }
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

fn step(editor: &mut Editor, history: &mut History, random: &mut Rng) {
    let path = random.choice(FILES).unwrap();
    // The original of a copy is searched for on disk, so only a source file can be one.
    let can_copy = path.ends_with("context.md") || path.starts_with("src/");
    let piece =
        |random: &mut Rng| if can_copy && random.usize(..4) == 0 { COPY } else { random.choice(PIECES).unwrap() };
    let some_text = |random: &mut Rng| (0..random.usize(..4)).map(|_| piece(random)).collect::<String>();
    // The command line stops on invalid settings, so the settings file is only ever replaced as a whole.
    let (is_settings, is_open) = (path.ends_with("roo-ls.yaml"), editor.buffers.contains_key(path));
    match random.usize(..14) {
        0 | 1 if is_settings => _ = editor.sandbox.write(path, SETTINGS),
        0 | 1 => _ = editor.sandbox.write(path, some_text(random)),
        2 => editor.sandbox.remove(path),
        3 if random.bool() => editor.sandbox.remove(random.choice(FOLDERS).unwrap()),
        3 => {
            let [from, to] = [(); 2].map(|()| random.choice(&FOLDERS[1..]).unwrap());
            move_folder(&editor.sandbox, from, to);
        }
        4 if is_open => {
            editor.close(path);
            history.saved.remove(path);
        }
        5 if is_open => {
            editor.save(path);
            history.saved.insert(path);
        }
        _ if is_settings => {}
        _ => {
            if !is_open {
                editor.open_file(path);
            }
            let text = editor.text(path);
            let is_place = |at: &usize| {
                text.is_char_boundary(*at) && !(text[..*at].ends_with('\r') && text[*at..].starts_with('\n'))
            };
            let places: Vec<usize> = (0..=text.len()).filter(is_place).collect();
            let start = random.usize(..places.len());
            let end = (start + random.usize(..4)).min(places.len() - 1);
            editor.edit(path, places[start]..places[end], &some_text(random));
            history.saved.remove(path);
        }
    }
}

/// Moves a folder, if that is possible.
///
/// Wine keeps reporting the changes in a moved folder under the folder's old path, which Windows does not do. So under
/// Wine the folder is deleted, and a copy of it that has never been watched is moved in.
fn move_folder(sandbox: &Sandbox, from: &str, to: &str) {
    let (source, target) = (sandbox.path(from), sandbox.path(to));
    let is_wine = cfg!(windows) && std::env::var_os("WINEPREFIX").is_some();
    if !is_wine {
        let _ = std::fs::rename(source, target);
    } else if source.is_dir() && !target.exists() && target.parent().unwrap().is_dir() {
        let copy = Sandbox::copy_of(&source);
        sandbox.remove(from);
        std::fs::rename(copy.path(""), target).unwrap();
    }
}

/// Checks a copy of the workspace in which all configuration buffers are saved, except leftover tabs.
fn fresh_check(editor: &Editor, history: &History) -> Vec<String> {
    let copy = Sandbox::copy_of(&editor.sandbox.path(""));
    editor
        .buffers
        .iter()
        .filter(|(path, _)| path.starts_with('.') && !history.is_left_over(editor, path))
        .for_each(|(path, at)| _ = copy.write(path, &at.text));

    let report = copy.run(&["--check", "--format", "json"]).json();
    let describe = |at: &Value| {
        let place = ["line", "column", "endLine", "endColumn"].map(|key| at[key].as_u64().unwrap() - 1);
        // An editor shows the message, so the server spells out what would be invisible there.
        let message = at["message"].as_str().unwrap().replace('\u{202e}', r"\u{202e}").replace('\u{2028}', r"\u{2028}");
        format!("{} {place:?} {} {} {}", at["path"], at["severity"], at["code"], json!(message))
    };
    sorted(list(&report["diagnostics"]).iter().map(describe))
}

fn published(editor: &Editor) -> Vec<String> {
    let describe = |(path, at): (&String, &Value)| {
        let text = editor.text(path);
        let in_chars = |end| position(&text, offset(&text, &at["range"][end], &editor.encoding), "utf-32");
        let place =
            ["start", "end"].map(in_chars).map(|end| ["line", "character"].map(|key| end[key].as_u64().unwrap()));
        let severity = ["error", "warning", "info", "info"][at["severity"].as_u64().unwrap() as usize - 1];
        format!("{} {:?} {severity:?} {} {}", json!(path), place.concat(), at["code"], at["message"])
    };
    sorted(editor.diagnostics.iter().flat_map(|(path, all)| all.iter().map(move |at| (path, at))).map(describe))
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = lines.collect();
    lines.sort();
    lines
}
