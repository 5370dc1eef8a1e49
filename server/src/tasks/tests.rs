//! Random operations on messy queues, against a plain list of tasks.

use fastrand::Rng;

use super::{LogSummary, QueueFile, State, Task, TaskBoard, Transition, WAITING};
use crate::snapshot::Content;

fn file(text: &str) -> QueueFile {
    QueueFile::new(Content::new(text))
}

const BROKEN: [&str; 5] = [
    r#"{"taskId": "ROO#cut off"#,
    r#"{"taskId": "ROO#no value", "suggested_mode":"#,
    "```jsonl",
    "{\n  \"after\": [\n    {\"taskId\": \"ROO#inner\"}\n  ],\n}",
    "[1, 2]",
];

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    id: String,
    mode: String,
}

struct Trial {
    random: Rng,
    text: String,
    log: String,
    queued: Vec<Entry>,
    removed: Vec<Entry>,
    /// The unreadable texts that the queue should still hold, in order.
    broken: Vec<&'static str>,
    made: usize,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (text, log, queued, removed, broken) = Default::default();
        let mut trial = Self { random: Rng::with_seed(seed), text, log, queued, removed, broken, made: 0 };
        trial.text = trial.pick(&["", "", "\u{feff}", "[]\n", "\r\n"]).into();
        for _ in 0..trial.random.usize(..7) {
            if trial.random.u8(..4) == 0 {
                let broken = trial.pick(&BROKEN);
                trial.text += &format!("\n{broken}\n");
                trial.broken.push(broken);
            }
            let (entry, object) = trial.new_task();
            let layout = trial.pick(&[" ", " ", "\n  ", "\r\n\t"]);
            trial.text += &object.replace(' ', layout);
            let separator = trial.pick(&["\n", "\n", "\r\n", "\n\n", "", " ", "\\n", "\\n\n", ",\n"]);
            trial.text += separator;
            trial.queued.push(entry);
        }
        trial
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn new_task(&mut self) -> (Entry, String) {
        self.made += 1;
        let (id, key) = (format!("ROO#T{}", self.made), self.pick(&["suggested_mode", "suggestedMode"]));
        let object = format!(r#"{{ "taskId":"{id}", "{key}":"first", "goal_for_expert":"}}{{\\n\"é", "cost":1.10 }}"#);
        (Entry { id, mode: "first".into() }, object)
    }

    fn apply(&mut self, transition: impl FnOnce(&QueueFile, &LogSummary) -> Result<Transition, String>) -> Transition {
        let current = file(&self.text);
        let change = transition(&current, &LogSummary::read(self.log.as_bytes()).unwrap()).unwrap();
        self.log.extend(
            change.records.iter().map(|record| record.to_line(jiff::Timestamp::UNIX_EPOCH, &str::to_owned) + "\n"),
        );
        self.text = current.after(&change).unwrap().content.text.clone();
        change
    }

    fn step(&mut self) {
        let count = self.queued.len();
        let (from, to) = (self.random.usize(..count.max(1)), self.random.usize(..count.max(1)));
        let id = self.queued.get(from).map(|entry| entry.id.clone());
        match (self.random.u8(..15), id) {
            (0..3, Some(id)) => {
                self.apply(|current, log| current.remove(&id, log));
                self.removed.push(self.queued.remove(from));
            }
            (3..6, Some(id)) => {
                self.apply(|current, log| current.move_to(&id, to + 1, log));
                let entry = self.queued.remove(from);
                self.queued.insert(to, entry);
            }
            (6 | 7, Some(id)) => {
                let mode = self.pick(&["second", "th\"ird"]);
                self.apply(|current, log| current.assign(&id, mode, log));
                self.queued[from].mode = mode.into();
            }
            (8, Some(id)) => {
                self.apply(|current, _| Ok(current.put_first(&id, WAITING)));
                self.queued[..=from].rotate_right(1);
                assert!(file(&self.text).queue.tasks[0].is_waiting());
            }
            (9 | 10, _) if !self.removed.is_empty() => {
                let entry = self.removed.swap_remove(self.random.usize(..self.removed.len()));
                self.apply(|current, log| current.retry(&entry.id, log));
                self.queued.push(entry);
            }
            (11, _) => {
                let broken: String = self.broken.drain(..).flat_map(|text| [text, "\n"]).collect();
                assert_eq!(self.apply(|current, _| current.repair()).rejected, broken.as_bytes());
                assert_eq!(file(&self.text).queue.flawed, []);
            }
            _ => {
                let ((entry, object), front) = (self.new_task(), self.random.bool());
                self.apply(|current, _| current.add(&[object], front));
                self.queued.insert(if front { 0 } else { count }, entry);
            }
        }
    }

    fn check(&self, before: &str) {
        let current = file(&self.text);
        let context = format!("from {before:?} to {:?}", self.text);
        let entry = |task: &Task| {
            assert!(current.source(task).contains("\"cost\":1.10") && task.goal() == Some("}{\\n\"é"), "{context}");
            Entry { id: task.id().unwrap().into(), mode: task.mode().unwrap().into() }
        };
        assert_eq!(current.queue.tasks.iter().map(entry).collect::<Vec<_>>(), self.queued, "{context}");
        let unreadable = current.queue.flawed.iter().filter_map(|row| row.unreadable.as_ref());
        assert_eq!(unreadable.map(|rest| rest.span.text(&self.text)).collect::<Vec<_>>(), self.broken, "{context}");

        let log = LogSummary::read(self.log.as_bytes()).unwrap();
        assert!(
            log.faults.is_empty() && TaskBoard { queue: &current.queue, log: &log }.lost().is_empty(),
            "{}",
            self.log
        );
        assert!(self.removed.iter().all(|entry| log.history(&entry.id).unwrap().state == State::Removed));
    }
}

#[test]
fn the_queue_behaves_like_a_list_whatever_its_layout() {
    for seed in 0..250 {
        let mut trial = Trial::new(seed);
        for _ in 0..12 {
            let before = trial.text.clone();
            trial.step();
            trial.check(&before);
        }
    }
}

#[test]
fn refuses_a_change_after_which_broken_lines_would_swallow_a_task() {
    let current = file("{\"a\":\n{\"taskId\": \"A\"}\n{\"taskId\": \"B\"}\n}\n");
    let change = current.remove("A", &LogSummary::default()).unwrap();
    assert!(current.after(&change).is_err_and(|refusal| refusal.contains("queue repair")));
}

#[test]
fn bytes_that_are_not_utf8_stay_as_they_are_wherever_their_task_goes() {
    let (a, b) =
        (&b"{\"taskId\":\"A\",\"g\":\"\xe9\xf4\x8f\xbc\x81\"}\n"[..], &b"{\"taskId\":\"B\",\"g\":\"\xc4\xe0\"}\n"[..]);
    let current = QueueFile::new(Content::from_bytes([a, b"\xff?\n", b].concat()));
    let moved = current.after(&current.move_to("B", 1, &LogSummary::default()).unwrap()).unwrap();
    assert_eq!(moved.content.bytes(), [b, a, b"\xff?\n"].concat());
    assert_eq!(moved.repair().unwrap().rejected, b"\xff?\n");
    assert_eq!(moved.after(&moved.repair().unwrap()).unwrap().content.bytes(), [b, a].concat());
}
