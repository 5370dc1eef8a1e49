//! Entry points for the fuzz targets. They exist only in a build made by `cargo fuzz`.
