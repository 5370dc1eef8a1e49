//! Reads what `roo --output-format stream-json` prints.

use std::io::{self, BufRead, Read};

use crate::syntax::jsonl::Fields;
use crate::tasks::log::Cost;

/// The longest line that is read. Only the content of a file that the agent writes gets near it.
const LONGEST_LINE: u64 = 16 << 20;

/// What one line says.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// A sign of life and no more, as is any line that is not understood.
    Alive,
    Thinking,
    /// A tool call that is complete: its name, and the path or command that it is about.
    Tool(String, String),
    /// A remark of the model's that is complete.
    Said(String),
    /// A piece of a command's output, and whether it is the last.
    Output(String, bool),
    /// The agent asks, and would wait for ever: the question, and the answers that it suggests.
    Question(String, Vec<String>),
    MistakeLimit,
    /// Fatal only if the program then ends.
    Error(String),
    Result(Answer),
}

/// The agent's final answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub text: String,
    /// The cost as the agent reports it, if it does.
    pub cost: Option<Cost>,
}

/// The next line of `reader`, or `None` at its end. A line that is too long counts as [`Message::Alive`].
pub fn next_message(reader: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut line = Vec::new();
    if reader.take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
        return Ok(Some(Message::Alive));
    }
    Ok(Some(parse(String::from_utf8_lossy(&line).trim())))
}

fn parse(line: &str) -> Message {
    let event = Fields::of(line);
    let content = || event.text("content").unwrap_or_default().into_owned();
    let is_done = event.raw("done") == Some("true");
    match (&*event.text("type").unwrap_or_default(), &*event.text("subtype").unwrap_or_default()) {
        ("result", _) if event.raw("success") == Some("false") => Message::Error(content()),
        ("result", _) => {
            let is_small = event.raw("cost").is_some_and(|cost| cost.len() < 1000);
            let cost = event.parsed("cost").filter(|cost: &Cost| is_small && cost.dollars >= 0.0);
            Message::Result(Answer { text: content(), cost })
        }
        ("error", _) | ("assistant", "api_req_failed") => Message::Error(content()),
        ("assistant", "followup") if is_done => question(&content()),
        ("assistant", "mistake_limit_reached") => Message::MistakeLimit,
        ("assistant" | "thinking", _) if !is_done => Message::Thinking,
        ("assistant", "") => Message::Said(content()),
        ("tool_result", _) => {
            Message::Output(event.object("tool_result").text("output").unwrap_or_default().into(), is_done)
        }
        // The fragments before `done` could split a key in two, which would then not be recognized and hidden.
        ("tool_use", _) if is_done => {
            let call = event.object("tool_use");
            let subject = call.object("input").first_text(&["path", "command", "mode"]);
            Message::Tool(call.text("name").unwrap_or_default().into(), subject.unwrap_or_default().into())
        }
        _ => Message::Alive,
    }
}

fn question(content: &str) -> Message {
    let parsed: serde_json::Value = serde_json::from_str(content).unwrap_or_default();
    let suggestions = parsed["suggest"].as_array().into_iter().flatten().filter_map(|one| one["answer"].as_str());
    Message::Question(parsed["question"].as_str().unwrap_or(content).into(), suggestions.map(Into::into).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_result_event_is_an_answer() {
        assert_eq!(parse(r#"{"type":"user","content":"LOOP_COMPLETE","done":true}"#), Message::Alive);
        assert_eq!(parse(r#"{"type":"assistant","content":"Soon.","done":true}"#), Message::Said("Soon.".into()));
        assert_eq!(parse(r#"{"type":"result","content":"No.","success":false}"#), Message::Error("No.".into()));
        let answer = Answer { text: "Yes.".into(), cost: Some(Cost { dollars: 0.5, ..Cost::default() }) };
        assert_eq!(parse(r#"{"type":"result","content":"Yes.","cost":{"totalCost":0.5}}"#), Message::Result(answer));
    }

    #[test]
    fn a_question_and_a_tool_call_count_once_they_are_complete() {
        let ask = r#"{"type":"assistant","subtype":"followup","content":"{\"question\":\"Q?\",\"suggest\":[{\"answer\":\"A\"}]}""#;
        assert_eq!(parse(&format!("{ask}}}")), Message::Thinking);
        assert_eq!(parse(&format!(r#"{ask},"done":true}}"#)), Message::Question("Q?".into(), vec!["A".into()]));
        let call = r#"{"type":"tool_use","tool_use":{"name":"execute_command","input":{"command":"ls"}}"#;
        assert_eq!(parse(&format!("{call}}}")), Message::Alive);
        assert_eq!(parse(&format!(r#"{call},"done":true}}"#)), Message::Tool("execute_command".into(), "ls".into()));
    }

    #[test]
    fn noise_and_endless_lines_are_passed_over() {
        let mut bytes = b"\xff not json\n".to_vec();
        bytes.resize(LONGEST_LINE as usize + 99, b'x');
        bytes.extend(b"\n{\"type\":\"error\",\"content\":\"429\"}");
        let mut reader = &bytes[..];
        let messages: Vec<_> = std::iter::from_fn(|| next_message(&mut reader).unwrap()).collect();
        assert_eq!(messages, [Message::Alive, Message::Alive, Message::Error("429".into())]);
    }
}
