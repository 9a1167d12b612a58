//! What this processor has. Wheels run on any of their kind, so instructions are chosen at run time.

use std::sync::LazyLock;

/// How many cores this process may use. Finding out reads files, so it is done once.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Whether it has AVX2, and the other instructions that came with it: BMI, FMA, LZCNT and POPCNT.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// Whether it has AVX-512 for bytes.
#[cfg(target_arch = "x86_64")]
pub fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl")
}

/// Whether it has that, and VNNI to multiply them.
#[cfg(target_arch = "x86_64")]
pub fn has_avx512_vnni() -> bool {
    has_avx512() && is_x86_feature_detected!("avx512vnni")
}

/// Whether NEON can multiply bytes four at a time, as on every Arm Mac.
#[cfg(target_arch = "aarch64")]
pub fn has_dotprod() -> bool {
    std::arch::is_aarch64_feature_detected!("dotprod")
}

/// Runs `work`, compiled for AVX2 too if `simd` allows and the processor has it. Only what is inlined
/// gains, so mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub fn with_best_instructions<T>(simd: bool, work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if simd && has_avx2() {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has these instructions. They make a batch about a tenth quicker.
        return unsafe { with_avx2(work) };
    }
    let _ = simd;
    work()
}

/// Starts to fetch `item` from memory, on processors that can be asked to.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    let _address = std::ptr::from_ref(item);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that the program can see, and every x86-64 has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: likewise on every 64-bit Arm. Its intrinsic is not stable yet.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
