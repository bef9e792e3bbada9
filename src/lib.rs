#![allow(dead_code, unused_imports)]
mod cells; mod engine; mod error; mod grid; mod monitor; mod pipeline; mod route; mod simd; mod solve; mod source; mod units;
mod lines; mod number; mod record; mod disk; mod format; mod output; mod batch; mod tasks; mod analysis;
#[cfg(test)] mod testing;
