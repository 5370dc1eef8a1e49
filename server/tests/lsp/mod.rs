//! The language server, driven over stdio as an editor drives it.

mod actions;
mod agreement;
mod clients;
mod completion;
mod diagnostics;
mod enqueue;
mod hover;
mod masking;
mod monorepo;
mod navigation;
mod preview;
mod protocol;
mod references;
mod rename;

/// A modes file with one mode that has nothing wrong with it.
const REVIEW: &str = "
@@ .roomodes
customModes:
  - slug: review
    name: Review
    roleDefinition: You review changes.
    whenToUse: Before a merge.
    groups: [read]
";

/// An expert with one queued task, and a task that has failed.
const TEAM: &str = r#"
@@ .roomodes
customModes:
  - { slug: dev, name: Dev, roleDefinition: You code., whenToUse: To write code., groups: [read, edit] }
@@ .roo/roo-ls.yaml
experts: [dev]
@@ .rooroo/queue.jsonl
{"taskId":"ROO#A","suggested_mode":"dev","context_file_path":".rooroo/tasks/ROO#A/context.md","goal_for_expert":"Add *refunds*."}
@@ .rooroo/tasks/ROO#A/context.md
Add refunds to [pay](src/pay.py#L2-L3), which ROO#B could not.
@@ .rooroo/tasks/ROO#B/context.md
Round the total.
@@ .rooroo/logs/activity.jsonl
{"task_id":"ROO#B","event_type":"QUEUE_DISPATCH"}
{"task_id":"ROO#A","event_type":"NOTE","details":{"message":"Split off."}}
{"task_id":"ROO#B","event_type":"EXPERT_REPORT","details":{"status":"Failed","message":"No tests."}}
@@ src/pay.py
def pay(cart):
    # TODO: reject negative amounts
    return charge(cart.total)
"#;
