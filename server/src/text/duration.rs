//! Reads a length of time, as flags and settings give it.

/// What [`seconds`] accepts, for messages.
pub const FORMS: &str = "a number of seconds, or a time such as 90s, 10m or 1h30m";

/// The seconds in `typed`, rounded up, so that a short limit does not become 0 and so none.
pub fn seconds(typed: &str) -> Option<u64> {
    typed.parse().ok().or_else(|| {
        let milliseconds = typed.parse::<jiff::SignedDuration>().ok()?.as_millis();
        Some(u64::try_from(milliseconds).ok()?.div_ceil(1000))
    })
}
