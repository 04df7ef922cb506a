//! Weighted sums of rows of numbers, on the widest vectors that the processor has.

/// This many sums fill half of the registers of AVX2, and stay there while every row is added to them.
pub const TILE: usize = 64;

/// Adds each row, times its weight, to `sums`.
///
/// Each sum is multiplied and added in the same order at any width, so every processor gives the same bits.
#[inline]
pub fn add_weighted<'a>(sums: &mut [f32; TILE], rows: impl Iterator<Item = (&'a [f32; TILE], f32)>) {
    with_widest_vectors(
        #[inline(always)]
        || {
            let mut running = *sums;
            for (row, weight) in rows {
                for at in 0..TILE {
                    running[at] += row[at] * weight;
                }
            }
            *sums = running;
        },
    );
}

/// `work` is compiled twice, and must be inlined for that. Only x86-64 has wider vectors than a build may assume.
#[inline]
fn with_widest_vectors(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return avx2.vectorize(work);
    }
    work();
}
