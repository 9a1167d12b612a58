//! The solver's memory of positions.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::lemmas::Lemmas;
use crate::experts::hex::board::{Cells, HexPosition};
use crate::system::memory;

/// How many of a position's moves are remembered in order; the rest follow by cell number.
pub const RANKED: usize = 24;

/// What is known of a filled position.
#[derive(Clone, Copy)]
pub struct ProofEntry<B> {
    /// The least effort that could show the mover to win.
    pub proof_number: f32,
    /// The least that could show the mover to lose.
    pub disproof_number: f32,
    /// The moves not yet refuted. Once won, the winning move, or none if any move wins.
    pub moves: B,
    /// Once solved, the proof; until then, the part of it that refutes the other moves.
    pub proof: B,
    /// The positions analysed below this one.
    pub work: u32,
    /// How many threads are below this position now.
    pub visitors: u16,
    /// By side: how many lemmas it had when they were last tried here.
    pub lemmas_met: [u32; 2],
    /// What the network expects for the mover, from −1 to 1.
    pub value: f32,
    pub ranked_count: u8,
    pub ranked: [u16; RANKED],
    /// For each of `ranked`: the logarithm of how much less likely it is to win than the first.
    pub logit_gaps: [u8; RANKED],
}

impl<B: Cells> ProofEntry<B> {
    pub const UNSEEN: Self = Self {
        proof_number: 1.0,
        disproof_number: 1.0,
        moves: B::EMPTY,
        proof: B::EMPTY,
        work: 0,
        visitors: 0,
        lemmas_met: [0; 2],
        value: 0.0,
        ranked_count: 0,
        ranked: [0; RANKED],
        logit_gaps: [0; RANKED],
    };

    pub fn won(self, moves: B, proof: B) -> Self {
        Self { proof_number: 0.0, disproof_number: f32::INFINITY, moves, proof, ..self }
    }

    pub fn lost(self, proof: B) -> Self {
        Self { proof_number: f32::INFINITY, disproof_number: 0.0, moves: B::EMPTY, proof, ..self }
    }

    pub fn is_solved(&self) -> bool {
        self.proof_number == 0.0 || self.disproof_number == 0.0
    }

    /// The moves not yet refuted, best first, each with its gap in logits.
    pub fn ranked_moves(&self) -> impl Iterator<Item = (usize, u8)> {
        let ranked = &self.ranked[..self.ranked_count.into()];
        let rest = self.moves.ones().filter(|&cell| !ranked.contains(&(cell as u16)));
        let listed = ranked.iter().map(|&cell| cell.into()).zip(self.logit_gaps);
        listed
            .filter(|&(cell, _)| self.moves.holds(cell))
            .chain(rest.map(|cell| (cell, self.logit_gaps[RANKED - 1])))
    }
}

/// Only one shard of the table grows or is thinned at a time, which needs little spare memory and no
/// long pause.
const MOST_SHARDS: usize = 64;

type Shard<B> = HashMap<HexPosition<B>, ProofEntry<B>>;

/// Entries by whole position, so that no collision can spoil a proof. It grows on demand.
pub struct ProofTable<B> {
    shards: Vec<Shard<B>>,
    /// The most entries of one shard.
    capacity: usize,
    pub lemmas: Lemmas<B>,
}

impl<B: Cells> ProofTable<B> {
    const SLOT_BYTES: usize = size_of::<(HexPosition<B>, ProofEntry<B>)>() + 1;

    pub fn new(bytes: usize) -> Self {
        let slots = (bytes / Self::SLOT_BYTES).max(1024);
        // A map has a power of two of slots, and fills 7/8 of them.
        let shard_slots = (slots / MOST_SHARDS).max(256).next_power_of_two();
        Self {
            // One shard's worth is spare.
            shards: vec![Shard::new(); slots / shard_slots - 1],
            capacity: shard_slots / 8 * 7,
            lemmas: Lemmas::new(),
        }
    }

    pub fn get(&self, position: &HexPosition<B>) -> Option<&ProofEntry<B>> {
        self.shards[self.shard_of(position)].get(position)
    }

    /// Stores `entry` unless the position is solved already, and adds to its count of visitors.
    pub fn put(&mut self, position: HexPosition<B>, entry: ProofEntry<B>, arrivals: i16) {
        let index = self.shard_of(&position);
        let shard = &mut self.shards[index];
        if !shard.is_empty() && shard.len() == shard.capacity() {
            let doubled = shard.len() / 7 * 16 * Self::SLOT_BYTES;
            if shard.len() >= self.capacity || memory::claim(doubled).is_err() {
                forget_the_cheapest(shard);
            }
        }
        let known = shard.entry(position).or_insert(ProofEntry::UNSEEN);
        if !known.is_solved() {
            *known =
                ProofEntry { visitors: known.visitors.saturating_add_signed(arrivals), ..entry };
        }
    }

    /// The same in every run, so that a search repeats exactly.
    fn shard_of(&self, position: &HexPosition<B>) -> usize {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(position) as usize % self.shards.len()
    }
}

/// Drops at least the half of the entries that took least work.
fn forget_the_cheapest<B: Cells>(shard: &mut Shard<B>) {
    let mut works: Vec<u32> = shard.values().map(|entry| entry.work).collect();
    let median = *works.select_nth_unstable(shard.len() / 2).1;
    // `retain` would leave marks in the freed slots, and those make a map grow.
    let kept: Vec<_> = shard.drain().filter(|(_, entry)| entry.work > median).collect();
    shard.extend(kept);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flooded_table_uses_most_of_its_memory_and_keeps_the_costly_entries() {
        let position = |number: u64| HexPosition { stones: [number, 0], ..HexPosition::EMPTY };
        let work = |number: u64| if number.is_multiple_of(100) { 1000 } else { 1 };
        for bytes in [1 << 20, 3 << 20] {
            let mut table = ProofTable::new(bytes);
            for number in 0..100_000 {
                let entry = ProofEntry { work: work(number), ..ProofEntry::UNSEEN };
                table.put(position(number), entry, 0);
            }
            let slots: usize = table.shards.iter().map(|shard| shard.capacity() / 7 * 8).sum();
            assert!((bytes * 9 / 10..=bytes).contains(&(slots * ProofTable::<u64>::SLOT_BYTES)));
            assert!((0..100_000).step_by(100).all(|number| table.get(&position(number)).is_some()));
        }
    }
}
