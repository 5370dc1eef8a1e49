//! Editor features, in byte offsets.
