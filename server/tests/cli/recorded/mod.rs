//! The same previews and verdicts as Roo's. The expected values are what the loader of Roo Code 3.52.1 made of each
//! case on Node 20, on Linux.

use serde_json::Value;

use crate::common::Sandbox;

fn cases(lines: &str) -> impl Iterator<Item = (Value, Sandbox)> {
    lines.lines().map(|line| {
        let (case, sandbox) = (serde_json::from_str::<Value>(line).unwrap(), Sandbox::empty());
        for (key, base) in [("files", ""), ("home", "../home/")] {
            for (name, file) in case[key].as_object().into_iter().flatten() {
                let path = format!("{base}{name}");
                match (file.as_str(), file["symlink"].as_str()) {
                    (Some(text), _) => _ = sandbox.write(&path, text),
                    (_, Some(target)) => _ = sandbox.link(&path, target),
                    _ if file["dir"] == true => std::fs::create_dir_all(sandbox.path(&path)).unwrap(),
                    _ => _ = sandbox.write(&path, serde_json::from_value::<Vec<u8>>(file["bytes"].clone()).unwrap()),
                }
            }
        }
        (case, sandbox)
    })
}

#[test]
fn previews_are_roos_byte_for_byte() {
    for (case, sandbox) in cases(include_str!("preview.jsonl")) {
        let flags = case["flags"].as_array().into_iter().flatten().map(|flag| flag.as_str().unwrap());
        let arguments: Vec<&str> = ["preview", case["mode"].as_str().unwrap()].into_iter().chain(flags).collect();
        assert_eq!(sandbox.run(&arguments).exits(0).out, case["preview"].as_str().unwrap(), "{}", case["name"]);
    }
}

#[test]
fn modes_load_exactly_where_roo_loads_them() {
    for (case, sandbox) in cases(include_str!("modes.jsonl")) {
        assert_eq!(sandbox.run(&["--check"]).status, Some(i32::from(case["error"] == true)), "{}", case["name"]);
        let mut listed =
            sandbox.run(&["modes", "--format", "json"]).exits(0).json()["modes"].as_array().unwrap().clone();
        listed.retain(|mode| mode["source"] == "project");
        for mode in &mut listed {
            mode.as_object_mut()
                .unwrap()
                .retain(|key, _| !["source", "path", "line", "tokens", "listing", "synced"].contains(&&**key));
        }
        assert_eq!(Value::from(listed), case["modes"], "{}", case["name"]);
    }
}
