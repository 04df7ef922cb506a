//! Judging the other party, in one call or in all.

use earwitness_audio::{Recording, Voices};
use earwitness_model::call::{Side, Speaker};
use earwitness_model::source::Media;

use super::harness::{Harness, in_project, settings};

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

/// A folder with the healthy demo call's two channels on one.
fn mono_call() -> tempfile::TempDir {
    let stereo = Recording::scan(Media::One(in_project("assets/demo/healthy/call.flac").into())).unwrap();
    let [left, right] =
        [Side::Left, Side::Right].map(|side| stereo.lane(side).reader().unwrap().read(stereo.span()).unwrap());
    let folder = tempfile::tempdir().unwrap();
    let sample_format = hound::SampleFormat::Float;
    let spec = hound::WavSpec { channels: 1, sample_rate: stereo.sample_rate_hz(), bits_per_sample: 32, sample_format };
    let mut wav = hound::WavWriter::create(folder.path().join("mono.wav"), spec).unwrap();
    left.iter().zip(right).for_each(|(left, right)| wav.write_sample(left + right).unwrap());
    wav.finalize().unwrap();
    folder
}

#[test]
fn on_a_mix_each_party_plays_alone_and_one_key_swaps_the_voices() {
    let folder = mono_call();
    let mut tui = Harness::on(vec![folder.path().to_owned()], settings());
    tui.shows("by who speaks first").shows("earwitness transcribe").press("acb");
    let played: Vec<_> = tui.played.iter().map(|it| (it.recording.voices(), it.sides.clone())).collect();
    let (agent, caller) = ((Voices::Separated, vec![Side::Right]), (Voices::Separated, vec![Side::Left]));
    assert_eq!(played, [agent, caller, (Voices::Mixed, vec![Side::Left])]);
    assert_eq!(parties(tui.press("X").shows("from a reviewer")), (Some(Speaker::Caller), Side::Left));
    assert_eq!(parties(tui.press("u")), (Some(Speaker::Agent), Side::Right));
}
