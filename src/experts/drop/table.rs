//! Transposition tables that hold whole keys, so no collision can give a wrong value.
//!
//! A table starts small and grows as it fills. A small solve so stays in the cache and takes little
//! memory, however much is allowed.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::time::Duration;

use super::buckets::{Buckets, first_len};
use crate::error::{Error, Result};
use crate::search::Budget;

/// What a search proved about a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// A bound on the value.
    pub value: i32,
    /// Whether the true value is at least `value`; otherwise it is at most that.
    pub lower: bool,
    /// The logarithm of the nodes that the proof took.
    pub work: u32,
}

impl Entry {
    /// What a search of `nodes` nodes proved when it was asked for `beta` and found `value`.
    #[inline(always)]
    pub fn new(value: i32, beta: i32, nodes: u64) -> Self {
        Self { value, lower: value >= beta, work: (nodes + 1).ilog2() }
    }
}

/// The slots that keys with the same hash compete for. The cheapest proof gives way.
///
/// # Safety
/// The type must consist of atomic integers only, so that zeroed pages are valid empty buckets.
pub unsafe trait Bucket: Default + Send + Sync {
    /// How many entries fit.
    const SLOTS: usize;

    /// Which of `len` buckets `key` belongs in. With more buckets it is never an earlier one.
    #[inline(always)]
    fn index(key: u128, len: usize) -> usize {
        scale(hash(key), len)
    }
    /// The entry for `key`, if it is here.
    fn get(&self, key: u128) -> Option<Entry>;
    /// Stores an entry.
    fn put(&self, key: u128, entry: Entry);
    /// Empties the bucket, which is at `index`, handing each key and entry to `each`.
    fn drain(&self, index: usize, each: impl FnMut(u128, Entry));
}

/// Two entries with keys of up to 64 bits, each one word: key (53 bits), value (6), kind (1) and
/// work (4). A word is read and written whole, so threads need no lock.
///
/// The key's other 11 bits are told by the low 11 bits of the bucket's index. Those do not depend on
/// the size of the table, so even an entry that growth left behind stands for one key only.
#[derive(Default)]
#[repr(align(16))]
pub struct Packed([AtomicU64; 2]);

impl Packed {
    const KEY_BITS: u32 = 53;
    const KEY: u64 = (1 << Self::KEY_BITS) - 1;
    const INDEX_BITS: u32 = u64::BITS - Self::KEY_BITS;

    /// An empty slot reads as a value of at least -32, which settles nothing.
    #[inline(always)]
    fn unpack(word: u64) -> Entry {
        Entry {
            value: (word >> Self::KEY_BITS & 63) as i32 - 32,
            lower: word >> 59 & 1 == 0,
            work: (word >> 60) as u32,
        }
    }
}

const _: () = assert!(first_len::<Packed>().is_multiple_of(1 << Packed::INDEX_BITS));

// SAFETY: an array of atomic integers.
unsafe impl Bucket for Packed {
    const SLOTS: usize = 2;

    #[inline(always)]
    fn index(key: u128, len: usize) -> usize {
        let hash = hash(key & u128::from(Self::KEY));
        let high_bits = scale(hash << Self::INDEX_BITS, len >> Self::INDEX_BITS);
        high_bits << Self::INDEX_BITS | ((hash ^ key as u64) >> Self::KEY_BITS) as usize
    }

    #[inline(always)]
    fn get(&self, key: u128) -> Option<Entry> {
        let key = key as u64 & Self::KEY;
        let (first, second) = (self.0[0].load(Relaxed), self.0[1].load(Relaxed));
        let word = std::hint::select_unpredictable(first & Self::KEY == key, first, second);
        (word & Self::KEY == key).then(|| Self::unpack(word))
    }

    #[inline(always)]
    fn put(&self, key: u128, entry: Entry) {
        let key = key as u64 & Self::KEY;
        let (first, second) = (self.0[0].load(Relaxed), self.0[1].load(Relaxed));
        // Work is in the top bits, so the lesser word is the cheaper proof.
        let slot = (first & Self::KEY != key) & ((second & Self::KEY == key) | (second < first));
        let word = key
            | ((entry.value + 32) as u64) << Self::KEY_BITS
            | u64::from(!entry.lower) << 59
            | u64::from(entry.work.min(15)) << 60;
        self.0[usize::from(slot)].store(word, Relaxed);
    }

