#![no_main]

use std::fs;
use std::path::Path;

use roo_ls::fuzz::fixes;

fn write_seeds() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/fixes");
    fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (code, example) in fixes::examples() {
        fs::write(corpus.join(code), example).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| fixes::check(input));
