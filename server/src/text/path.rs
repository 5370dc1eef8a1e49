//! Paths as strings: relative to the workspace root, with `/` on every platform. The root is the empty path, and a path
//! outside it starts with `../`. On Windows, a path on another drive or share is absolute.

pub const GIT: &str = ".git";

/// The last component.
pub fn name(path: &str) -> &str {
    last_slash(path).map_or(path, |at| &path[at + 1..])
}

/// The first component.
pub fn top(path: &str) -> &str {
    path.split_once('/').map_or(path, |(top, _)| top)
}

/// All but the last component.
pub fn parent(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

fn last_slash(path: &str) -> Option<usize> {
    memchr::memrchr(b'/', path.as_bytes())
}

/// Splits a file name into its stem and its extension, without the dot. A leading dot is part of the stem.
pub fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

/// Whether unrelated projects tend to have a file or folder of this name, whatever its extension.
pub fn is_common_name(name: &str) -> bool {
    const COMMON: &str = "__init__ __main__ .bin .venv app bin build cli context dist index lib main mod node_modules \
                          python python3 readme scripts server site-packages src venv";
    COMMON.split(' ').any(|common| split_extension(name).0.eq_ignore_ascii_case(common))
}

/// Whether two paths that both end in `ending` are likely to mean the same file. A name alone is not enough for that,
/// and neither is a path such as `dist/index.js`.
pub fn is_distinctive(ending: &str) -> bool {
    ending.contains('/') && !ending.split('/').all(is_common_name)
}

/// The number that a name starts with, and how many digits it has.
pub fn number_prefix(name: &str) -> Option<(u64, usize)> {
    let digits = name.bytes().take_while(u8::is_ascii_digit).count();
    Some((name[..digits].parse().ok()?, digits))
}

pub fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() { rest.to_owned() } else { format!("{folder}/{rest}") }
}

/// `path` relative to `folder`, if it is inside that folder.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Whether `path` is `folder` or is inside it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path == folder || below(path, folder).is_some()
}

/// The ancestor folders of `path`, outermost first.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// [`folders`], and then `path` itself.
pub fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    folders(path).chain([path])
}

/// Resolves `.` and `..`, and removes repeated, leading and trailing slashes, without looking at the disk.
pub fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Whether `path` is outside the workspace or inside `.git`, which can hold credentials.
pub fn is_outside_or_git(path: &str) -> bool {
    leaves_root(path) || top(path).eq_ignore_ascii_case(GIT)
}

/// Whether `path`, taken as relative to the root, points outside the workspace.
pub fn leaves_root(path: &str) -> bool {
    let step = |depth: usize, part: &str| match part {
        "" | "." => Some(depth),
        ".." => depth.checked_sub(1),
        _ => Some(depth + 1),
    };
    path.starts_with(['/', '\\']) || has_drive(path) || path.split(['/', '\\']).try_fold(0, step).is_none()
}

/// Whether `path` starts like `C:\` or `C:/`.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// The drive or share at the start of an absolute Windows path, such as `C:` or `//server/share`.
fn volume(path: &str) -> Option<&str> {
    if has_drive(path) {
        return Some(&path[..2]);
    }
    let is_share = cfg!(windows) && path.starts_with("//");
    is_share.then(|| path.match_indices('/').nth(3).map_or(path, |(end, _)| &path[..end]))
}

/// Makes the absolute `path` relative to the absolute `folder`. It stays absolute if it is on another drive or share.
pub fn from_folder(path: &str, folder: &str) -> String {
    let (own, other) = (volume(path).unwrap_or_default(), volume(folder).unwrap_or_default());
    let rest = normalize(&path[own.len()..]);
    if own.is_empty() || own.eq_ignore_ascii_case(other) {
        relative(&rest, &normalize(&folder[other.len()..]))
    } else {
        format!("{own}/{rest}")
    }
}

/// `path` relative to `folder`. Both must be normalized and relative to the same base.
pub fn relative(path: &str, folder: &str) -> String {
    let parts = |path| str::split(path, '/').filter(|part| !part.is_empty());
    let shared = parts(path).zip(parts(folder)).take_while(|(a, b)| a == b).count();
    let up = parts(folder).skip(shared).map(|_| "..");
    up.chain(parts(path).skip(shared)).collect::<Vec<_>>().join("/")
}

/// Makes `path` absolute. `folder` is the absolute path that it is relative to.
pub fn absolute(path: &str, folder: &str) -> String {
    if volume(path).is_some() {
        return path.to_owned();
    }
    let slashes = &folder[..folder.len() - folder.trim_start_matches('/').len()];
    format!("{slashes}{}", normalize(&join(folder, path)).trim_start_matches('/'))
}

/// `path` with the platform's separators, which is how Roo writes paths in a prompt.
pub fn native(path: &str) -> String {
    path.replace('/', std::path::MAIN_SEPARATOR_STR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_as_text() {
        assert_eq!(normalize("./a//b/../c/"), "a/c");
        assert_eq!(normalize("a/../../../b"), "../../b");
    }

    #[test]
    fn knows_what_leaves_the_root() {
        for path in ["..", "a/../../b", "/etc", r"..\a", r"C:\a"] {
            assert!(leaves_root(path), "{path}");
        }
        assert!(!leaves_root("..a/b/.."));
    }

    #[test]
    fn a_path_on_another_drive_stays_absolute() {
        assert_eq!(from_folder("c:/a/b", "C:/a/c"), "../b");
        assert_eq!(from_folder("D:/a/./b", "C:/a"), "D:/a/b");
        assert_eq!(absolute("D:/a", "C:/b"), "D:/a");
        if cfg!(windows) {
            assert_eq!(from_folder("//Host/share/a/b", "//host/share/a"), "b");
            assert_eq!(from_folder("//host/other/a", "//host/share/a"), "//host/other/a");
            assert_eq!(from_folder("C:/a", "//host/share"), "C:/a");
        }
    }

    #[test]
    fn makes_paths_relative() {
        assert_eq!(relative("src/a.py", ".rooroo/tasks/T"), "../../../src/a.py");
        assert_eq!(relative("a/b/c", "a"), "b/c");
    }
}
