//! The modes that may be given a task.

use crate::text::words;

pub const PLANNER: &str = "rooroo-planner";

/// The expert that `mode` is probably meant to be: a near miss, or the one whose slug ends with it.
pub fn nearest_expert<'a>(experts: &'a [String], mode: &str) -> Option<&'a str> {
    let experts = || experts.iter().map(String::as_str);
    let ending = format!("-{}", mode.to_lowercase());
    experts().find(|expert| expert.ends_with(&ending)).or_else(|| words::nearest(mode, experts()))
}

/// Fails, with the way out, unless `mode` is one of the `experts`.
pub fn check_expert(experts: &[String], mode: &str) -> Result<(), String> {
    if experts.iter().any(|expert| expert == mode) {
        return Ok(());
    }
    let hint = match nearest_expert(experts, mode) {
        None if experts.is_empty() => "; add it to `experts` in .roo/roo-ls.yaml".to_owned(),
        None => format!("; use {}, or add it to `experts` in .roo/roo-ls.yaml", words::list(experts, "or")),
        meant => words::did_you_mean(meant),
    };
    Err(format!("mode `{}` is not one of the experts{hint}", words::excerpt(mode, 80)))
}
