//! The few instructions that the portable vector types do not offer.

use fearless_simd::prelude::*;
use fearless_simd::{i16x8, i32x4, i32x8, i64x2, u16x16};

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

/// Packs the bits of `bits`, which all lie within `mask`, as if the bits outside `mask` were not
/// there.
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
                // SAFETY: the token proves AVX2, and the instruction touches only these registers.
                // The intrinsic for it compiles to five instructions when one operand is constant
                // in a loop.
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
        return mulhi(avx2, one.into(), other.into()).simd_into(one.simd);
    }
    let (first, second) = one.widening_mul(other);
    (first >> 16).narrow(second >> 16)
}

/// The high half of each 64-bit product. All lanes of `factor` must be equal.
#[inline(always)]
pub(crate) fn high_products_32<S: Simd>(values: S::u32s, factor: S::u32s) -> S::u32s {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;

        use fearless_simd::{u32x8, u32x16};
        // These multiply the even lanes only, so the odd ones take a second turn.
        fearless_simd::kernel!(
            #[inline(always)]
            fn with_avx512(avx512: Avx512, values: __m512i, factor: __m512i) -> __m512i {
                let even = _mm512_mul_epu32(values, factor);
                let odd = _mm512_mul_epu32(_mm512_shuffle_epi32::<0xf5>(values), factor);
                _mm512_mask_shuffle_epi32::<0xf5>(odd, 0x5555, even)
            }
        );
        fearless_simd::kernel!(
            #[inline(always)]
            fn with_avx2(avx2: Avx2, values: __m256i, factor: __m256i) -> __m256i {
                let even = _mm256_mul_epu32(values, factor);
                let odd = _mm256_mul_epu32(_mm256_shuffle_epi32::<0xf5>(values), factor);
                _mm256_blend_epi32::<0x55>(odd, _mm256_shuffle_epi32::<0xf5>(even))
            }
        );
        let simd = values.token();
        if let Some(avx512) = simd.level().as_avx512() {
            let register = |vector: S::u32s| u32x16::from_slice(avx512, vector.as_slice()).into();
            let high = with_avx512(avx512, register(values), register(factor));
            return S::u32s::from_slice(simd, u32x16::simd_from(avx512, high).as_slice());
        }
        if let Some(avx2) = simd.level().as_avx2() {
            let register = |vector: S::u32s| u32x8::from_slice(avx2, vector.as_slice()).into();
            let high = with_avx2(avx2, register(values), register(factor));
            return S::u32s::from_slice(simd, u32x8::simd_from(avx2, high).as_slice());
        }
    }
    let (first, second) = values.widening_mul(factor);
    (first >> 32).narrow(second >> 32)
}

/// Defines a function that interleaves items of one size within each 128-bit half of two vectors.
/// The first result comes from the low items of each half, and the second from the high ones.
macro_rules! unpack {
    ($name:ident, $half:ident, $low:ident, $high:ident) => {
        #[inline(always)]
        pub(crate) fn $name<S: Simd>(one: i32x8<S>, other: i32x8<S>) -> (i32x8<S>, i32x8<S>) {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = one.simd.level().as_avx2() {
                use std::arch::x86_64::{__m256i, $high, $low};
                fearless_simd::kernel!(
                    #[inline(always)]
                    fn unpack(avx2: Avx2, one: __m256i, other: __m256i) -> [__m256i; 2] {
                        [$low(one, other), $high(one, other)]
                    }
                );
                let [low, high] = unpack(avx2, one.into(), other.into());
                return (low.simd_into(one.simd), high.simd_into(one.simd));
            }
            let (one_first, one_second) = one.split();
            let (other_first, other_second) = other.split();
            let first = one_first
                .bitcast::<$half<S>>()
                .interleave(other_first.bitcast::<$half<S>>());
            let second = one_second
                .bitcast::<$half<S>>()
                .interleave(other_second.bitcast::<$half<S>>());
            (
                first.0.combine(second.0).bitcast(),
                first.1.combine(second.1).bitcast(),
            )
        }
    };
}
unpack!(
    unpack_16,
    i16x8,
    _mm256_unpacklo_epi16,
    _mm256_unpackhi_epi16
);
unpack!(
    unpack_32,
    i32x4,
    _mm256_unpacklo_epi32,
    _mm256_unpackhi_epi32
);
unpack!(
    unpack_64,
    i64x2,
    _mm256_unpacklo_epi64,
    _mm256_unpackhi_epi64
);
