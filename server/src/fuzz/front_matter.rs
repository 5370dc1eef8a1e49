//! One text as a skill and as a command.

use super::trees::check_spans;
use super::{assert_fits, memory};
use crate::inspect::{Inspector, page};
use crate::lint::{self, Selection};
use crate::model::front_matter::FrontMatter;
use crate::model::skill::SkillFile;

const SKILL: &str = ".roo/skills/pdf/SKILL.md";

pub fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    if let Some(matter) = FrontMatter::parse(text) {
        assert_fits(matter.span, text);
        check_spans(&matter.parsed, matter.span.text(text));
    }
    let workspace = memory::workspace([SKILL, ".roo/commands/fix.md"].map(|at| (at, text.to_owned())));
    let findings =
        lint::check(&workspace, &Selection { select: vec!["invalid-skill", "invalid-command"], ignore: Vec::new() });
    findings.iter().for_each(|finding| assert_fits(finding.location.span, text));

    // A skill loads, or its absence has a reason.
    let (skills, is_sound) = (workspace.skills(), SkillFile::read(SKILL, text).faults.is_empty());
    assert_eq!((skills.all.len(), skills.skipped.len()), (usize::from(is_sound), usize::from(!is_sound)));
    if is_sound {
        let inspector = Inspector::new(&workspace);
        let page = page::render(&workspace, &inspector.select(Some("code")).expect("it is a mode"), &inspector.common);
        assert!(!page.contains("<mode>") && !page.contains('\x1b'), "text became markup: {text:?}");
    }
}
