//! The memory of a transposition table: a row of buckets that can grow while it is in use.
//!
//! Most systems give a page only when it is first touched, so there the whole row is mapped at
//! once. WebAssembly has no such pages, so there the row is allocated piece by piece.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(not(target_family = "wasm"))]
pub use mapped::Buckets;
#[cfg(target_family = "wasm")]
pub use pieces::Buckets;

use super::table::Bucket;

/// The size that a row starts with. Every size is a multiple of it.
const FIRST_BYTES: usize = 32 << 10;

pub const fn first_len<K>() -> usize {
    FIRST_BYTES / size_of::<K>()
}

#[cfg(not(target_family = "wasm"))]
mod mapped {
    use std::marker::PhantomData;

    use memmap2::{MmapMut, MmapRaw};

    use super::*;

    pub struct Buckets<K> {
        /// Raw, since the buckets are written while it is shared.
        memory: MmapRaw,
        /// Never more than `memory` holds.
        len: AtomicUsize,
        kind: PhantomData<K>,
    }

    impl<K: Bucket> Buckets<K> {
        /// A row that can grow to `bytes`, if the system grants them.
        pub fn new(bytes: usize) -> Option<Self> {
            assert!(bytes >= FIRST_BYTES);
            let memory = MmapRaw::from(MmapMut::map_anon(bytes).ok()?);
            // Huge pages spare most TLB misses. Small solves are better off not zeroing one.
            #[cfg(target_os = "linux")]
            {
                const HUGE_PAGE: usize = 2 << 20;
                if bytes > HUGE_PAGE {
                    let advice = memmap2::Advice::HugePage;
                    let _ = memory.advise_range(advice, HUGE_PAGE, bytes - HUGE_PAGE);
                }
            }
            Some(Self { memory, len: first_len::<K>().into(), kind: PhantomData })
        }

        #[inline(always)]
        pub fn len(&self) -> usize {
            self.len.load(Relaxed)
        }

        pub fn capacity(&self) -> usize {
            self.memory.len() / size_of::<K>()
        }

        /// The bucket at the index that `choose` gives for the present length.
        #[inline(always)]
        pub fn pick(&self, choose: impl FnOnce(usize) -> usize) -> &K {
            // SAFETY: the mapping is page-aligned, holds at least `len` buckets and is written only
            // through their atomics; zeroed memory is a valid `Bucket`. A `Vec` could neither fail
            // gracefully nor take huge pages.
            let row: &[K] =
                unsafe { std::slice::from_raw_parts(self.memory.as_mut_ptr().cast(), self.len()) };
            &row[choose(row.len())]
        }

        /// Grows from `old` to `new` buckets, unless another thread has done so first.
        pub fn grow(&self, old: usize, new: usize) -> bool {
            assert!(new <= self.capacity());
            self.len.compare_exchange(old, new, Relaxed, Relaxed).is_ok()
        }

        /// Empties the row and returns it to its first size.
        pub fn reset(&mut self) {
            let bytes = self.len() * size_of::<K>();
            // SAFETY: those bytes are in the mapping, and `&mut self` leaves no bucket borrowed.
            unsafe { self.memory.as_mut_ptr().write_bytes(0, bytes) };
            *self.len.get_mut() = first_len::<K>();
        }
    }
}

#[cfg(any(target_family = "wasm", test))]
mod pieces {
    use std::sync::OnceLock;

    use super::*;
    use crate::system::memory;

    pub struct Buckets<K> {
        /// Each has [`FIRST_BYTES`]. Those that hold the first `len` buckets are set.
        pieces: Box<[OnceLock<Box<[K]>>]>,
        len: AtomicUsize,
    }

    impl<K: Bucket> Buckets<K> {
        /// A row that can grow to `bytes`, for as long as the system grants more.
        pub fn new(bytes: usize) -> Option<Self> {
            let pieces = (0..bytes / FIRST_BYTES).map(|_| OnceLock::new()).collect();
            let row = Self { pieces, len: 0.into() };
            row.grow(0, first_len::<K>()).then_some(row)
        }

        #[inline(always)]
        pub fn len(&self) -> usize {
            self.len.load(Relaxed)
        }

        pub fn capacity(&self) -> usize {
            self.pieces.len() * first_len::<K>()
        }

        /// The bucket at the index that `choose` gives for the present length.
        #[inline(always)]
        pub fn pick(&self, choose: impl FnOnce(usize) -> usize) -> &K {
            let index = choose(self.len());
            let piece = self.pieces[index / first_len::<K>()].get().expect("it is in use");
            &piece[index % first_len::<K>()]
        }

        /// Grows from `old` to `new` buckets, if there is the memory.
        pub fn grow(&self, old: usize, new: usize) -> bool {
            if memory::claim((new - old) * size_of::<K>()).is_err() {
                return false;
            }
            for piece in &self.pieces[old / first_len::<K>()..new / first_len::<K>()] {
                piece.get_or_init(Self::empty_piece);
            }
            self.len.compare_exchange(old, new, Relaxed, Relaxed).is_ok()
        }

        /// Empties the row, returns it to its first size, and frees the rest.
        pub fn reset(&mut self) {
            let used = self.len() / first_len::<K>();
            self.pieces[..used].fill_with(OnceLock::new);
            self.pieces[0] = Self::empty_piece().into();
            *self.len.get_mut() = first_len::<K>();
        }

        fn empty_piece() -> Box<[K]> {
            (0..first_len::<K>()).map(|_| K::default()).collect()
        }
    }

    #[test]
    fn a_row_keeps_its_entries_as_it_grows_and_frees_them_on_reset() {
        use crate::experts::drop::table::{Entry, Packed};

        let allocated = |row: &Buckets<Packed>| row.pieces.iter().flat_map(OnceLock::get).count();
        let entry = Entry::new(3, 1, 100);
        let mut row = Buckets::<Packed>::new(64 << 20).unwrap();
        let first = row.len();
        row.pick(|len| len - 1).put(7, entry);
        assert_eq!((allocated(&row), row.capacity()), (1, 4 << 20));

        assert!(row.grow(first, 4 * first) && !row.grow(first, 4 * first));
        assert_eq!(allocated(&row), 4);
        assert_eq!(row.pick(|_| first - 1).get(7), Some(entry));
        assert_eq!(row.pick(|len| len - 1).get(7), None);

        row.reset();
        assert_eq!((allocated(&row), row.pick(|len| len - 1).get(7)), (1, None));
    }
}