    fn drain(&self, index: usize, mut each: impl FnMut(u128, Entry)) {
        let words = [self.0[0].load(Relaxed), self.0[1].load(Relaxed)];
        self.0.iter().for_each(|slot| slot.store(0, Relaxed));
        for word in words.into_iter().filter(|&word| word != 0) {
            let low_bits = word & Self::KEY;
            let high_bits = ((index as u64) << Self::KEY_BITS ^ hash(low_bits.into())) & !Self::KEY;
            each((high_bits | low_bits).into(), Self::unpack(word));
        }
    }
}

/// Three entries with keys of up to 128 bits, in one cache line.
///
/// An entry spans several words, so a lock keeps threads from seeing half of one. Nobody waits for
/// it: a table may miss or forget anything.
#[derive(Default)]
#[repr(align(64))]
pub struct Locked {
    keys: [[AtomicU64; 2]; 3],
    /// Value (16 bits), kind (8) and work (8).
    entries: [AtomicU32; 3],
    lock: AtomicU32,
}

impl Locked {
    #[inline(always)]
    fn if_free<T>(&self, action: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.lock.swap(1, Acquire) == 1 {
            return None;
        }
        let result = action();
        self.lock.store(0, Release);
        result
    }

    #[inline(always)]
    fn key(&self, slot: usize) -> u128 {
        let [low, high] = &self.keys[slot];
        u128::from(high.load(Relaxed)) << 64 | u128::from(low.load(Relaxed))
    }

    #[inline(always)]
    fn entry(&self, slot: usize) -> Entry {
        let word = self.entries[slot].load(Relaxed);
        Entry { value: (word as i16).into(), lower: word >> 16 & 1 == 1, work: word >> 24 }
    }

    #[inline(always)]
    fn write(&self, slot: usize, key: u128, entry: u32) {
        self.keys[slot][0].store(key as u64, Relaxed);
        self.keys[slot][1].store((key >> 64) as u64, Relaxed);
        self.entries[slot].store(entry, Relaxed);
    }
}

// SAFETY: every field is an atomic integer or an array of them.
unsafe impl Bucket for Locked {
    const SLOTS: usize = 3;

    #[inline(always)]
    fn get(&self, key: u128) -> Option<Entry> {
        self.if_free(|| (0..3).find(|&slot| self.key(slot) == key).map(|slot| self.entry(slot)))
    }

    #[inline(always)]
    fn put(&self, key: u128, entry: Entry) {
        let word = u32::from(entry.value as u16) | u32::from(entry.lower) << 16 | entry.work << 24;
        self.if_free(|| {
            let slot = (0..3)
                .min_by_key(|&slot| (self.key(slot) != key, self.entries[slot].load(Relaxed)))?;
            self.write(slot, key, word);
            Some(())
        });
    }

    fn drain(&self, _: usize, mut each: impl FnMut(u128, Entry)) {
        let taken = self.if_free(|| {
            let taken = [0, 1, 2].map(|slot| (self.key(slot), self.entry(slot)));
            (0..3).for_each(|slot| self.write(slot, 0, 0));
            Some(taken)
        });
        for (key, entry) in taken.into_iter().flatten().filter(|&(key, _)| key != 0) {
            each(key, entry);
        }
    }
}

