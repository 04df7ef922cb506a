//! Judging the other party, in one call or in all.

use earwitness_model::call::{Side, Speaker};

use super::harness::Harness;

/// Who speaks first, and the agent's side.
fn parties(tui: &mut Harness) -> (Option<Speaker>, Side) {
    let call = tui.open_call();
    (call.evidence().conversation.turns[0].speaker, call.evidence().audio.as_ref().unwrap().agent_side)
}

#[test]
fn one_key_swaps_words_and_audio_together_and_undo_swaps_them_back() {
    let mut tui = Harness::demo(&["healthy"]);
    assert_eq!(parties(tui.press("R").shows("roles swapped")), (Some(Speaker::Caller), Side::Left));
    assert_eq!(parties(tui.press("X")).1, Side::Right);
    assert_eq!(parties(tui.press("uu")), (Some(Speaker::Agent), Side::Right));
}

#[test]
fn one_key_swaps_every_call_and_the_open_one_follows() {
    let mut tui = Harness::demo(&["healthy", "late-menu"]);
    tui.press("\n\x12").shows("roles are swapped in 2 calls");
    assert_eq!(parties(&mut tui), (Some(Speaker::Caller), Side::Left));
    assert_eq!(parties(tui.press("\x12")), (Some(Speaker::Agent), Side::Right));
    for call in ["healthy", "late-menu"] {
        let saved: Vec<_> = tui.marks(call).iter().map(|mark| mark["correction"]["swap_roles"].clone()).collect();
        assert_eq!(saved, [true, false], "{call}");
    }
}
