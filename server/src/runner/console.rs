//! Where the runner's words go.

/// Texts hold no keys, but may hold anything else that an agent or a file does.
pub trait Console {
    /// An agent of the job `id` starts on what `title` names.
    fn start(&mut self, id: &str, title: &str);
    /// What the job is doing now.
    fn activity(&mut self, id: &str, activity: &str);
    /// What the job has cost so far.
    fn cost(&mut self, id: &str, dollars: f64);
    /// The job has ended.
    fn stop(&mut self, id: &str);
    /// An outcome, in one or more lines.
    fn result(&mut self, text: &str);
    /// What happens next, or what to do next.
    fn note(&mut self, text: &str);
    fn warn(&mut self, text: &str);
    fn error(&mut self, text: &str);
    /// Whether a person is there to ask.
    fn is_attended(&self) -> bool;
    /// A line from that person, unless it is blank.
    fn ask(&mut self, prompt: &str) -> Option<String>;
}
