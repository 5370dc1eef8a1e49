//! Everything in which Roo Code 3.54 and Zoo Code 3.96 differ.

/// What one program does. Code that depends on a difference reads it from here, and does not ask which program it is.
#[derive(Debug)]
pub struct Behavior {
    /// The prefix of its keys in the editor's settings, without the dot.
    pub settings_prefix: &'static str,
    /// The extension's storage folder, relative to an editor's folder.
    pub storage: &'static str,
    /// Whether a mode's `allowedMcpServers` is validated and applied.
    pub reads_allowed_servers: bool,
    /// Whether a server's `oauth` is validated and applied.
    pub reads_oauth: bool,
    /// Whether a `__` in a server's name is taken for the separator before the name of a tool.
    pub splits_server_names: bool,
    /// Whether a link in a skills folder may lead to a folder of skills.
    pub reads_skill_collections: bool,
    /// Whether a relative link is joined to the real path of its folder, and not to that folder as it is spelled.
    pub joins_links_to_real_folder: bool,
    /// Whether the system prompt states the `fileRegex` and the `description` of the `edit` group.
    pub states_edit_restriction: bool,
    pub ignore_dialect: IgnoreDialect,
}

/// How the npm package `ignore` reads a line of `.rooignore`, which depends on its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IgnoreDialect {
    /// Up to 7.0.5, classes and escapes are passed on to a regular expression.
    Regex,
    /// In 7.0.14 they mean what they do in git.
    Git,
}

pub static ROO: Behavior = Behavior {
    settings_prefix: "roo-cline",
    storage: "User/globalStorage/rooveterinaryinc.roo-cline",
    reads_allowed_servers: false,
    reads_oauth: false,
    splits_server_names: true,
    reads_skill_collections: false,
    joins_links_to_real_folder: false,
    states_edit_restriction: false,
    ignore_dialect: IgnoreDialect::Regex,
};

pub static ZOO: Behavior = Behavior {
    settings_prefix: "zoo-code",
    storage: "User/globalStorage/zoocodeorganization.zoo-code",
    reads_allowed_servers: true,
    reads_oauth: true,
    splits_server_names: false,
    reads_skill_collections: true,
    joins_links_to_real_folder: true,
    states_edit_restriction: true,
    ignore_dialect: IgnoreDialect::Git,
};
