#![no_main]

use dungeondp::Claim;

// No reply panics, and whatever stands inside the thinking changes nothing.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let claim = Claim::from_text(&text);
    assert_eq!(Claim::from_text(&text.to_ascii_uppercase()), claim);
    Claim::from_cut_off_text(&text);

    let after_thinking = Claim::from_text(&format!("<think>{text}</think>\\boxed{{7}}"));
    assert_eq!(after_thinking, Claim::from_number(7));
    let only_thinking = Claim::from_text(&format!("{text}</think>"));
    assert_eq!(only_thinking, Claim::from_text("</think>"));
});
