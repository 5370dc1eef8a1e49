//! The turns, the time and the money that agents took. A turn is one process of the agent, with the verification after it.
//!
//! The last event of a turn has its `cost` and its `seconds`. `PROOF_STARTED` has them under `turn`, where they count
//! only until that last event comes. So a kill during verification loses nothing, and nothing is counted twice.

use std::ops::AddAssign;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::syntax::jsonl::Fields;
use crate::text::words;

/// A cost as roo reports it: the dollars, and counts of tokens.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Cost {
    #[serde(rename = "totalCost")]
    pub dollars: f64,
    #[serde(flatten)]
    pub tokens: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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
    /// How many turns that sum leaves out.
    #[serde(rename = "turnsWithoutCost")]
    pub turns_without_cost: usize,
}

/// Adds up the turns of one task while the log is read.
#[derive(Clone, Debug, Default)]
pub struct UsageCounter {
    earlier_runs: Usage,
    /// The last run that started the task, and the turns that have ended in it.
    pub run: String,
    last_run: Usage,
    /// The turn that has no last event yet, and the timestamp of its start.
    open: Option<Box<(Turn, String)>>,
}

impl Turn {
    /// `None` if `fields` has neither a cost nor a time.
    pub fn read(fields: &Fields) -> Option<Self> {
        let cost = fields.parsed("cost").filter(|cost: &Cost| cost.dollars >= 0.0);
        let seconds = fields.parsed("seconds").filter(|seconds| *seconds >= 0.0);
        (cost.is_some() || seconds.is_some()).then_some(Self { cost, seconds })
    }

    pub fn usage(&self) -> Usage {
        let cost = self.cost.as_ref().map(|cost| cost.dollars);
        Usage { turns: 1, seconds: self.seconds.unwrap_or_default(), cost, turns_without_cost: cost.is_none().into() }
    }
}

impl UsageCounter {
    pub fn start_turn(&mut self, run: String, timestamp: &str) {
        self.last_run = self.in_last_run();
        if self.run != run {
            self.earlier_runs += std::mem::take(&mut self.last_run);
            self.run = run;
        }
        self.update_turn(Turn::default(), timestamp);
    }

    pub fn update_turn(&mut self, so_far: Turn, timestamp: &str) {
        self.open = Some(Box::new((so_far, timestamp.to_owned())));
    }

    /// `logged` is what the turn's last event says about it.
    pub fn end_turn(&mut self, logged: Option<Turn>, timestamp: &str) {
        if self.open.is_none() && logged.is_none() {
            return;
        }
        let (so_far, started) = *self.open.take().unwrap_or_default();
        let logged = logged.unwrap_or_default();
        let between_timestamps = || {
            let (from, to) = started.parse::<Timestamp>().ok().zip(timestamp.parse::<Timestamp>().ok())?;
            Some(to.duration_since(from).as_secs_f64().max(0.0))
        };
        let seconds = logged.seconds.or(so_far.seconds).or_else(between_timestamps);
        self.last_run += Turn { cost: logged.cost.or(so_far.cost), seconds }.usage();
    }

    /// What is known of a turn that has no last event.
    pub fn open_turn(&self) -> Option<&Turn> {
        self.open.as_deref().map(|(turn, _)| turn)
    }

    pub fn in_last_run(&self) -> Usage {
        let mut usage = self.last_run;
        usage += self.open_turn().map(Turn::usage).unwrap_or_default();
        usage
    }

    pub fn total(&self) -> Usage {
        let mut total = self.earlier_runs;
        total += self.in_last_run();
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
        self.turns_without_cost += more.turns_without_cost;
    }
}

impl Usage {
    /// `$1.25`, `at least $1.25` or `cost unknown`.
    pub fn describe_cost(&self) -> String {
        match self.cost {
            None => "cost unknown".into(),
            Some(cost) if self.turns_without_cost > 0 => format!("at least {}", dollars(cost)),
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
