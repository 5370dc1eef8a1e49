//! Reads what `roo --output-format stream-json` prints.

use std::io::{self, BufRead, Read};

use crate::runner::redact::Unredacted;
use crate::syntax::jsonl::Fields;
use crate::tasks::log::Cost;

/// The longest line that is read. Only the content of a file that the agent writes gets near it.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// What one line says.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// A sign of life and no more, as is any line that is not understood.
    Alive,
    Thinking,
    /// A complete tool call, and what it is about, such as `execute_command ls`.
    Tool(ToolCall, Unredacted),
    /// A complete remark of the model's.
    Said(Unredacted),
    /// A piece of a tool's output, and whether it is the last.
    Output(Unredacted, bool),
    /// The agent asks, and would wait for ever: the question, and the answers that it suggests.
    Question(Unredacted, Vec<Unredacted>),
    MistakeLimit,
    /// Fatal only if the program then ends.
    Error(Unredacted),
    /// The final answer, with the cost if the agent reports it.
    Result(Unredacted, Option<Cost>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolCall {
    Command(Unredacted),
    Mcp { server: String, tool: String },
    Other,
}

/// The next line of `reader`, or `None` at its end. A line that is too long counts as [`Message::Alive`].
pub fn next_message(reader: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut line = Vec::new();
    if reader.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
        return Ok(Some(Message::Alive));
    }
    Ok(Some(parse(String::from_utf8_lossy(&line).trim())))
}

fn parse(line: &str) -> Message {
    let event = Fields::of(line);
    let content = || Unredacted::new(event.text("content").unwrap_or_default());
    let is_done = event.raw("done") == Some("true");
    match (&*event.text("type").unwrap_or_default(), &*event.text("subtype").unwrap_or_default()) {
        ("result", _) if event.raw("success") == Some("false") => Message::Error(content()),
        ("result", _) => {
            let is_small = event.raw("cost").is_some_and(|cost| cost.len() < 1000);
            Message::Result(content(), event.parsed("cost").filter(|cost: &Cost| is_small && cost.dollars >= 0.0))
        }
        ("error", _) | ("assistant", "api_req_failed") => Message::Error(content()),
        ("assistant", "followup") if is_done => question(content().expose()),
        ("assistant", "mistake_limit_reached") => Message::MistakeLimit,
        ("assistant" | "thinking", _) if !is_done => Message::Thinking,
        ("assistant", "") => Message::Said(content()),
        ("tool_result", subtype) => {
            let output = event.object("tool_result").text("output").unwrap_or_default();
            // The result of an MCP call comes in one piece, without `done`.
            Message::Output(Unredacted::new(output), is_done || subtype == "mcp")
        }
        // The fragments before `done` could split a key in two, which would then not be recognised and hidden.
        ("tool_use", _) if is_done => tool_call(&event.object("tool_use")),
        _ => Message::Alive,
    }
}

fn tool_call(call: &Fields) -> Message {
    let name = call.text("name").unwrap_or_default();
    let input = call.object("input");
    let raw = input.text("raw").unwrap_or_default();
    let mcp = Fields::of(&raw);
    let (kind, subject) = if let Some(server) = mcp.text("serverName") {
        let tool = mcp.text("toolName");
        let arguments = mcp.first_text(&["arguments", "uri"]).unwrap_or_default();
        let subject = format!("{server}/{} {arguments}", tool.as_deref().unwrap_or("resource"));
        (tool.map_or(ToolCall::Other, |tool| ToolCall::Mcp { server: server.into(), tool: tool.into() }), subject)
    } else if let Some(command) = input.text("command").filter(|_| name == "execute_command") {
        (ToolCall::Command(Unredacted::new(&*command)), command.into())
    } else {
        (ToolCall::Other, input.first_text(&["path", "command", "mode"]).unwrap_or_default().into())
    };
    Message::Tool(kind, Unredacted::new(format!("{name} {subject}")))
}

fn question(content: &str) -> Message {
    let parsed: serde_json::Value = serde_json::from_str(content).unwrap_or_default();
    let suggestions = parsed["suggest"].as_array().into_iter().flatten().filter_map(|one| one["answer"].as_str());
    let question = parsed["question"].as_str().unwrap_or(content);
    Message::Question(Unredacted::new(question), suggestions.map(Unredacted::new).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Unredacted {
        Unredacted::new(text)
    }

    #[test]
    fn only_the_result_event_is_an_answer() {
        assert_eq!(parse(r#"{"type":"user","content":"LOOP_COMPLETE","done":true}"#), Message::Alive);
        assert_eq!(parse(r#"{"type":"assistant","content":"Soon.","done":true}"#), Message::Said(text("Soon.")));
        assert_eq!(parse(r#"{"type":"result","content":"No.","success":false}"#), Message::Error(text("No.")));
        let answer = Message::Result(text("Yes."), Some(Cost { dollars: 0.5, ..Cost::default() }));
        assert_eq!(parse(r#"{"type":"result","content":"Yes.","cost":{"totalCost":0.5}}"#), answer);
    }

    #[test]
    fn a_question_and_a_tool_call_count_once_they_are_complete() {
        let ask = r#"{"type":"assistant","subtype":"followup","content":"{\"question\":\"Q?\",\"suggest\":[{\"answer\":\"A\"}]}""#;
        assert_eq!(parse(&format!("{ask}}}")), Message::Thinking);
        assert_eq!(parse(&format!(r#"{ask},"done":true}}"#)), Message::Question(text("Q?"), vec![text("A")]));
        let call = r#"{"type":"tool_use","tool_use":{"name":"execute_command","input":{"command":"ls"}}"#;
        assert_eq!(parse(&format!("{call}}}")), Message::Alive);
        let complete = Message::Tool(ToolCall::Command(text("ls")), text("execute_command ls"));
        assert_eq!(parse(&format!(r#"{call},"done":true}}"#)), complete);
    }

    #[test]
    fn noise_and_endless_lines_are_passed_over() {
        let mut bytes = b"\xff not json\n".to_vec();
        bytes.resize(MAX_LINE_BYTES as usize + 99, b'x');
        bytes.extend(b"\n{\"type\":\"error\",\"content\":\"429\"}");
        let mut reader = &bytes[..];
        let messages: Vec<_> = std::iter::from_fn(|| next_message(&mut reader).unwrap()).collect();
        assert_eq!(messages, [Message::Alive, Message::Alive, Message::Error(text("429"))]);
    }
}
