use serde_json::{Value, json};

use crate::common::{Editor, Sandbox};

fn with_options(settings: &str, preview: Value) -> Editor {
    let sandbox = Sandbox::empty();
    sandbox.write(".roo/roo-ls.yaml", settings);
    Editor::start(sandbox, |params, _| params["initializationOptions"] = json!({ "preview": preview }))
}

#[test]
fn what_is_installed_counts_only_where_no_target_is_named() {
    let target = |settings, preview| with_options(settings, preview).view("inspect", json!({ "mode": "code" }));
    let zoo = json!([{ "target": "zoo" }]);
    assert_eq!(target("", json!({ "installed": zoo }))["target"], "zoo");
    assert_eq!(target("target: roo\n", json!({ "installed": zoo }))["target"], "roo");
    assert_eq!(target("target: zoo\n", json!({ "installed": zoo, "target": "roo" }))["target"], "roo");
}

#[test]
fn the_editors_language_counts_if_roo_speaks_it_and_no_other_is_set() {
    let cases = [("zh-cn", "", "(zh-CN)"), ("cs", "", "(en)"), ("fr", "de", "(de)")];
    for (of_editor, language, expected) in cases {
        let mut editor = with_options("", json!({ "editorLanguage": of_editor, "language": language }));
        let preview = editor.execute("roo-ls.preview", json!({ "mode": "code" })).unwrap();
        assert!(preview["text"].as_str().unwrap().contains(expected), "{preview}");
    }
}
