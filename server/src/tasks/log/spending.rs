//! The turns, the time and the money that agents took. A turn is one process of the agent, with the proof after it.
//!
//! The last event of a turn has its `cost` and its `seconds`. `PROOF_STARTED` has them under `turn`, where they count
//! only until that last event comes: a kill during the proof then loses nothing, and nothing is counted twice.

use std::ops::AddAssign;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Event, kind};
use crate::syntax::jsonl::Fields;
use crate::text::words;

/// As roo gives it: the dollars, and counts of tokens.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Cost {
    #[serde(rename = "totalCost")]
    pub dollars: f64,
    #[serde(flatten)]
    pub tokens: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Turn {
    pub cost: Option<Cost>,
    pub seconds: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Usage {
    pub turns: usize,
    pub seconds: f64,
    /// The sum of the costs that are known; `None` if none is.
    pub cost: Option<f64>,
    /// How many turns that leaves out.
    #[serde(rename = "turnsWithoutCost")]
    pub uncosted: usize,
}

/// Adds up one task's events.
#[derive(Clone, Debug, Default)]
pub struct Spending {
    ended: Usage,
    /// The turn that has no last event yet, and when it began.
    open: Option<Box<(Turn, String)>>,
}

impl Turn {
    fn of(fields: &Fields) -> Self {
        let cost = fields.parsed("cost").filter(|cost: &Cost| cost.dollars >= 0.0);
        Self { cost, seconds: fields.parsed("seconds").filter(|seconds| *seconds >= 0.0) }
    }

    fn is_told(&self) -> bool {
        self.cost.is_some() || self.seconds.is_some()
    }

    pub fn spent(&self) -> Usage {
        let cost = self.cost.as_ref().map(|cost| cost.dollars);
        Usage { turns: 1, seconds: self.seconds.unwrap_or_default(), cost, uncosted: cost.is_none().into() }
    }
}

impl Spending {
    pub(super) fn record(&mut self, event: &Event, event_kind: &str, timestamp: &str) {
        let begun = |turn| Some(Box::new((turn, timestamp.to_owned())));
        match event_kind {
            kind::DISPATCH | kind::DEQUEUED | kind::PLAN_REQUEST | kind::LOOP_STARTED => {
                (self.ended, self.open) = (self.total(), begun(Turn::default()));
            }
            kind::PROOF_STARTED => {
                let turn = Turn::of(&event.details.object("turn"));
                self.open = if turn.is_told() { begun(turn) } else { self.open.take() };
            }
            kind::REPORT | kind::REPORT_RECEIVED | kind::QUESTION | kind::NEEDS_CLARIFICATION => {
                self.close(event, timestamp)
            }
            kind::AGENT_ERROR | kind::PROOF_FAILED | kind::LOOP_ROUND => self.close(event, timestamp),
            kind::AGENT_RETRY => {
                self.close(event, timestamp);
                // Without `seconds`, the event is of a version whose later events would not tell of the next turn.
                self.open = event.details.raw("seconds").map_or_else(|| begun(Turn::default()), |_| None);
            }
            _ => {}
        }
    }

    fn close(&mut self, event: &Event, timestamp: &str) {
        let (told, open) = (Turn::of(&event.details), self.open.take());
        let Some((known, began)) = open.map(|open| *open).or_else(|| told.is_told().then(Default::default)) else {
            return;
        };
        let between = || {
            let (from, to) = began.parse::<Timestamp>().ok().zip(timestamp.parse::<Timestamp>().ok())?;
            Some(to.duration_since(from).as_secs_f64().max(0.0))
        };
        let seconds = told.seconds.or(known.seconds).or_else(between);
        self.ended += Turn { cost: told.cost.or(known.cost), seconds }.spent();
    }

    /// What is known of a turn that has no last event.
    pub fn open_turn(&self) -> Option<&Turn> {
        self.open.as_deref().map(|(turn, _)| turn)
    }

    pub fn total(&self) -> Usage {
        let mut total = self.ended;
        total += self.open_turn().map(Turn::spent).unwrap_or_default();
        total
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        // Rounding keeps a sum of cents from ending in `0000004`.
        let sum = |a: f64, b: f64| ((a + b) * 1e9).round() / 1e9;
        self.turns += more.turns;
        self.seconds = sum(self.seconds, more.seconds);
        self.cost = self.cost.into_iter().chain(more.cost).reduce(sum);
        self.uncosted += more.uncosted;
    }
}

impl Usage {
    /// `$1.25`, `at least $1.25` or `cost unknown`.
    pub fn describe_cost(&self) -> String {
        match self.cost {
            None => "cost unknown".into(),
            Some(cost) if self.uncosted > 0 => format!("at least {}", dollars(cost)),
            Some(cost) => dollars(cost),
        }
    }

    /// `2 turns, 3 min 5 s, $1.25`.
    pub fn describe(&self) -> String {
        format!("{}, {}, {}", words::count(self.turns, "turn"), duration(self.seconds), self.describe_cost())
    }
}

pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.01 { format!("${amount:.4}") } else { format!("${amount:.2}") }
}

pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each event comes a minute after the one before.
    fn total(events: &[(&str, &str)]) -> String {
        let mut spending = Spending::default();
        for (minute, (kind, details)) in events.iter().enumerate() {
            let line = format!(r#"{{"details": {{{details}}}}}"#);
            spending.record(&Event::parse(&line), kind, &format!("2026-01-05T09:{minute:02}:00Z"));
        }
        spending.total().describe()
    }

    #[test]
    fn a_turn_counts_once_wherever_the_log_ends() {
        let events = [
            (kind::DISPATCH, ""),
            (kind::PROOF_STARTED, r#""turn": {"cost": {"totalCost": 0.1}, "seconds": 5}"#),
            (kind::PROOF_FAILED, r#""cost": {"totalCost": 0.1}, "seconds": 7"#),
            (kind::PROOF_STARTED, r#""turn": {"cost": {"totalCost": 0.2}, "seconds": 1}"#),
            (kind::AGENT_ERROR, ""),
            (kind::PROOF_STARTED, ""),
            (kind::REPORT, ""),
        ];
        let totals: Vec<String> = (1..=events.len()).map(|length| total(&events[..length])).collect();
        assert_eq!(totals[..3], ["1 turn, 0 s, cost unknown", "1 turn, 5 s, $0.10", "1 turn, 7 s, $0.10"]);
        assert_eq!(totals[3..], ["2 turns, 8 s, $0.30"; 4]);
    }

    #[test]
    fn a_log_without_seconds_is_timed_by_its_timestamps() {
        let events = [(kind::DISPATCH, ""), (kind::AGENT_RETRY, ""), (kind::REPORT, r#""cost": {"totalCost": 2}"#)];
        assert_eq!(total(&events), "2 turns, 2 min 0 s, at least $2.00");
    }
}
