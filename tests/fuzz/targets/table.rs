#![no_main]

libfuzzer_sys::fuzz_target!(
    |bytes: &[u8]| dungeondp::unstable::properties::readers_agree(bytes, "")
);
