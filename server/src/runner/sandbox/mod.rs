//! Confines the agent, `setup`, `verify` and git's hooks with the operating system's own sandbox.

mod bubblewrap;
mod policy;
mod seatbelt;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use policy::Host;
pub use policy::{Access, Layout, Policy};

use super::process::{self, Waited, Watchdog};
use crate::io::scratch::{self, PrivateDir};
use crate::io::{Error, Result, Root, find_program};
use crate::model::settings::Agent;
use crate::text::words;

/// Where package managers keep downloads: the program that uses the place, the variable that moves it, its default in
/// the home folder, and the parts of it that hold neither programs on `PATH` nor settings. A part that ends in `/` is
/// a folder.
const CACHES: [(&str, &str, &str, &[&str]); 15] = [
    ("sh", "XDG_CACHE_HOME", ".cache", &["/"]),
    ("sw_vers", "", "Library/Caches", &["/"]),
    ("cargo", "CARGO_HOME", ".cargo", &["registry/", "git/", ".package-cache", ".package-cache-mutate"]),
    ("cargo", "CARGO_TARGET_DIR", "", &["/"]),
    ("npm", "npm_config_cache", ".npm", &["/"]),
    ("pnpm", "PNPM_HOME", if cfg!(target_os = "macos") { "Library/pnpm" } else { ".local/share/pnpm" }, &["store/"]),
    ("yarn", "", ".yarn", &["berry/"]),
    ("bun", "BUN_INSTALL", ".bun", &["install/cache/"]),
    ("sh", "PIP_CACHE_DIR", "", &["/"]),
    ("uv", "UV_CACHE_DIR", "", &["/"]),
    ("go", "GOPATH", "go", &["pkg/"]),
    ("mvn", "", ".m2", &["repository/", "wrapper/"]),
    (
        "gradle",
        "GRADLE_USER_HOME",
        ".gradle",
        &["caches/", "wrapper/", "daemon/", "native/", ".tmp/", "notifications/"],
    ),
    ("dotnet", "NUGET_PACKAGES", ".nuget/packages", &["/"]),
    ("bundle", "", ".bundle", &["cache/"]),
];

/// Credentials in the home folder.
const CREDENTIALS: [&str; 17] = [
    ".ssh",
    ".aws",
    ".gnupg",
    ".netrc",
    ".git-credentials",
    ".config/git/credentials",
    ".config/gh",
    ".config/gcloud",
    ".azure",
    ".docker/config.json",
    ".docker/run",
    ".kube",
    ".pypirc",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".cache/git/credential",
    ".vscode-mock/global-storage/secrets.json",
];
/// Sockets in `XDG_RUNTIME_DIR` that hand out credentials, or run a command outside the sandbox.
const SOCKETS: [&str; 8] = ["gnupg", "keyring", "gcr", "ssh-agent.socket", "bus", "systemd", "docker.sock", "podman"];
/// Variables that name such a path.
const CREDENTIAL_VARIABLES: [&str; 5] =
    ["SSH_AUTH_SOCK", "GNUPGHOME", "GH_CONFIG_DIR", "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE"];

pub struct Sandbox {
    pub is_on: bool,
    /// The paths that the user has opened for writing. They also count while the sandbox is off.
    pub allow_write: Vec<PathBuf>,
    allow_read: Vec<PathBuf>,
    /// Each with whether it is a folder.
    caches: Vec<(PathBuf, bool)>,
    credentials: Vec<PathBuf>,
}

impl Sandbox {
    /// `allow_write` and `allow_read` add to the lists in `settings`, whose relative paths start at the workspace.
    pub fn new(is_on: bool, root: &Root, settings: &Agent, allow_write: &[PathBuf], allow_read: &[PathBuf]) -> Self {
        let home = env::home_dir().unwrap_or_default();
        let resolve = |path: &Path| {
            let path = path.strip_prefix("~").map_or_else(|_| root.path().join(path), |rest| home.join(rest));
            root.join(&root.real(&root.key(&path)))
        };
        let allowed = |set: &[String], given: &[PathBuf]| {
            let paths = set.iter().filter(|path| !path.trim().is_empty()).map(Path::new);
            paths.chain(given.iter().map(PathBuf::as_path)).map(resolve).collect()
        };
        let variable = |name: &str| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let in_home = |path: &str| (home.is_absolute() && !path.is_empty()).then(|| home.join(path));

        let mut caches = Vec::new();
        let mut credentials = Vec::new();
        if is_on {
            for (program, name, default, parts) in CACHES {
                let Some(base) = variable(name).or_else(|| in_home(default)) else { continue };
                if base.exists() || find_program(program).is_some() {
                    caches.extend(
                        parts.iter().map(|part| (resolve(&base.join(part.trim_matches('/'))), part.ends_with('/'))),
                    );
                }
            }
            let sockets = SOCKETS.iter().filter_map(|name| Some(variable("XDG_RUNTIME_DIR")?.join(name)));
            let named =
                CREDENTIAL_VARIABLES.into_iter().filter_map(variable).chain([PathBuf::from("/var/run/docker.sock")]);
            let all = CREDENTIALS.into_iter().filter_map(in_home).chain(sockets).chain(named);
            credentials.extend(all.filter_map(|path| dunce::canonicalize(path).ok()));
        }
        let allow_write = allowed(&settings.allow_write, allow_write);
        Self { is_on, allow_write, allow_read: allowed(&settings.allow_read, allow_read), caches, credentials }
    }