/// Spreads a key over 64 bits, best at the top.
#[inline(always)]
pub fn hash(key: u128) -> u64 {
    let folded = key as u64 ^ ((key >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
    folded.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Scales a hash to a number below `len`.
#[inline(always)]
fn scale(hash: u64, len: usize) -> usize {
    let len = len as u64;
    if usize::BITS == 32 {
        // The same number, where a product of 128 bits would be a slow call.
        return (((hash >> 32) * len + (((hash & 0xffff_ffff) * len) >> 32)) >> 32) as usize;
    }
    ((u128::from(hash) * u128::from(len)) >> 64) as usize
}

/// A table that threads share.
pub struct Table<K> {
    buckets: Buckets<K>,
    /// Roughly how many entries were stored since the table was empty.
    stored: AtomicUsize,
}

impl<K: Bucket> Table<K> {
    const GROWTH: usize = 4;

    /// A table that can grow to `bytes`, a multiple of 32 KB.
    pub fn new(bytes: usize) -> Result<Self> {
        let buckets = Buckets::new(bytes).ok_or(Error::NoTable(bytes >> 20))?;
        Ok(Self { buckets, stored: AtomicUsize::new(0) })
    }

    /// The bucket where `key` belongs.
    #[inline(always)]
    pub fn bucket(&self, key: u128) -> &K {
        self.buckets.pick(|len| K::index(key, len))
    }

    /// A stored bound that tells which side of `beta` the value of `key` is on.
    #[inline(always)]
    pub fn bound(&self, key: u128, beta: i32) -> Option<i32> {
        let entry = self.bucket(key).get(key)?;
        (entry.lower == (entry.value >= beta)).then_some(entry.value)
    }

    /// Starts to fetch the bucket of `key` from memory.
    #[inline(always)]
    pub fn prefetch(&self, key: u128) {
        crate::system::processor::prefetch(self.bucket(key));
    }

    /// Notes that `entries` more were stored, and grows if the table is getting crowded.
    ///
    /// Other threads may go on meanwhile: an entry in the wrong bucket is merely never found.
    pub fn note_stored(&self, entries: usize, budget: &mut Budget) {
        let (old, capacity) = (self.buckets.len(), self.buckets.capacity());
        if old == capacity || self.stored.fetch_add(entries, Relaxed) < old * K::SLOTS / 2 {
            return;
        }
        let grown = capacity.min(old * Self::GROWTH);
        // New pages cost up to a few nanoseconds a byte, which a search in a hurry cannot spare.
        let cost = Duration::from_nanos(4 * (grown * size_of::<K>()) as u64);
        if budget.remaining().is_some_and(|remaining| remaining < cost)
            || !self.buckets.grow(old, grown)
        {
            return;
        }
        // Entries only move up, so from the top down none is moved twice.
        for moved in 0..old {
            if moved.is_multiple_of(1024) && budget.check().is_err() {
                return;
            }
            let index = old - 1 - moved;
            self.buckets
                .pick(|_| index)
                .drain(index, |key, entry| self.bucket(key).put(key, entry));
        }
    }

    /// Forgets everything, in time proportional to what was in use.
    pub fn clear(&mut self) {
        self.buckets.reset();
        *self.stored.get_mut() = 0;
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::games::Rng;

    /// Keys that differ only in the bits that a packed entry leaves out, each with a value of its own.
    fn lookalikes() -> Vec<(u128, i32)> {
        let rng = &mut Rng::seed_from_u64(1);
        let stored_bits = [0, rng.random::<u64>() & Packed::KEY, Packed::KEY];
        let keys = (1..2048).flat_map(|high| stored_bits.map(|low| high << Packed::KEY_BITS | low));
        keys.map(|key| (key.into(), rng.random_range(-30..=30))).collect()
    }

    fn filled_with(entries: &[(u128, i32)]) -> Table<Packed> {
        let table = Table::<Packed>::new(3 << 20).unwrap();
        for &(key, value) in entries {
            table.bucket(key).put(key, Entry::new(value, value, 1));
        }
        table
    }

    /// How many of the entries are in the table. None may have another value, or be an upper bound.
    fn count_found(table: &Table<Packed>, entries: &[(u128, i32)]) -> usize {
        let is_found = |&&(key, value): &&(u128, i32)| {
            assert_eq!(table.bound(key, 31), None);
            table.bound(key, -31).inspect(|&found| assert_eq!(found, value)).is_some()
        };
        entries.iter().filter(is_found).count()
    }

    #[test]
    fn packed_keys_of_64_bits_stay_apart_as_the_table_grows() {
        let entries = lookalikes();
        assert_eq!(count_found(&filled_with(&[]), &entries), 0);
        let table = filled_with(&entries);
        assert_eq!(count_found(&table, &entries), 4096);
        while table.buckets.len() < table.buckets.capacity() {
            table.note_stored(1 << 20, &mut Budget::new(None));
            assert_eq!(count_found(&table, &entries), 4096);
        }
    }

    #[test]
    fn entries_that_growth_left_behind_answer_for_no_other_key() {
        let entries = lookalikes();
        let table = filled_with(&entries);
        let found = [3, 32].map(|factor| {
            assert!(table.buckets.grow(table.buckets.len(), factor * table.buckets.len()));
            count_found(&table, &entries)
        });
        assert!(found[1] < 4096, "{found:?}");
    }
}
