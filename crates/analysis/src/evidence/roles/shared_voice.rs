//! The voice that a folder's mixes share, which is the agent's: its callers come and go.

use earwitness_audio::voices::Print;
use earwitness_model::call::Side;

/// One voice in two calls is more alike than this, and two voices seldom are.
const SAME_VOICE: f32 = 0.93;
/// One other call may be the same caller's retry.
const FEWEST_CALLS: usize = 2;

/// The side whose voice most of the `others` have too. `None` if both are, as when a test bot makes the calls.
pub fn side([left, right]: &[Print; 2], others: &[[Print; 2]]) -> Option<Side> {
    let is_shared = |voice: &Print| {
        let calls = others.iter().filter(|call| call.iter().any(|it| it.likeness(voice) >= SAME_VOICE)).count();
        calls >= FEWEST_CALLS && 2 * calls > others.len()
    };
    match (is_shared(left), is_shared(right)) {
        (true, false) => Some(Side::Left),
        (false, true) => Some(Side::Right),
        _ => None,
    }
}
