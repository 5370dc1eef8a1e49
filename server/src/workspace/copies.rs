//! Pending.
#[derive(Debug)]
pub struct Copies;
pub fn fingerprint(_: &str) -> Vec<u32> {
    Vec::new()
}
