//! The few instructions that the portable vector types do not offer.

use fearless_simd::prelude::*;
use fearless_simd::u16x16;

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    let _ = address;
}

/// Packs the bits of `bits`, which all lie within `mask`, as if the bits outside `mask` were not there.
#[inline(always)]
pub(crate) fn extract_bits<S: Simd>(simd: S, mut bits: u64, mask: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn pext(avx2: Avx2, bits: u64, mask: u64) -> u64 {
                std::arch::x86_64::_pext_u64(bits, mask)
            }
        );
        return pext(avx2, bits, mask);
    }
    let _ = simd;
    let mut packed = 0;
    while bits != 0 {
        packed |= 1 << (mask & (bits - 1) & !bits).count_ones();
        bits &= bits - 1;
    }
    packed
}

/// The high half of each 32-bit product.
#[inline(always)]
pub(crate) fn high_products<S: Simd>(one: u16x16<S>, other: u16x16<S>) -> u16x16<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = one.simd.level().as_avx2() {
        use std::arch::x86_64::__m256i;
        fearless_simd::kernel!(
            #[inline(always)]
            fn mulhi(avx2: Avx2, one: __m256i, other: __m256i) -> __m256i {
                let high;
                // SAFETY: the token proves AVX2, and the instruction touches only these registers. The intrinsic
                // for it compiles to five instructions when one operand is constant in a loop.
                unsafe {
                    std::arch::asm!(
                        "vpmulhuw {}, {}, {}",
                        lateout(ymm_reg) high, in(ymm_reg) one, in(ymm_reg) other,
                        options(pure, nomem, nostack, preserves_flags)
                    );
                }
                high
            }
        );
        let [first, second] = [one, other].map(|lanes| bytemuck::cast(lanes.to_array()));
        return u16x16::load_array(one.simd, bytemuck::cast(mulhi(avx2, first, second)));
    }
    let (one, other) = (one.widen(), other.widen());
    ((one.0 * other.0) >> 16).narrow((one.1 * other.1) >> 16)
}
