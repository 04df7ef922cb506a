//! A voice that is played at the wrong sample rate.

use earwitness_audio::speech::{Burst, Manner, WrongSpeed};

use crate::checks::{Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Audio, Evidence};

pub const CHECK: Check = Check {
    code: Code::WrongSpeed,
    title: "The agent's voice had the wrong speed",
    severity: Severity::Error,
    owner: "sample rate",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport],
    meaning: "The agent's voice is far too fast and high, or far too slow and low.",
    evidence: "Syllables a second, pitch and brightness, which are beyond any voice together. One reply alone must also differ from the agent's others.",
    false_alarms: "A cartoon voice, or a very fast and high one.",
    fix: "Give the synthesiser, the pipeline and the carrier one sample rate, or resample between them.",
    run,
};

/// The least sound on which a whole call is judged, and a single burst: when it is fast, and when it is slow.
const LEAST_IN_CALL_MS: [i64; 2] = [1500, 6000];
const LEAST_IN_BURST_MS: [i64; 2] = [750, 2000];
/// A single burst differs from the agent's others by all of these factors. Excitement alone does not.
const TEMPO_CHANGE: f32 = 1.25;
const PITCH_CHANGE: f32 = 1.7;
const BRIGHTNESS_CHANGE: f32 = 1.2;
/// A voice that is slowed to a rattle has no pitch or tempo to compare, so this will do for it.
const SLOWED_BRIGHTNESS_CHANGE: f32 = 1.7;
/// One that is sped to a chirp has no pitch, so it must differ by this much in both of the others.
const SPED_CHANGE: f32 = 1.4;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::speakers(evidence)?;
    let all: Vec<&Burst> = audio.agent().activity.spoken_bursts.iter().filter(|it| !is_stutter(it)).collect();
    let (odd, ordinary): (Vec<&Burst>, Vec<&Burst>) =
        all.iter().partition(|&&burst| manner(&[burst]).wrong_speed().is_some());
    let mut hits = Vec::new();
    for speed in [WrongSpeed::Fast, WrongSpeed::Slow] {
        if is_at(speed, manner(&all), LEAST_IN_CALL_MS) {
            return Ok(hit(audio, speed, if odd.is_empty() { &all } else { &odd }).into_iter().collect());
        }
        let stands_out = |burst: &&Burst| {
            let own = manner(&[burst]);
            is_at(speed, own, LEAST_IN_BURST_MS) && !ordinary.is_empty() && differs(speed, own, manner(&ordinary))
        };
        let wrong: Vec<&Burst> = odd.iter().copied().filter(stands_out).collect();
        hits.extend(super::groups(&wrong).filter_map(|group| hit(audio, speed, group)));
    }
    Ok(hits)
}

/// Each hole in a voice passes for one more syllable. With a hole for every second one, it only seems fast.
fn is_stutter(burst: &Burst) -> bool {
    burst.dropouts.len() * 2 >= burst.rhythm.syllables as usize
        && manner(&[burst]).wrong_speed() != Some(WrongSpeed::Slow)
}

fn manner(bursts: &[&Burst]) -> Manner {
    Manner::of(bursts.iter().copied())
}

fn is_at(speed: WrongSpeed, manner: Manner, [fast_ms, slow_ms]: [i64; 2]) -> bool {
    let least_ms = if speed == WrongSpeed::Fast { fast_ms } else { slow_ms };
    manner.wrong_speed() == Some(speed) && manner.sounding_ms >= least_ms
}

fn differs(speed: WrongSpeed, own: Manner, usual: Manner) -> bool {
    let change = |own: f32, usual: f32| if speed == WrongSpeed::Fast { own / usual } else { usual / own };
    let (tempo, brightness) =
        (change(own.syllables_per_s, usual.syllables_per_s), change(own.brightness_hz, usual.brightness_hz));
    let pitch = own.pitch_hz.zip(usual.pitch_hz).map_or(0.0, |(own, usual)| change(own, usual));
    (tempo >= TEMPO_CHANGE && pitch >= PITCH_CHANGE && brightness >= BRIGHTNESS_CHANGE)
        || (own.is_rattle() && brightness >= SLOWED_BRIGHTNESS_CHANGE)
        || (own.is_chirp() && tempo.min(brightness) >= SPED_CHANGE)
}

fn hit(audio: &Audio, speed: WrongSpeed, bursts: &[&Burst]) -> Option<Hit> {
    let manner = manner(bursts);
    let (sounds, played) = match speed {
        WrongSpeed::Fast => ("fast and high", "higher"),
        WrongSpeed::Slow => ("slow and low", "lower"),
    };
    let tempo = if manner.is_rattle() {
        String::new()
    } else {
        format!(", at {:.1} syllables a second where 4 to 6 is usual", manner.syllables_per_s)
    };
    let message = format!(
        "The agent's voice is too {sounds}{tempo}. It is played at a {played} sample rate than it was made at."
    );
    super::agent_hit(audio, super::extent(bursts), message)
}
