//! Weights to start from, and a larger network that starts by knowing what a smaller one knew.

use rand::RngExt;

use crate::experts::network::weights::Weights;
use crate::games::Rng;

/// Random weights, with which each block changes little.
pub fn random(channels: usize, blocks: usize, taps: usize, rng: &mut Rng) -> Weights {
    let fan_in = (taps * channels) as f32;
    let table = |(index, rows): (usize, usize)| {
        let spread = match index {
            0 => 0.2,
            _ if index > 2 * blocks => 0.1,
            _ => [0.45, 1.8][index % 2] / fan_in.sqrt(),
        };
        (0..rows * channels).map(|_| spread * rng.random_range(-1.0..1.0)).collect()
    };
    let rows = Weights::rows(channels, blocks, taps);
    Weights { channels, tables: rows.into_iter().enumerate().map(table).collect() }
}

/// Copies `old` into `fresh`, which is no narrower and no shallower. Nothing that was there reads the
/// new channels, and the new blocks add nothing, until they have learned.
pub fn grown(old: &Weights, mut fresh: Weights) -> Weights {
    let (narrow, wide) = (old.channels, fresh.channels);
    let (kept, last) = (old.tables.len() - 2, fresh.tables.len() - 1);
    for (index, table) in fresh.tables.iter_mut().enumerate() {
        let source = match index {
            _ if index < kept => &old.tables[index],
            _ if index + 2 > last => &old.tables[kept + index + 1 - last],
            _ if index % 2 == 0 => {
                table.fill(0.0);
                continue;
            }
            _ => continue,
        };
        if index == last {
            table.fill(0.0);
        }
        for (row, weights) in table.chunks_mut(wide).enumerate() {
            let reads_channels = index != 0 && index != last;
            let old_row = if reads_channels { row / wide * narrow + row % wide } else { row };
            if reads_channels && row % wide >= narrow {
                weights[..narrow].fill(0.0);
            } else {
                weights[..narrow].copy_from_slice(&source[old_row * narrow..][..narrow]);
            }
        }
    }
    fresh
}
