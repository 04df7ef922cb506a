//! A dense layer.

use crate::signal::tile::{TILE, add_weighted};

/// One input's weights for a tile of outputs. No vector of it straddles two lines of the processor's cache.
#[derive(Clone)]
#[repr(align(64))]
struct Row([f32; TILE]);

/// A matrix and its biases. The number of outputs is a multiple of [`TILE`].
pub struct Dense {
    inputs: usize,
    biases: Vec<f32>,
    /// For each tile of outputs, the weights of every input.
    weights: Vec<Row>,
}

impl Dense {
    /// Takes the biases from `values`, and then a row of weights for each input.
    pub fn read(values: &mut impl Iterator<Item = f32>, inputs: usize, outputs: usize) -> Self {
        let tiles = outputs / TILE;
        let biases = values.by_ref().take(outputs).collect();
        let mut weights = vec![Row([0.0; TILE]); tiles * inputs];
        for input in 0..inputs {
            for tile in 0..tiles {
                weights[tile * inputs + input].0.fill_with(|| values.next().unwrap_or(0.0));
            }
        }
        Self { inputs, biases, weights }
    }

    /// `input` may lack the last inputs, which [`Dense::add`] can give later.
    pub fn apply(&self, input: &[f32], output: &mut [f32]) {
        output.copy_from_slice(&self.biases);
        self.add(0, input, output);
    }

    /// Adds the inputs from the `first` on. Most are padding or were zeroed by the layer before, and those are skipped.
    pub fn add(&self, first: usize, input: &[f32], output: &mut [f32]) {
        let active = not_zero(input);
        for (rows, sums) in self.weights.chunks_exact(self.inputs).zip(output.as_chunks_mut().0) {
            let rows = &rows[first..first + input.len()];
            add_weighted(sums, active.iter().map(move |&at| (&rows[usize::from(at)].0, input[usize::from(at)])));
        }
    }
}

/// The index of each value that is not zero. Which those are cannot be predicted, so the loop has no branch.
fn not_zero(values: &[f32]) -> Vec<u16> {
    let (mut kept, mut count) = (vec![0; values.len()], 0);
    for (index, &value) in values.iter().enumerate() {
        kept[count] = index as u16;
        count += usize::from(value != 0.0);
    }
    kept.truncate(count);
    kept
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
