//! Vector levels, and the choice among them at run time.

pub(crate) mod arch;
pub(crate) mod gather;

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

use crate::error::{Error, excerpt};

/// The instructions that the hot loops use. Every kernel gives the same results.
///
/// A value exists only for what this processor can run. The default is the fastest.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    name: &'static str,
    level: Option<Level>,
}

impl Kernel {
    /// Plain code for any processor.
    pub const SCALAR: Self = Self {
        name: "scalar",
        level: None,
    };

    /// Every kernel that this processor can run, slowest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let levels: &[(&str, Option<Level>)] = &[
            #[cfg(target_arch = "x86_64")]
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", best.as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "x86_64")]
            ("avx512", best.as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Level::Neon)),
        ];
        let vector = levels
            .iter()
            .filter(|(_, level)| level.is_some())
            .map(|&(name, level)| Self { name, level });
        std::iter::once(Self::SCALAR).chain(vector).collect()
    }

    /// The name that `--kernel` takes.
    pub fn name(self) -> &'static str {
        self.name
    }

    #[inline(always)]
    pub(crate) fn level(self) -> Option<Level> {
        self.level
    }

    /// Like [`Self::level`], but AVX2 in place of AVX-512.
    #[inline(always)]
    pub(crate) fn narrow_level(self) -> Option<Level> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.level.and_then(Level::as_avx2) {
            return Some(Level::Avx2(avx2));
        }
        self.level
    }

    pub(crate) fn is_scalar(self) -> bool {
        self.level.is_none()
    }

    /// Runs plain loops compiled for this kernel. `work` and what it calls must be
    /// `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        dispatch!(self, _simd => work(), else work())
    }

    /// Like [`Self::vectorize`], with a copy for AVX-512 too; see [`dispatch_wide`].
    #[inline(always)]
    pub(crate) fn vectorize_wide<R>(self, work: impl FnOnce() -> R) -> R {
        dispatch_wide!(self, _simd => work(), else work())
    }
}

/// Evaluates `$vector` compiled for the kernel's level with `$simd` as its token, or `$scalar` if
/// it has none.
///
/// Unlike the macro of `fearless_simd`, it compiles only the levels that are tested. Each level is
/// one more copy of the code to compile, so the AVX-512 kernel runs the AVX2 copy here; see
/// [`dispatch_wide`].
macro_rules! dispatch {
    ($kernel:expr, $simd:ident => $vector:expr, else $scalar:expr) => {
        match $kernel.narrow_level() {
            #[cfg(target_arch = "x86_64")]
            Some(fearless_simd::Level::Avx2($simd)) => {
                $crate::sys::simd::dispatch!(@run $simd, $vector)
            }
            #[cfg(target_arch = "x86_64")]
            Some(fearless_simd::Level::Sse4_2($simd)) => {
                $crate::sys::simd::dispatch!(@run $simd, $vector)
            }
            #[cfg(target_arch = "aarch64")]
            Some(fearless_simd::Level::Neon($simd)) => {
                $crate::sys::simd::dispatch!(@run $simd, $vector)
            }
            _ => $scalar,
        }
    };
    (@run $simd:ident, $vector:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $vector)
    };
}
pub(crate) use dispatch;

/// Like [`dispatch`], with a copy for AVX-512 too. It is for loops that were measured to gain from
/// that.
macro_rules! dispatch_wide {
    ($kernel:expr, $simd:ident => $vector:expr, else $scalar:expr) => {
        match $kernel.level() {
            #[cfg(target_arch = "x86_64")]
            Some(fearless_simd::Level::Avx512($simd)) => {
                $crate::sys::simd::dispatch!(@run $simd, $vector)
            }
            _ => $crate::sys::simd::dispatch!($kernel, $simd => $vector, else $scalar),
        }
    };
}
pub(crate) use dispatch_wide;

/// `for $index in 0..8`, written out. The compiler does not unroll a long body by itself, and an
/// array that a variable indexes cannot live in registers.
macro_rules! unroll_eight {
    ($index:ident => $body:block) => {
        $crate::sys::simd::unroll_eight!(@each $index, $body, 0 1 2 3 4 5 6 7)
    };
    (@each $index:ident, $body:block, $($value:literal)*) => {{
        $({
            let $index: usize = $value;
            $body
        })*
    }};
}
pub(crate) use unroll_eight;

/// Like [`std::array::from_fn`], which the compiler may leave as a call, without the kernel's
/// instructions.
#[inline(always)]
pub(crate) fn array_of<T: Copy, const N: usize>(item: impl Fn(usize) -> T) -> [T; N] {
    let mut items = [item(0); N];
    for (index, slot) in items.iter_mut().enumerate().skip(1) {
        *slot = item(index);
    }
    items
}

impl Default for Kernel {
    fn default() -> Self {
        Self::available().pop().unwrap_or(Self::SCALAR)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Kernel {}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        if name == "auto" {
            return Ok(Self::default());
        }
        let available = Self::available();
        available
            .iter()
            .copied()
            .find(|kernel| kernel.name == name)
            .ok_or_else(|| {
                let names: Vec<_> = available.iter().map(|kernel| kernel.name).collect();
                Error::usage(format_args!(
                    "this processor has no kernel {}; it has auto, {}",
                    excerpt(name),
                    names.join(", ")
                ))
            })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use fearless_simd::prelude::*;

    use super::*;

    #[test]
    fn each_kernel_runs_its_own_level() {
        fn bits<S: Simd>(_: S) -> usize {
            8 * size_of::<S::u8s>()
        }
        for kernel in Kernel::available() {
            let expected = match kernel.name() {
                "scalar" => 0,
                "avx2" => 256,
                "avx512" => 512,
                _ => 128,
            };
            assert_eq!(dispatch_wide!(kernel, simd => bits(simd), else 0), expected);
            assert_eq!(
                dispatch!(kernel, simd => bits(simd), else 0),
                expected.min(256)
            );
        }
    }

    #[test]
    fn auto_is_avx512_where_the_processor_has_it() {
        match "avx512".parse::<Kernel>() {
            Ok(kernel) => assert_eq!(kernel, Kernel::default()),
            Err(error) => {
                assert!(error.to_string().contains("has no kernel"));
                // Unlike `eprintln!`, this is shown for a test that passes.
                let note = "note: this processor lacks AVX-512, so no test runs that kernel";
                writeln!(std::io::stderr(), "{note}").unwrap();
            }
        }
    }
}
