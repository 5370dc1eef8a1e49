use crate::lint::prelude::*;
use crate::lint::{find, suppress};
use crate::model::settings::Fault;

declare_lint! {
    /// The settings of roo-ls have a mistake: an unknown key or lint code, a wrong type, or a malformed glob.
    ///
    /// An editor shows it on `.roo/roo-ls.yaml`. The command line prints it and exits with status 2, so that a
    /// misspelt setting can never switch a check off unnoticed.
    LINT = {
        id: "invalid-settings", level: Error, run: Once(check),
        bad: "@@ .roo/roo-ls.yaml\nlints: { broken-links: error }",
        good: "@@ .roo/roo-ls.yaml\nlints: { broken-link: error }",
    }
}

fn check(workspace: &Workspace, findings: &mut Findings) {
    let Some(content) = workspace.snapshot.content(layout::SETTINGS) else { return };
    let file = workspace.settings_file();
    let mut problems = file.faults.iter().map(|(span, fault)| (*span, describe(fault))).collect::<Vec<_>>();
    if let Some(root) = &file.root {
        let entries = |key| root.get(key).map(Node::entries).unwrap_or_default();
        let items = |key| root.get(key).map(Node::items).unwrap_or_default();
        let ignores = entries("per-file-ignores");
        let codes = entries("lints").iter().map(|entry| &entry.key).chain(ignores.iter().flat_map(|e| e.value.items()));
        problems.extend(codes.filter_map(|code| Some((code.span, find(code.as_str().unwrap_or_default()).err()?))));
        let globs = ignores.iter().map(|entry| &entry.key).chain(items("exclude"));
        let too_many = format!("there are more globs than the limit of {}", words::thousands(suppress::MAX_GLOBS));
        problems.extend(globs.clone().nth(suppress::MAX_GLOBS).map(|glob| (glob.span, too_many)));
        problems.extend(globs.take(suppress::MAX_GLOBS).filter_map(|glob| {
            Some((glob.span, format!("this is not a valid glob: {}", suppress::glob(glob.as_str()?).err()?)))
        }));
    }
    if path::leaves_root(workspace.snapshot.real_path(layout::SETTINGS)) && !problems.is_empty() {
        let location = Location::new(layout::SETTINGS, &Default::default(), Span::at(0));
        findings.add(location, "the settings that this link leads to are not valid");
        return;
    }
    for (span, message) in problems {
        findings.add(Location::new(layout::SETTINGS, content, span), message);
    }
}

fn describe(fault: &Fault) -> String {
    match fault {
        Fault::Syntax(message) => message.clone(),
        Fault::WrongType { setting, wanted } => format!("{setting} must be {wanted}"),
        Fault::NotAChoice { setting, typed, choices } => {
            let choices = || choices.iter().map(String::as_str);
            let meant = words::nearest(typed, choices())
                .or(choices().find(|choice| typed.len() > 2 && choice.starts_with(typed)));
            format!("{setting} must be {}{}", words::list(choices(), "or"), words::did_you_mean(meant))
        }
        Fault::UnknownKey { key, known } => {
            let hint = match words::nearest(key, known.iter().map(String::as_str)) {
                None => format!("; the keys here are {}", words::list(known, "and")),
                meant => words::did_you_mean(meant),
            };
            format!("unknown setting `{}`{hint}", words::excerpt(key, 60))
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_every_mistake() {
        let fixture = "
@@ .roo/roo-ls.yaml
token_budget: 5
^^^^^^^^^^^^ unknown setting `token_budget`; did you mean `token-budget`?
lints: {secret: warn, secrets: off}
                ^^^^ `secret` must be `off`, `info`, `warning` or `error`; did you mean `warning`?
                      ^^^^^^^ there is no lint `secrets`; did you mean `secret`?
exclude: vendor
         ^^^^^^ `exclude` must be a list, such as `[a, b]`
agent: {idle-timout: 1, max-runtime: -1}
        ^^^^^^^^^^^ unknown setting `idle-timout`; did you mean `idle-timeout`?
                                     ^^ `max-runtime` must be a number of seconds, or a time such as 90s, 10m or 1h30m
";
        crate::testing::assert_lint(&super::LINT, fixture);
    }
}
