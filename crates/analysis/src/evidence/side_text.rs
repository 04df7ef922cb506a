//! Puts transcripts of the recording on the call's clock, and says whose they are.

use earwitness_model::call::{Call, Span, Spans, Speaker, Timing, TranscriptSource, Utterance};
use earwitness_model::source::{Segment, Track};

use super::audio::Audio;
use super::pace::estimated_span;

pub type SideText = (Track, Vec<Segment>);

/// Adds them to the call's utterances, in place of the log's own for the same speaker. Returns what has no speaker.
pub fn attach(call: &mut Call, texts: &[SideText], audio: &Audio) -> Vec<(Span, String)> {
    let logged = Speaker::BOTH.map(|speaker| {
        let own =
            call.utterances.iter().filter(|line| line.speaker == speaker && line.source == TranscriptSource::Live);
        Spans::joined(own.map(estimated_span), 0)
    });
    let (mut added, mut unattributed): (Vec<Utterance>, _) = (Vec::new(), Vec::new());
    for (track, segments) in texts {
        let taken = Speaker::BOTH.map(|speaker| added.iter().any(|line| line.speaker == speaker));
        for segment in segments {
            let Some(span) = audio.map().extent_in_call(segment.span) else { continue };
            let speaker = match *track {
                Track::Speaker(speaker) => Some(speaker),
                Track::Side(side) if !audio.is_mixed() => {
                    Speaker::BOTH.into_iter().find(|&speaker| audio.side(speaker) == side)
                }
                _ if audio.is_mixed() => who_fills(span, [&logged[0], &logged[1]]),
                _ => who_fills(span, [&audio.agent().speech, &audio.caller().speech]),
            };
            match speaker {
                Some(speaker) if taken[speaker as usize] => {}
                Some(speaker) => {
                    let utterance = Utterance::live(speaker, &segment.text, Timing::Spoken(span));
                    let sureness_percent = segment.sureness_percent.clone();
                    added.push(Utterance { source: TranscriptSource::Recording, sureness_percent, ..utterance });
                }
                None => unattributed.push((span, segment.text.clone())),
            }
        }
    }
    let replaced = Speaker::BOTH.map(|speaker| added.iter().any(|line| line.speaker == speaker));
    call.utterances.retain(|line| line.source == TranscriptSource::Live || !replaced[line.speaker as usize]);
    call.utterances.extend(added);
    unattributed
}

fn who_fills(span: Span, speech: [&Spans; 2]) -> Option<Speaker> {
    let [agent_ms, caller_ms] = speech.map(|speech| speech.covered_ms(span));
    (agent_ms != caller_ms).then_some(if agent_ms > caller_ms { Speaker::Agent } else { Speaker::Caller })
}
