//! Has solution.rs as a module, and answers one dungeon after another.

use std::io::{self, Read};

// The solution's own prints go nowhere, but their arguments are still worked out.
macro_rules! print {
    ($($argument:tt)*) => {{ let _ = format_args!($($argument)*); }};
}
macro_rules! println {
    () => {{}};
    ($($argument:tt)*) => { print!($($argument)*) };
}

/// What the solution may use without defining or importing it.
mod given {
    pub use std::cmp::{self, max, min, Ordering, Reverse};
    pub use std::collections::*;

    pub struct Solution;
}

mod solution;

fn next(dungeons: &mut impl Read) -> i64 {
    let mut bytes = [0; 8];
    if dungeons.read_exact(&mut bytes).is_err() {
        std::process::exit(0);
    }
    i64::from_le_bytes(bytes)
}

fn main() {
    let mut dungeons = io::BufReader::new(io::stdin());
    std::println!("\n@dungeondp ready");
    loop {
        let rows = next(&mut dungeons);
        let cols = next(&mut dungeons);
        let mut row = |_| (0..cols).map(|_| next(&mut dungeons) as i32).collect();
        let dungeon = (0..rows).map(&mut row).collect();
        std::println!("\n@dungeondp {}", solution::harness_call(dungeon));
    }
}
