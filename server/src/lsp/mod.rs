//! The language server.

/// Serves on stdin and stdout, and returns the exit status.
pub fn serve() -> u8 {
    1
}
