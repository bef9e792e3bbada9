//! The few instructions that the portable vector types do not offer.

use fearless_simd::Simd;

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
