//! Hostile briefings, and sources for their copies.

use crate::*;

fn three_lines(number: usize) -> String {
    numbered(3, |line| format!("value_{number}_{line} = compute()\n"))
}

heavy! {
    fn tangled_markdown() {
        let inline = ["[", "> ", "- ", "*a ", "`a``", "[a](", "![", "<a "];
        for unit in inline.into_iter().chain(["a\n", "a\n\n", "- a\n", "[a]: b\n", "```\n"]) {
            Sandbox::with(BRIEFING, filled(unit)).finds(&[]);
        }
    }

    fn broken_links_on_one_line() {
        let workspace = Sandbox::with(BRIEFING, filled("[a](gone.md) "));
        workspace.write("docs/gone.md", "").finds(&["broken-link"]).is_reported_and_fixed();
    }

    fn different_links() {
        let workspace = Sandbox::with(BRIEFING, filled_by(|n| format!("[a](/home/a/{n}.md) [b](b.md)\n")));
        workspace.write("b.md", "").write(".rooignore", "b.md").finds(&["absolute-link", "ignored-link"]);
    }

    fn one_enormous_link() {
        for unit in ["a/", "../", "#L1", "%20", "\\a"] {
            Sandbox::with(BRIEFING, format!("[a](x{})", filled(unit))).finds(&[]);
        }
    }

    fn many_blocks() {
        Sandbox::with(BRIEFING, filled("```\na\nb\nc\n```\n")).finds(&["embedded-block"]);
        let workspace = Sandbox::with(BRIEFING, "```\na\nb\nc\n```\n".repeat(20_000));
        workspace.finds(&["embedded-block"]).is_reported_and_fixed();
    }

    fn many_different_copies() {
        let workspace = Sandbox::with(BRIEFING, numbered(150_000, |n| format!("```\n{}```\n", three_lines(n))));
        for file in 0..15 {
            workspace.write(&format!("src/{file}.py"), numbered(10_000, |n| three_lines(file * 10_000 + n)));
        }
        workspace.finds(&["embedded-file"]).is_reported_and_fixed();
    }

    fn one_line_over_and_over() {
        let workspace = Sandbox::with(BRIEFING, filled("the same line\n"));
        (0..50).for_each(|file| _ = workspace.write(&format!("{file}.py"), "the same line\n".repeat(70_000 - file)));
        workspace.finds(&["embedded-file"]).exits("--check --unsafe-fixes --fix", &[0, 1]);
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
        workspace.finds(&["embedded-file"]).is_reported_and_fixed();
    }
}
