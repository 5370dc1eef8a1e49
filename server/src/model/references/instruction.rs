//! Decides whether a text tells the agent to read, follow or run the file that it names. Only English is understood.

use crate::text::{last_bytes, path};

const VERBS: [&str; 8] = ["read", "see", "consult", "refer", "follow", "load", "run", "execute"];
const NEGATIONS: [&str; 3] = ["not", "never", "don't"];
/// Programs that run the file that follows them.
const INTERPRETERS: [&str; 8] = ["python", "python3", "node", "bash", "sh", "ruby", "tsx", "ts-node"];

/// How many bytes before a name are read.
const REACH: usize = 1_500;
/// How many words before a name are read, including other names.
const MAX_WORDS: usize = 24;
/// How many words may stand between the verb and the name.
const MAX_GAP: usize = 6;
/// The same, for a verb in the line that leads into a list of names.
const MAX_GAP_BEFORE_LIST: usize = 10;

/// Whether `before`, which is the text up to a name, ends in such an instruction.
pub fn ends_in_instruction(before: &str) -> bool {
    let before = last_bytes(before, REACH);
    let (earlier, line) = before.rsplit_once('\n').unwrap_or(("", before));
    let is_item = |line: &str| line.trim_start().starts_with(|c: char| "-*+".contains(c) || c.is_ascii_digit());
    if is_item(line) && !line.contains(char::is_alphabetic) {
        let is_lead_in = |line: &str| line.trim_end_matches([' ', '\r', '*']).ends_with(':');
        let above = earlier.rsplit('\n').find(|line| is_lead_in(line) || !(is_item(line) || line.trim().is_empty()));
        return above.is_some_and(|line| is_lead_in(line) && has_verb(line, MAX_GAP_BEFORE_LIST));
    }
    // A sentence can be wrapped, but does not run on from a heading or into a list item.
    let previous = earlier.rsplit('\n').next().filter(|previous| !is_item(line) && !previous.starts_with('#'));
    has_verb(&format!("{} {line}", previous.unwrap_or_default()), MAX_GAP)
}

/// Whether the last word of `before` is a program that runs the name after it.
pub fn ends_in_interpreter(before: &str) -> bool {
    let Some(command) = before.strip_suffix(' ') else { return false };
    INTERPRETERS.iter().any(|program| {
        command.strip_suffix(program).is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '`', '\n', '>']))
    })
}

/// Whether the shell code that `before` ends in has changed the working directory. That code starts at the fence of a
/// block, and otherwise at the last backtick or line end.
pub fn ends_in_other_directory(before: &str, is_fenced: bool) -> bool {
    let starts = if is_fenced { ["```", "~~~"] } else { ["`", "\n"] };
    let code = starts.iter().fold(last_bytes(before, REACH), |code, start| code.rsplit(start).next().unwrap_or(code));
    code.split([' ', '\t', '\n', '(', ';', '&', '>']).any(|word| ["cd", "pushd"].contains(&word))
}

/// Whether the last sentence of `text` has one of the [`VERBS`] among its last words, and is about what follows.
fn has_verb(text: &str, max_gap: usize) -> bool {
    // What follows an option or a redirection is often an output.
    let last = text.split_whitespace().next_back().unwrap_or_default();
    if text.ends_with(' ') && (last == ">" || (last.len() > 1 && last.starts_with('-'))) {
        return false;
    }
    let sentence =
        text.split_whitespace().rev().take(MAX_WORDS).take_while(|word| !word.ends_with(['.', '!', '?', ';', '|']));
    let is_name = |word: &str| word.contains(['`', '/']) || !path::split_extension(word).1.is_empty();
    // The word after an XML tag counts on its own.
    let plain = sentence.filter_map(|word| word.rsplit('>').next()).filter(|word| !is_name(word));
    let plain = plain.map(|word| word.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('’', "'"));
    let words: Vec<String> = plain.filter(|word| !word.is_empty()).take(max_gap + 4).collect();
    let verb = words.iter().take(max_gap + 1).position(|word| VERBS.contains(&&**word));
    // In "read the code and update x", another verb has taken over. In "read a and b" none has.
    let is_taken_over = |verb: usize| {
        let is_conjunction = |at: usize| ["and", "then"].contains(&&*words[at]) || (words[at] == "to" && at + 1 < verb);
        max_gap == MAX_GAP && (1..verb).any(is_conjunction)
    };
    let is_passive = |verb: usize| words.get(verb + 1).is_some_and(|word| ["be", "is", "are"].contains(&&**word));
    let is_denied = |verb: usize| words.iter().take(verb + 3).any(|word| NEGATIONS.contains(&&**word));
    // A command that is not in backticks is usually a line of a sample script.
    let is_command = ends_in_interpreter(text) && text.matches('`').count() % 2 == 1;
    (is_command && !is_denied(0))
        || verb.is_some_and(|verb| !is_taken_over(verb) && !is_passive(verb) && !is_denied(verb))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_is_a_verb_that_is_about_the_name() {
        for (before, expected) in [
            ("First read ", true),
            ("Refer to the rules in `", true),
            ("**See** `a.md`, `b.md` and `", true),
            ("If it does not build at all, you should consult\n`", true),
            ("<step>Follow ", true),
            ("Seed it with `python ", true),
            ("Read these files before you start:\n\n1. `a.md`: the plan\n2. `", true),
            ("These files are read-only:\n- `", false),
            ("Read the code. The plan is in `", false),
            ("Read `a.md` and update `", false),
            ("Run `make --out ", false),
            ("Do not run `", false),
            ("The port is read from `", false),
            ("Never use `python ", false),
            ("## What to read\n`", false),
        ] {
            assert_eq!(super::ends_in_instruction(before), expected, "{before}");
        }
    }
}
