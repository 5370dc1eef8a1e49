//! Makes task ids, and finds the one that a person means.

use jiff::Timestamp;

use super::LogSummary;
use crate::text::words;

/// What every task id starts with.
pub const PREFIX: &str = "ROO#";

/// `ROO#<kind>_<UTC time>_<random hex digits>`.
pub fn compose(kind: &str, now: Timestamp, random: u32) -> String {
    format!("{PREFIX}{kind}_{}_{random:08X}", now.strftime("%Y%m%d%H%M%S"))
}

/// A `roo-ls` command about a task, in backticks for a message.
pub fn command(name: &str, id: &str) -> String {
    format!("`{}`", command_line(name, id, ""))
}

/// `roo-ls <name> <id> <rest>`. A model wrote the id, so it is quoted for a shell whatever it holds.
pub fn command_line(name: &str, id: &str, rest: &str) -> String {
    format!("roo-ls {name} {} {rest}", crate::text::shell::quoted(id)).trim_end().to_owned()
}

/// A name for a task's folder or branch that is safe on every system. An odd id gets a checksum, to stay distinct.
pub fn plain_name(id: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let rest = id.strip_prefix(PREFIX).unwrap_or(id);
    let name: String = rest.chars().take(80).map(|c| if is_plain(c) { c } else { '_' }).collect();
    if !name.is_empty() && id.strip_prefix(PREFIX) == Some(&name) {
        return name;
    }
    format!("{name}_{:08x}", checksum(id))
}

/// FNV-1a. It ends up in the names of files, so it must stay the same from one version to the next.
pub fn checksum(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |sum, byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The one of `ids` that `typed` is, or is a part of in any letter case; `None` if there is none.
///
/// The whole id of another task in the log is never taken for a part, or removing `S1` twice would remove `S10`.
pub fn find<'a>(
    typed: &str,
    ids: impl IntoIterator<Item = &'a str>,
    log: &LogSummary,
) -> Result<Option<&'a str>, String> {
    let part = typed.trim().to_lowercase();
    let mut found: Vec<&str> =
        ids.into_iter().filter(|id| !part.is_empty() && id.to_lowercase().contains(&part)).collect();
    if found.contains(&typed) || log.history(typed).is_some() {
        found.retain(|id| *id == typed);
    }
    found.sort_unstable();
    found.dedup();
    match found[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        _ => {
            let (count, some) = (found.len(), words::list(found.iter().take(5), "and"));
            let which = if count > 5 { "among them " } else { "" };
            Err(format!("`{typed}` is part of {count} task ids, {which}{some}; type more of the one you mean"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_name_is_safe_and_tells_ids_apart() {
        assert_eq!(plain_name("ROO#TASK_1"), "TASK_1");
        assert_eq!(["ROO#../a", "ROO#./.a", "a"].map(plain_name).map(|name| name.len()), [13, 13, 10]);
        assert_ne!(plain_name("ROO#../a"), plain_name("ROO#./.a"));
    }

    #[test]
    fn any_unique_part_will_do() {
        let log = LogSummary::read(&br#"{"task_id": "ROO#S2"}"#[..]).unwrap();
        let find = |typed| find(typed, ["ROO#S1", "ROO#S10", "ROO#S20", "ROO#S20"], &log);
        assert_eq!(find("ROO#S1"), Ok(Some("ROO#S1")));
        assert_eq!(find("s20"), Ok(Some("ROO#S20")));
        assert_eq!((find(""), find("ROO#S2")), (Ok(None), Ok(None)));
        assert!(find("S1").unwrap_err().contains("`ROO#S1` and `ROO#S10`"));
    }
}
