use crate::lint::prelude::*;

declare_lint! {
    /// A rules folder holds a file that is meant to stay private, such as `.env` or a private key.
    ///
    /// Roo reads every file of a rules folder, even one that is hidden or that git ignores, and sends it to the model's
    /// provider with every request. Move the file out of the folder, and revoke any key that it holds.
    LINT = {
        id: "private-file-in-rules", level: Warning, run: Once(check),
        bad: "@@ .roo/rules/.env\nDEPLOY_HOST=203.0.113.7",
        good: "@@ .env\nDEPLOY_HOST=203.0.113.7",
    }
}

const NAMES: &str = ".envrc .git-credentials .htpasswd .netrc .npmrc .pgpass .pypirc credentials credentials.json id_dsa \
                     id_ecdsa id_ed25519 id_rsa secrets.json secrets.yaml secrets.yml";
const EXTENSIONS: [&str; 8] = ["env", "jks", "key", "p12", "pem", "pfx", "ppk", "tfvars"];
/// A `.env` file with one of these extensions is written to be shared.
const PUBLIC_EXTENSIONS: [&str; 5] = ["dist", "example", "md", "sample", "template"];

fn check(workspace: &Workspace, findings: &mut Findings) {
    for file in super::sets_in_use(workspace).flat_map(|(_, set)| &set.files) {
        // A link may give a private file a harmless name.
        let is_private = [&file.found_at, &file.path].iter().any(|at| is_private(path::name(at)));
        if is_private && !crate::text::is_blank(&file.content.text) {
            let message = "this looks like a private file, and Roo sends it to the model's provider with every request; move it out of the rules folder";
            // The finding has no text, so that no output shows a line of the file.
            findings.add(
                Location { is_whole_file: true, ..Location::new(&file.found_at, &Default::default(), Span::at(0)) },
                message,
            );
        }
    }
}

fn is_private(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    NAMES.split(' ').any(|known| known == name)
        || EXTENSIONS.contains(&extension)
        || (name.starts_with(".env.") && !PUBLIC_EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    #[test]
    fn marks_private_files_that_are_sent_and_shows_nothing_of_them() {
        for (file, is_marked) in [
            (".roo/rules/.env", true),
            (".roo/rules-code/ops/.env.production", true),
            (".roo/rules/id_ed25519", true),
            (".roo/rules/server.PEM", true),
            (".roo/rules/.env.example", false),
            (".roo/rules/env.md", false),
            (".roo/rules/id_ed25519.pub", false),
            (".roo/.env", false),
        ] {
            let found = Fixture::default().write(file, "HOST=a").findings_of(&super::LINT);
            assert_eq!(found.len(), usize::from(is_marked), "{file}");
            assert!(found.iter().all(|finding| finding.location.content.text.is_empty()));
        }
    }
}