    /// `None` while the sandbox is off. `opened` are those of [`Self::allow_write`] that apply to this command.
    pub fn policy(&self, layout: &Layout, opened: Vec<PathBuf>) -> Option<Policy> {
        let host = Host {
            caches: self.caches.iter().map(|(path, _)| path.clone()).collect(),
            credentials: self.credentials.clone(),
            allow_write: opened,
            allow_read: self.allow_read.clone(),
        };
        self.is_on.then(|| Policy::new(&host, layout))
    }

    /// Fails unless the sandbox starts, lets a command write where it may, and refuses it everything else.
    pub fn check(&self, root: &Root, purpose: &str) -> Result<()> {
        if !self.is_on {
            return Ok(());
        }
        // Only a path that exists can be opened for writing. One in the workspace may be a file that is still to be made.
        let allowed = self.allow_write.iter().filter(|path| !path.starts_with(root.path())).map(|path| (path, true));
        for (path, is_folder) in self.caches.iter().map(|(path, is_folder)| (path, *is_folder)).chain(allowed) {
            let _ = scratch::ensure_exists(path, is_folder);
        }
        self.self_test(&PrivateDir::new(root, purpose)?).map_err(|problem| {
            let advice = if cfg!(target_os = "macos") { seatbelt::ADVICE } else { bubblewrap::ADVICE };
            let advice = if cfg!(windows) { "Run roo-ls in WSL" } else { advice };
            Error::Refused(format!(
                "the sandbox does not work: {problem}\n{advice}. Or pass --no-sandbox (ROO_LS_SANDBOX=off), which lets \
                 agents and their commands use all of your rights."
            ))
        })
    }

    fn self_test(&self, folder: &PrivateDir) -> std::result::Result<(), String> {
        let [writable, protected, hidden] =
            ["writable", "writable/protected", "hidden"].map(|name| folder.path().join(name));
        scratch::ensure_exists(&protected, true).map_err(|error| error.to_string())?;
        folder.write("hidden", b"secret").map_err(|error| error.to_string())?;
        let layout = Layout {
            writable: vec![writable.clone()],
            checkout: vec![folder.path().into()],
            protected: vec![protected.clone()],
        };
        let mut policy = self.policy(&layout, Vec::new()).unwrap_or_default();
        policy.rules.insert(hidden, Access::Hidden);
        let script = "(: >protected/file); (: >../file); read -r word <../hidden; echo \"read:$word\" >file";
        let command = confine(&process::shell(script, &writable), &policy).map_err(|error| error.to_string())?;
        let ran = process::run(command, &Watchdog::new(None), Some(Duration::from_secs(60)), || None::<()>);
        let (waited, output) = ran.map_err(|error| error.to_string())?;
        let written = std::fs::read_to_string(writable.join("file")).unwrap_or_default();
        if !matches!(waited, Waited::Exited(status) if status.success()) || written.is_empty() {
            Err(format!("it did not run a test command: {}", words::excerpt(output.expose(), 300)))
        } else if protected.join("file").exists() || folder.path().join("file").exists() || written.contains("secret") {
            Err("it let a test command write or read what it should not".into())
        } else {
            Ok(())
        }
    }
}

/// `command`, with its folder and its environment, as a command that runs it under `policy`.
pub fn confine(command: &Command, policy: &Policy) -> Result<Command> {
    let (name, arguments) = match env::consts::OS {
        "linux" => (bubblewrap::PROGRAM, bubblewrap::arguments(policy, command.get_program().as_ref())),
        "macos" => (seatbelt::PROGRAM, seatbelt::arguments(policy)),
        _ => return Err(Error::Refused("roo-ls has none for this system".into())),
    };
    let mut confined = Command::new(find_program(name).ok_or_else(|| format!("`{name}` is not on PATH"))?);
    confined.args(arguments).arg(command.get_program()).args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        confined.current_dir(folder);
    }
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => confined.env(name, value),
            None => confined.env_remove(name),
        };
    }
    Ok(confined)
}

/// Whether a command's output suggests that the sandbox refused it a write.
pub fn has_refused_write(output: &str) -> bool {
    let output = output.to_lowercase();
    let on_macos =
        cfg!(target_os = "macos") && ["operation not permitted", "eperm"].iter().any(|sign| output.contains(sign));
    on_macos
        || ["read-only file", "erofs", "os error 30", "errno 30", "resource busy"]
            .iter()
            .any(|sign| output.contains(sign))
}
