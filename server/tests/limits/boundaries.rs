//! Each limit: the last input that is read, and the first that is not.

use std::os::unix::net::UnixListener;
use std::process::Command;

use crate::*;

/// `start`, and then a line of `padding` that brings it to `size` bytes.
fn padded(start: &str, padding: &str, size: usize) -> String {
    start.to_owned() + &padding.repeat(size - start.len())
}

fn nested(levels: usize, opener: &str, closer: &str) -> String {
    opener.repeat(levels) + "1" + &closer.repeat(levels)
}

fn status(is_past: bool) -> i32 {
    if is_past { 2 } else { 0 }
}

heavy! {
    fn bytes_of_a_file() {
        for (path, start, padding, command) in [
            (MODES, format!("customModes:\n{}", mode("a", "[read]")), "#", "modes"),
            (RULE, "Be brief.".into(), " ", "preview code"),
            (QUEUE, task("ROO#A"), " ", "queue list"),
        ] {
            for size in [LARGEST, LARGEST + 1] {
                let workspace = Sandbox::with(path, padded(&start, padding, size));
                workspace.is_past("16 MiB", size > LARGEST).exits(command, status(size > LARGEST));
            }
        }
        for size in [LARGEST, LARGEST + 1] {
            Sandbox::with(BRIEFING, padded("# Goal\n", "a", size)).is_past("16 MiB", size > LARGEST);
            let settings = Sandbox::with(SETTINGS, padded("token-budget: 1\n", "#", size));
            settings.exits("--check", status(size > LARGEST));
        }
    }

    fn bytes_in_all() {
        let workspace = Sandbox::with(".roo/rules/0.md", "");
        for number in 0..16 {
            workspace.write(&format!(".roo/rules/{number:x}.md"), padded(&format!("Rule {number}"), " ", LARGEST));
        }
        workspace.is_past("256 MiB", false).exits("preview code", 0);
        workspace.write(".roo/rules/z.md", "z").is_past("256 MiB", true).exits("preview code", 2);
    }

    fn bytes_of_a_log_line() {
        for size in [MIB, MIB + 1] {
            let line = padded(r#"{"details": ""#, "x", size - 2) + "\"}\n";
            Sandbox::with(LOG, line.repeat(40)).is_past("1 MiB", size > MIB).exits("log", status(size > MIB));
        }
    }

    fn levels_of_nesting() {
        for levels in [256, 257] {
            for (path, text) in [
                (MODES, format!("customModes: []\nother: {}", nested(levels - 1, "[", "]"))),
                (MODES, format!("customModes: []\nother:\n  {}", nested(levels - 1, "- ", ""))),
                (MODES, nested(levels, r#"{"a":"#, "}")),
                (MCP, nested(levels, r#"{"a":"#, "}")),
                (QUEUE, nested(levels, r#"{"a":"#, "}")),
                (LOG, nested(levels, r#"{"a":"#, "}")),
            ] {
                let workspace = Sandbox::with(path, text);
                workspace.is_past("256 levels", levels > 256).exits("modes", status(levels > 256 && path == MODES));
            }
        }
    }

    fn aliases_of_an_anchor() {
        for aliases in [99, 100] {
            let text = format!("customModes: []\na: &a x\nb: [{}]", "*a, ".repeat(aliases));
            Sandbox::with(MODES, text).is_past("100", aliases > 99);
        }
    }

    fn values_in_a_file() {
        for values in [3_000_000, 3_000_001] {
            // The root, two keys and their values count too.
            let list = "1,".repeat(values - 6) + "1";
            for (path, start) in [(MODES, r#""customModes": []"#), (MCP, r#""mcpServers": {}"#)] {
                Sandbox::with(path, format!(r#"{{{start}, "a": [{list}]}}"#)).is_past("3,000,000", values > 3_000_000);
            }
        }
    }

    fn marks_in_a_briefing() {
        for marks in [2_000_000, 2_000_001] {
            Sandbox::with(BRIEFING, "a\n".repeat(marks)).is_past("2,000,000", marks > 2_000_000);
        }
    }

    fn links_in_a_briefing() {
        for links in [50_000, 50_001] {
            Sandbox::with(BRIEFING, "[a](b) ".repeat(links)).is_past("50,000 links", links > 50_000);
        }
    }

    fn globs_in_the_settings() {
        for globs in [1_000, 1_001] {
            let list = numbered(globs, |n| format!("- a{n}/**\n"));
            let workspace = Sandbox::with(SETTINGS, format!("exclude:\n{list}"));
            workspace.write(RULE, "").exits("--check", status(globs > 1_000));
        }
    }

    fn lines_of_rooignore() {
        for (lines, more) in [(10_000, &[][..]), (10_001, &["ignore-pattern"])] {
            let workspace = Sandbox::with(".rooignore", numbered(lines, |n| format!("a{n}/*.md\n")));
            workspace.write("a9999/b.md", "").write(BRIEFING, "[b](a9999/b.md)");
            workspace.is_past("10,000 lines", lines > 10_000);
            workspace.finds(&[&["ignored-link", "token-budget"], more].concat());
        }
    }

    fn findings_of_one_lint() {
        for findings in [25_000, 25_001] {
            Sandbox::with(RULE, "a\u{202e}\n".repeat(findings)).is_past("not listed", findings > 25_000);
        }
    }

    fn entries_in_the_queue() {
        for entries in [120_000, 120_001] {
            Sandbox::with(QUEUE, "{}\n".repeat(entries)).is_past("120,000", entries > 120_000);
        }
    }

    fn values_in_the_queue() {
        for values in [2_000_000, 2_000_001] {
            let text = format!(r#"{{"a": [{}1]}}"#, "1,".repeat(values - 1));
            Sandbox::with(QUEUE, text).is_past("2,000,000", values > 2_000_000);
        }
    }

    fn files_in_a_rules_folder() {
        let workspace = Sandbox::with(RULE, "Be brief.");
        for number in 1..20_000 {
            workspace.write(&format!(".roo/rules/{}/{number:05}.md", number % 7), format!("Rule {number}."));
        }
        workspace.is_past("20,000 files", false).exits("preview code", 0);
        workspace.write(".roo/rules/z.md", "z").is_past("20,000 files", true).exits("preview code", 2);
    }

    fn a_regex_that_explodes() {
        let modes = numbered(50, |n| mode(&format!("m{n}"), &format!(r"[[edit, {{fileRegex: '^(a+)+\1{n}?$'}}]]")));
        let (workspace, name) = (Sandbox::with(MODES, format!("customModes:\n{modes}")), "a".repeat(60) + "b");
        assert!(workspace.write(&name, "").finds(&[]).exits("modes --can-edit b", 0).contains("code"));
        workspace.exits(&format!("modes --can-edit {name}"), 0);
    }

    fn pipes_sockets_and_devices_are_absent() {
        let workspace = Sandbox::with(RULE, "Be brief.");
        let pipes = [MODES, MCP, SETTINGS, BRIEFING, QUEUE, LOG, "AGENTS.md", ".rooignore", ".gitignore", "a.py"];
        assert!(Command::new("mkfifo").args(pipes.map(|name| workspace.prepare(name))).status().unwrap().success());
        let _socket = UnixListener::bind(workspace.prepare(".roo/rules/socket.md")).unwrap();
        workspace.link(".roo/rules/zero.md", "/dev/zero").write(".rooroo/tasks/B/context.md", "one\ntwo\n[a](b)");
        workspace.finds(&["broken-link", "symlink-leaves-workspace"]);
        assert!(workspace.exits("preview code", 0).contains("Be brief."));
    }
}
