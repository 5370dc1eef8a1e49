#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| roo_ls::fuzz::references::check(input));
