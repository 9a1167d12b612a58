//! Shortest ways from edge to edge.

use super::{Hex, HexBits};
use crate::games::Player;

impl<B: HexBits> Hex<B> {
    /// The fewest stones that `player` still needs, or `None` when cut off.
    pub fn distance(&self, player: Player) -> Option<usize> {
        let (layout, own, empty) = (self.layout(), self.stones(player), self.empty());
        let [first, last] = layout.edges(player);
        let mut reached = layout.flood(own & first, own);
        let mut stones = 0;
        while !reached.intersects(last) {
            let next = (layout.around(reached) | first) & empty & !reached;
            if next.is_empty() {
                return None;
            }
            reached = layout.flood(reached | next, own);
            stones += 1;
        }
        Some(stones)
    }

    /// A shortest chain of `player`'s stones from their first edge to the other, if they have one.
    pub(super) fn shortest_chain(&self, player: Player) -> Vec<u32> {
        let (layout, own) = (self.layout(), self.stones(player));
        let [first, last] = layout.edges(player);
        // Spread from the far edge, so that the walk back starts on the first.
        let mut rings = Vec::new();
        let (mut ring, mut unseen) = (own & last, own);
        while !ring.is_empty() {
            rings.push(ring);
            if ring.intersects(first) {
                break;
            }
            unseen ^= ring;
            ring = layout.around(ring) & unseen;
        }
        let mut within_reach = first;
        let chain = rings.into_iter().rev().map_while(|ring| {
            let stone = (ring & within_reach).first()?;
            within_reach = layout.neighbors(stone);
            Some(stone)
        });
        chain.collect()
    }
}
