//! Hostile briefings, and sources for their copies.

use crate::*;

fn three_lines(number: usize) -> String {
    numbered(3, |line| format!("value_{number}_{line} = compute()\n"))
}

heavy! {
    fn tangled_markdown() {
        let inline = ["[", "> ", "- ", "*a ", "`a``", "[a](", "![", "<a "];
        for unit in inline.into_iter().chain(["a\n", "a\n\n", "- a\n", "```\n"]) {
            Sandbox::with(BRIEFING, filled(unit)).finds(&["too-large"]);
        }
        Sandbox::with(BRIEFING, filled("[a]: b\n")).finds(&["broken-link", "too-large"]);
    }

    fn broken_links_on_one_line() {
        let workspace = Sandbox::with(BRIEFING, filled("[a](gone.md) "));
        // The longer links would take the file past 16 MiB, so most are left.
        let codes = ["broken-link", "too-large"];
        workspace.write("docs/gone.md", "").is_reported_and_fixed(&codes, &codes);
    }

    fn different_links() {
        let workspace = Sandbox::with(BRIEFING, filled_by(|n| format!("[a](/home/a/{n}.md) [b](b.md)\n")));
        workspace.write("b.md", "").write(".rooignore", "b.md").finds(&["absolute-link", "ignored-link", "too-large"]);
    }

    fn one_enormous_link() {
        for unit in ["a/", "../", "#L1", "%20"] {
            Sandbox::with(BRIEFING, format!("[a](x{})", filled(unit))).finds(&["broken-link"]);
        }
        Sandbox::with(BRIEFING, format!("[a](x{})", filled("\\a"))).finds(&["too-large"]);
    }

    fn many_blocks() {
        Sandbox::with(BRIEFING, filled("```\na\nb\nc\n```\n")).finds(&["embedded-block", "too-large"]);
        let workspace = Sandbox::with(BRIEFING, "```\na\nb\nc\n```\n".repeat(20_000));
        workspace.is_reported_and_fixed(&["embedded-block"], &[]);
    }

    fn many_different_copies() {
        let workspace = Sandbox::with(BRIEFING, numbered(150_000, |n| format!("```\n{}```\n", three_lines(n))));
        for file in 0..15 {
            workspace.write(&format!("src/{file}.py"), numbered(10_000, |n| three_lines(file * 10_000 + n)));
        }
        workspace.is_reported_and_fixed(&["embedded-file", "too-large"], &["embedded-file", "too-large"]);
    }

    fn one_line_over_and_over() {
        let workspace = Sandbox::with(BRIEFING, filled("the same line\n"));
        (0..50).for_each(|file| _ = workspace.write(&format!("{file}.py"), "the same line\n".repeat(70_000 - file)));
        workspace.finds(&["embedded-file"]).is_fixed_to(&["embedded-file"]);
    }

    fn two_lines_in_any_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |lines| (0..lines).map(|_| ["heads\n", "tails\n"][random.usize(..2)]).collect::<String>();
        let workspace = Sandbox::with(BRIEFING, text(2_000_000));
        (0..20).for_each(|file| _ = workspace.write(&format!("{file}.py"), text(170_000)));
        workspace.finds(&["embedded-file"]);
    }

    fn many_briefings_that_copy_many_files() {
        let workspace = Sandbox::with(MODES, "");
        for number in 0..5_000 {
            workspace.write(&format!(".rooroo/tasks/ROO#{number}/context.md"), format!("```\n{}```\n", three_lines(0)));
            workspace.write(&format!("src/{number}.py"), three_lines(0));
        }
        workspace.is_reported_and_fixed(&["embedded-file"], &[]);
    }
}
