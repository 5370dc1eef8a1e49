//! Runs the commands of `docs/tutorial.md` in one shell, and compares what they print with what the page shows.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::report;
use crate::common::{Ran, Sandbox};

/// A command and its output, in which `…` stands for any text. An `sh` block is one command that prints nothing.
struct Step {
    command: String,
    output: String,
}

fn steps(page: &str) -> Vec<Step> {
    let (mut steps, mut language) = (Vec::<Step>::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => language = name.to_string(),
            Event::End(TagEnd::CodeBlock) => language.clear(),
            Event::Text(text) if language == "sh" => steps.push(Step { command: text.to_string(), output: "".into() }),
            Event::Text(text) if language == "console" => {
                for line in text.split_inclusive('\n') {
                    match line.strip_prefix("$ ") {
                        Some(command) => steps.push(Step { command: command.into(), output: "".into() }),
                        None => steps.last_mut().unwrap().output += line,
                    }
                }
            }
            _ => {}
        }
    }
    steps
}

fn matches(shown: &str, printed: &str) -> bool {
    let parts: Vec<String> = shown.split('…').map(regex_syntax::escape).collect();
    regress::Regex::with_flags(&format!("^{}$", parts.join(".*")), "s").unwrap().find(printed).is_some()
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    const MARK: &str = "-- next step --\n";
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tutorial.md")).unwrap();
    // The first step installs roo-ls, which `scripts/check-install.sh` covers.
    let steps = &steps(&page)[1..];
    assert!(steps.len() > 15);

    let sandbox = Sandbox::new("");
    sandbox.link("../home/bin/roo-ls", env!("CARGO_BIN_EXE_roo-ls"));
    sandbox.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    sandbox.agent(&[&format!("echo 'Hello, world' > hello.txt\n{}", report("Done", serde_json::json!({})))]);
    let script: String = steps.iter().map(|step| format!("{}printf %s '{MARK}'\n", step.command)).collect();
    let mut shell = sandbox.isolated("sh");
    let printed = Ran::of(shell.env("COLUMNS", "80").args(["-c", &format!("exec 2>&1\n{script}")])).out;

    assert_eq!(printed.matches(MARK).count(), steps.len(), "{printed}");
    for (step, printed) in steps.iter().zip(printed.split(MARK)) {
        assert!(matches(&step.output, printed), "$ {}shown:\n{}printed:\n{printed}", step.command, step.output);
    }
}
