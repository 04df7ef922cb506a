//! The step of an LSTM that follows its matrix product, on vectors of four.

use wide::f32x4;

/// `gates` are the input, forget, cell and output gates, one after another. Each is as long as `cell` and `output`.
pub fn remember(gates: &[f32], cell: &mut [f32], output: &mut [f32]) {
    let (gates, cell) = (gates.as_chunks::<4>().0, cell.as_chunks_mut::<4>().0);
    let gate_len = cell.len();
    for (at, (cell, output)) in cell.iter_mut().zip(output.as_chunks_mut().0).enumerate() {
        let [admit, keep, candidate, emit] = [0, 1, 2, 3].map(|gate| f32x4::from(gates[gate * gate_len + at]));
        let kept = sigmoid(keep) * f32x4::from(*cell) + sigmoid(admit) * tanh(candidate);
        (*cell, *output) = (kept.to_array(), (sigmoid(emit) * tanh(kept)).to_array());
    }
}

fn sigmoid(x: f32x4) -> f32x4 {
    /// The result is 0 or 1 by here, and `exp` is out of its range not far beyond.
    const LIMIT: f32x4 = f32x4::splat(40.0);
    f32x4::ONE / (f32x4::ONE + (-x).fast_max(-LIMIT).fast_min(LIMIT).exp())
}

fn tanh(x: f32x4) -> f32x4 {
    sigmoid(x * 2.0) * 2.0 - f32x4::ONE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_hold_far_from_zero() {
        let x = [-500.0, -0.5, 2.0, 500.0_f32];
        for (got, x) in tanh(x.into()).to_array().into_iter().zip(x) {
            assert!((got - x.tanh()).abs() < 1e-5, "tanh({x}) = {got}");
        }
    }
}
