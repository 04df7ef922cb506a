//! A dense layer, on vectors of four.

use wide::f32x4;

/// This many vectors of sums stay in registers while every input is added to them.
const TILE_VECTORS: usize = 8;
const TILE_OUTPUTS: usize = 4 * TILE_VECTORS;

type Tile = [f32x4; TILE_VECTORS];

/// A matrix and its biases. The number of outputs is a multiple of [`TILE_OUTPUTS`].
pub struct Dense {
    inputs: usize,
    biases: Vec<Tile>,
    /// For each tile of outputs, the weights of every input.
    weights: Vec<Tile>,
}

impl Dense {
    /// Takes the biases from `values`, and then a row of weights for each input.
    pub fn read(values: &mut impl Iterator<Item = f32>, inputs: usize, outputs: usize) -> Self {
        let tiles = outputs / TILE_OUTPUTS;
        let mut next_tile = || -> Tile {
            std::array::from_fn(|_| f32x4::from(std::array::from_fn::<_, 4, _>(|_| values.next().unwrap_or(0.0))))
        };
        let biases = (0..tiles).map(|_| next_tile()).collect();
        let mut weights = vec![Tile::default(); tiles * inputs];
        for input in 0..inputs {
            for tile in 0..tiles {
                weights[tile * inputs + input] = next_tile();
            }
        }
        Self { inputs, biases, weights }
    }

    /// Most inputs are padding or were zeroed by the layer before, and those are skipped.
    pub fn apply(&self, input: &[f32], output: &mut [f32]) {
        let active = not_zero(input);
        let tiles = self.biases.iter().zip(self.weights.chunks_exact(self.inputs));
        for ((biases, weights), output) in tiles.zip(output.chunks_exact_mut(TILE_OUTPUTS)) {
            let mut sums = *biases;
            for &(index, value) in &active {
                sums = add_scaled(&sums, &weights[index], f32x4::splat(value));
            }
            for (four, sum) in output.as_chunks_mut().0.iter_mut().zip(sums) {
                *four = sum.to_array();
            }
        }
    }
}

/// Each value that is not zero, after its index. Which those are cannot be predicted, so the loop has no branch.
fn not_zero(values: &[f32]) -> Vec<(usize, f32)> {
    let (mut kept, mut count) = (vec![(0, 0.0); values.len()], 0);
    for (index, &value) in values.iter().enumerate() {
        kept[count] = (index, value);
        count += usize::from(value != 0.0);
    }
    kept.truncate(count);
    kept
}

/// Written out, so that the sums stay in registers in a development build too.
#[inline]
fn add_scaled(sums: &Tile, weights: &Tile, value: f32x4) -> Tile {
    [
        sums[0] + weights[0] * value,
        sums[1] + weights[1] * value,
        sums[2] + weights[2] * value,
        sums[3] + weights[3] * value,
        sums[4] + weights[4] * value,
        sums[5] + weights[5] * value,
        sums[6] + weights[6] * value,
        sums[7] + weights[7] * value,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_adds_each_weighted_input_to_its_bias() {
        // The biases are 0 to 63, the first input's weights 64 to 127, and so on.
        let layer = Dense::read(&mut (0..).map(|n: u16| f32::from(n)), 3, 64);
        let mut output = [0.0; 64];
        layer.apply(&[2.0, 0.0, -1.0], &mut output);
        let expected: Vec<i32> = (0..64).map(|n| n + 2 * (64 + n) - (192 + n)).collect();
        assert_eq!(output.map(|sum| sum as i32), expected[..]);
    }
}
