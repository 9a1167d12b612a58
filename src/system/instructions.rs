//! Which vector instructions the networks run on.
//!
//! The fastest family that the processor has is used. To measure another, name it in the environment
//! variable `LINKSTONE_INSTRUCTIONS`. A family that the processor lacks is ignored.
//!
//! | Processor | Families, from the slowest |
//! | --- | --- |
//! | x86-64 | `plain`, `sse2`, `avx2`, `avx512`, `vnni` (AVX-512 with VNNI) |
//! | Arm | `plain`, `neon`, `dotprod` |
//! | WebAssembly | `plain`, `simd128` |

use std::sync::LazyLock;

/// A family of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Whatever the compiler makes of plain Rust.
    Plain,
    /// SSE2, which every 64-bit x86 has.
    #[cfg(target_arch = "x86_64")]
    Sse2,
    /// AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// AVX-512 with its sums of products of bytes.
    #[cfg(target_arch = "x86_64")]
    Vnni,
    /// NEON as every 64-bit Arm has it.
    #[cfg(target_arch = "aarch64")]
    Neon,
    /// NEON with its products of bytes.
    #[cfg(target_arch = "aarch64")]
    Dotprod,
    /// WebAssembly's vectors.
    #[cfg(target_feature = "simd128")]
    Simd128,
}

/// A family that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Family);

impl Instructions {
    /// All that this processor has, from the plainest to the fastest.
    pub fn available() -> Vec<Self> {
        let families = [
            (Family::Plain, true),
            #[cfg(target_arch = "x86_64")]
            (Family::Sse2, true),
            #[cfg(target_arch = "x86_64")]
            (Family::Avx2, super::processor::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Family::Avx512, super::processor::has_avx512()),
            #[cfg(target_arch = "x86_64")]
            (Family::Vnni, super::processor::has_avx512_vnni()),
            #[cfg(target_arch = "aarch64")]
            (Family::Neon, true),
            #[cfg(target_arch = "aarch64")]
            (Family::Dotprod, super::processor::has_dotprod()),
            #[cfg(target_feature = "simd128")]
            (Family::Simd128, true),
        ];
        families.into_iter().filter(|&(_, has)| has).map(|(family, _)| Self(family)).collect()
    }

    /// The fastest, unless a benchmark names another in `LINKSTONE_INSTRUCTIONS`.
    pub fn best() -> Self {
        static BEST: LazyLock<Instructions> = LazyLock::new(|| {
            let wanted = std::env::var("LINKSTONE_INSTRUCTIONS").unwrap_or_default();
            let is_wanted = |family: Family| format!("{family:?}").eq_ignore_ascii_case(&wanted);
            let available = Instructions::available().into_iter();
            available.max_by_key(|each| is_wanted(each.0)).unwrap_or(Instructions(Family::Plain))
        });
        *BEST
    }

    /// Which they are.
    pub fn family(self) -> Family {
        self.0
    }

    /// Runs `work`, compiled for these instructions. Only what is inlined gains, so mark the closure
    /// and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        macro_rules! compiled_for {
            ($features:literal) => {{
                #[target_feature(enable = $features)]
                fn run<T>(work: impl FnOnce() -> T) -> T {
                    work()
                }
                // SAFETY: `available` has found that the processor has these instructions.
                unsafe { run(work) }
            }};
        }
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Family::Avx2 => compiled_for!("avx2"),
            #[cfg(target_arch = "x86_64")]
            Family::Avx512 | Family::Vnni => compiled_for!("avx512f,avx512bw,avx512vl"),
            _ => work(),
        }
    }
}
