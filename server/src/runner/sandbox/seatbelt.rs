//! Applies a policy on macOS, as a profile for `sandbox-exec`.

use std::ffi::OsString;

use super::policy::{Access, Policy};

pub const PROGRAM: &str = "/usr/bin/sandbox-exec";
pub const ADVICE: &str = "`sandbox-exec` comes with macOS, and does not start inside another sandbox";

/// macOS cannot give a command a `/tmp` of its own, so it may write to the shared one.
const START: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev") (subpath "/private/tmp"))
"#;

/// The arguments before the command. Paths are passed as parameters, so that none needs quoting.
pub fn arguments(policy: &Policy) -> Vec<OsString> {
    let mut profile = START.to_owned();
    let mut arguments = Vec::new();
    // The last rule that matches decides, and a folder comes before what is in it.
    for (number, (path, access)) in policy.rules.iter().enumerate() {
        let filter = format!(r#"(subpath (param "PATH_{number}"))"#);
        let sockets = format!("network-outbound (remote unix-socket {filter})");
        profile += &match access {
            Access::Write => format!("(allow file-read* file-write* {filter})\n(allow {sockets})\n"),
            Access::Read => format!("(allow file-read* {filter})\n(deny file-write* {filter})\n(allow {sockets})\n"),
            Access::Hidden => format!("(deny file-read* file-write* {filter})\n(deny {sockets})\n"),
        };
        let mut definition = OsString::from(format!("-DPATH_{number}="));
        definition.push(path);
        arguments.push(definition);
    }
    arguments.extend(["-p".into(), profile.into(), "--".into()]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_comes_before_what_is_in_it_and_no_path_is_in_the_profile() {
        let rules = [("/w/.roo", Access::Read), ("/w", Access::Write), ("/h/\") (allow default", Access::Hidden)];
        let policy = Policy { rules: rules.map(|(path, access)| (path.into(), access)).into() };
        let arguments: Vec<String> = arguments(&policy).into_iter().map(|word| word.into_string().unwrap()).collect();
        assert_eq!(arguments[..4], ["-DPATH_0=/h/\") (allow default", "-DPATH_1=/w", "-DPATH_2=/w/.roo", "-p"]);
        let expected = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev") (subpath "/private/tmp"))
(deny file-read* file-write* (subpath (param "PATH_0")))
(deny network-outbound (remote unix-socket (subpath (param "PATH_0"))))
(allow file-read* file-write* (subpath (param "PATH_1")))
(allow network-outbound (remote unix-socket (subpath (param "PATH_1"))))
(allow file-read* (subpath (param "PATH_2")))
(deny file-write* (subpath (param "PATH_2")))
(allow network-outbound (remote unix-socket (subpath (param "PATH_2"))))
"#;
        assert_eq!(arguments[4], expected);
    }
}
