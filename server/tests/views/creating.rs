use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::Sandbox;
use crate::{REVIEW, column};

/// The text that a proposal's last change inserts.
fn inserted(proposal: &Value) -> &str {
    proposal["edit"]["documentChanges"].as_array().unwrap().last().unwrap()["edits"][0]["newText"].as_str().unwrap()
}

#[test]
fn a_first_mode_makes_a_clean_file_and_writes_nothing_itself() {
    let sandbox = Sandbox::empty();
    let before = sandbox.contents();
    let wanted = json!({ "name": " 🔒 Security Review", "roleDefinition": "You: audit # all", "whenToUse": "Always." });
    let proposal = Client::start(&sandbox).ask("newMode", wanted);
    assert_eq!(sandbox.contents(), before);
    assert_eq!(proposal["edit"]["documentChanges"][0]["kind"], "create");

    sandbox.write(".roomodes", inserted(&proposal));
    sandbox.assert_clean();
    sandbox.run(&["modes", "--format=json"]).says("\"security-review\"").says("\"You: audit # all\"");
}

#[test]
fn a_new_mode_fits_the_unsaved_text() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roomodes", "customModes: []\n");
    let mut client = Client::start(&sandbox);
    client.open(".roomodes", &REVIEW.replace('\n', "\r\n"));
    let proposal = client.ask("newMode", json!({ "name": "Docs" }));
    assert!(inserted(&proposal).starts_with("\r\n  - slug: docs\r\n"));
    assert_eq!(proposal["location"]["range"]["start"], json!({ "line": 7, "character": 14 }));

    client.is_refused("newMode", json!({ "name": "review" }), "`review` already");
    client.is_refused("newMode", json!({ "name": "Code" }), "`code` already");
    client.is_refused("newMode", json!({ "name": "?!" }), "needs a Latin letter");
    client.is_refused("newMode", json!({ "name": "A", "groups": ["write"] }), "no group `write`");
    client.is_refused("newMode", json!({ "name": "A", "groups": ["read", "read"] }), "`read` is listed twice");
    client.open(".roomodes", "customModes: [");
    client.is_refused("newMode", json!({ "name": "Docs" }), "mend its errors first");
}

#[test]
fn a_new_rule_loads_last_and_stays_in_its_folder() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roo/rules/07-style.md", "Be brief.\n");
    let mut client = Client::start(&sandbox);
    let proposal = client.ask("newRule", json!({ "title": "../Größe &\nmehr" }));
    assert_eq!(proposal["path"], ".roo/rules/08-größe-mehr.md");
    assert_eq!(inserted(&proposal), "# ../Größe & mehr\n\n");
    assert_eq!(
        client.ask("newRule", json!({ "title": "Tests", "mode": "code" }))["path"],
        ".roo/rules-code/01-tests.md"
    );
    client.is_refused("newRule", json!({ "title": "..." }), "needs a letter");
    client.is_refused("newRule", json!({ "title": "A", "mode": "../x" }), "there is no mode");
}

#[test]
fn a_new_rule_never_switches_a_single_file_off() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roorules-code", "Be brief.\n");
    let mut client = Client::start(&sandbox);
    client.is_refused("newRule", json!({ "title": "Tests", "mode": "code" }), "would switch .roorules-code off");
    assert_eq!(client.ask("newRule", json!({ "title": "Tests" }))["path"], ".roo/rules/01-tests.md");
}

#[test]
fn init_shows_in_the_next_answer() {
    let sandbox = Sandbox::empty();
    let mut client = Client::start(&sandbox);
    let state =
        |client: &mut Client| ["isConfigured", "hasTeam"].map(|key| column(&client.ask("folders", json!({})), key));
    assert_eq!(state(&mut client), [json!([false]), json!([false])]);
    assert_eq!(client.ask("init", json!({}))["open"], client.uri(".roo/rules/01-project.md"));
    assert_eq!(state(&mut client), [json!([true]), json!([false])]);
    assert_eq!(client.ask("init", json!({ "team": true }))["open"], client.uri(".roomodes"));
    assert_eq!(state(&mut client), [json!([true]), json!([true])]);
    assert_eq!(client.ask("init", json!({ "team": true }))["written"], json!([]));
    sandbox.assert_clean();
}

#[test]
fn init_does_not_write_under_unsaved_text() {
    let sandbox = Sandbox::empty();
    sandbox.write(".roomodes", REVIEW);
    let (before, mut client) = (sandbox.contents(), Client::start(&sandbox));
    client.open(".roomodes", &REVIEW.replace("kind", "fair"));
    client.is_refused("init", json!({ "team": true }), ".roomodes has unsaved changes");
    assert_eq!(sandbox.contents(), before);
}
