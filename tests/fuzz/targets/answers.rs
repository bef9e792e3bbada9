#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dungeondp::unstable::documents::answers_agree(bytes));
