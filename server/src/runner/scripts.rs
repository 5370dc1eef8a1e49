//! Finds the scripts that a shell command runs by their paths.

use crate::text::path;

/// Programs that take a script as their first argument that is no option.
const INTERPRETERS: [&str; 18] = [
    "sh",
    "bash",
    "dash",
    "zsh",
    "ksh",
    "fish",
    ".",
    "source",
    "python",
    "node",
    "tsx",
    "ts-node",
    "ruby",
    "perl",
    "php",
    "pwsh",
    "powershell",
    "lua",
];
/// Words after which another command follows.
const PREFIXES: [&str; 23] = [
    "env", "exec", "time", "timeout", "nice", "nohup", "command", "xvfb-run", "npx", "uv", "poetry", "pipenv", "bun",
    "deno", "run", "if", "then", "else", "do", "while", "until", "!", "{",
];

/// The paths as `command` has them, joined to any folder that it changes into before.
pub fn run_by(command: &str) -> Vec<String> {
    let mut scripts = Vec::new();
    let mut folder = String::new();
    for words in simple_commands(command) {
        let mut words = words.iter().map(String::as_str).filter(|word| !word.contains(['<', '>']));
        let mut has_prefix = false;
        let program = words.find(|word| {
            let is_argument = has_prefix && word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            has_prefix |= PREFIXES.contains(word);
            !PREFIXES.contains(word) && !is_argument && !word.contains('=')
        });
        let Some(program) = program else { continue };
        let locate = |folder: &str, script: &str| {
            let from_root =
                ["$ROO_LS_WORKSPACE/", "${ROO_LS_WORKSPACE}/", "$PWD/"].iter().find_map(|at| script.strip_prefix(at));
            let script = from_root.map_or(script.replace('\\', "/"), str::to_owned);
            let is_relative = from_root.is_none() && !script.starts_with('/');
            if script.starts_with('/') {
                script
            } else {
                path::normalize(&path::join(if is_relative { folder } else { "" }, &script))
            }
        };
        let name = path::name(program).trim_end_matches(|c: char| c.is_ascii_digit() || (c == '.' && program != "."));
        if program == "cd" {
            folder = locate(&folder, words.next().unwrap_or_default());
        } else if INTERPRETERS.contains(&name) {
            while let Some(word) = words.next() {
                match word {
                    "-c" | "-ec" | "-lc" if name.ends_with("sh") => {
                        scripts.extend(
                            run_by(words.next().unwrap_or_default()).iter().map(|script| locate(&folder, script)),
                        );
                    }
                    // Code or a module follows, or the files are tests that the agent may have to write.
                    "-c" | "-m" | "--test" => {}
                    "-e" if !name.ends_with("sh") => {}
                    "-o" => {
                        words.next();
                        continue;
                    }
                    _ if word.starts_with('-') => continue,
                    _ => scripts.push(locate(&folder, word)),
                }
                break;
            }
        } else if program.contains(['/', '\\']) || (has_prefix && program.contains('.')) {
            scripts.push(locate(&folder, program));
        }
    }
    scripts.retain(|script| !script.contains(['$', '*']) && !script.is_empty());
    scripts
}

/// The words of each simple command. The operators between them are looked for outside quotes only.
fn simple_commands(command: &str) -> Vec<Vec<String>> {
    let mut quote = None;
    let is_operator = |c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            _ => {}
        }
        quote.is_none() && matches!(c, ';' | '&' | '|' | '(' | ')' | '\n' | '`')
    };
    let command = if cfg!(windows) { command.replace('\\', "/") } else { command.replace("\\\n", " ") };
    command.split(is_operator).filter_map(shlex::split).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_scripts_and_no_other_files() {
        for (command, scripts) in [
            ("./check.sh", "check.sh"),
            ("CI=1 timeout 60 bash -eu -o pipefail 'scripts/a b.sh' src/a.py 2>&1 | tee out.log", "scripts/a b.sh"),
            ("npm ci&&cd web; python3.12 -u ../check.py tests/a.py", "check.py"),
            ("sh -c 'cd a && ./b' || . ./env.sh", "a/b env.sh"),
            ("uv run check.py\n.venv/bin/python tools/lint.py", "check.py tools/lint.py"),
            (r#"if sh "$ROO_LS_WORKSPACE/ci/run"; then true; fi"#, "ci/run"),
            ("python -m pytest tests/a.py; grep -q good src/pay.py; node --test a.js; test -e ./fixed", ""),
            ("echo 'sh a.sh; ./b' >./out", ""),
        ] {
            assert_eq!(super::run_by(command).join(" "), scripts, "{command}");
        }
    }
}
