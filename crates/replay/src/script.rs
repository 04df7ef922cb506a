//! The first call, cut into the caller's lines, each with what it waited for.

use earwitness_analysis::checks::{Missing, needs};
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::overlap::is_backchannel;
use earwitness_analysis::evidence::{Audio, Evidence};
use earwitness_analysis::wording::{Act, Acts};
use earwitness_audio::{LaneReader, to_mu_law};
use earwitness_model::call::{CallMs, SignalKind, Span, Spans, Speaker};
use earwitness_model::code::Code;
use earwitness_model::error::{FileError, Result};

use crate::RATE_HZ;

/// Soft first and last sounds lie outside the measured speech, so a line is cut this much wider.
pub const MARGIN_MS: i64 = 160;
/// Less of the agent's speech than this is the tail of an earlier reply, or a start that the caller had not yet heard.
pub const SHORTEST_REPLY_MS: i64 = 500;
/// A caller who goes on within this was in the middle of a thought, and was not waiting for the agent.
const LONGEST_OWN_PAUSE_MS: i64 = 2000;
/// Every reply has shorter silences, before it and inside it.
const NOTICEABLE_SILENCE_MS: i64 = 1500;
/// A press and the gap after it, for digits that were logged together.
const KEY_MS: i64 = 200;
/// The room is looped. A second is long enough not to buzz, and short enough to find between turns.
const ROOM_MS: i64 = 1000;

pub struct Script {
    pub(crate) lines: Vec<Line>,
    pub(crate) hang_up: Cue,
    /// What the caller's line carries while nobody speaks, in mu-law.
    pub(crate) room: Vec<u8>,
    /// A shorter pause of the agent's counts as speech, as it did when the first call was measured.
    pub(crate) turn_pause_ms: i64,
}

#[derive(Default)]
pub(crate) struct Line {
    /// Where it was spoken in the first call.
    pub original: Span,
    pub cue: Cue,
    /// In mu-law, with [`MARGIN_MS`] at each end.
    pub sound: Vec<u8>,
    /// Each with its time from the start of `original`.
    pub keys: Vec<(i64, char)>,
    /// `None` when its words are not known.
    pub acts: Option<Acts>,
    /// It is a sound over a reply that went on, or a noise, and says nothing by itself.
    pub is_aside: bool,
}

/// What happened in the first call between the end of one line and the start of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(clippy::struct_field_names, reason = "each name carries its unit")]
pub(crate) struct Cue {
    pub waited_ms: i64,
    /// How much of that time the agent spoke.
    pub reply_ms: i64,
    /// The long silences that the caller sat through before the reply was complete, or in vain.
    pub sat_through_ms: i64,
    /// How much the agent had spoken before the last of those silences.
    pub prelude_ms: i64,
    /// From the end of the reply, or 0 when there was none. `None` when the agent was still speaking.
    pub pause_ms: Option<i64>,
}

impl Cue {
    fn of(wait: Span, agent: &Spans) -> Self {
        let mut silences = agent.gaps(wait);
        let ends_in_silence = silences.last().is_some_and(|last| last.end == wait.end);
        let reply_ms = agent.covered_ms(wait);
        let own_pause = silences.pop_if(|_| ends_in_silence && reply_ms >= SHORTEST_REPLY_MS);
        silences.retain(|silence| silence.len_ms() > NOTICEABLE_SILENCE_MS);
        Self {
            waited_ms: wait.len_ms(),
            reply_ms,
            sat_through_ms: silences.iter().map(|silence| silence.len_ms()).sum(),
            prelude_ms: silences.last().map_or(0, |last| agent.covered_ms(Span::new(wait.start, last.start))),
            pause_ms: ends_in_silence.then(|| own_pause.map_or(0, Span::len_ms)),
        }
    }

    pub fn had_reply(self) -> bool {
        self.reply_ms >= SHORTEST_REPLY_MS
    }

    /// A caller who gives up on a long silence just as the reply begins has not interrupted it.
    pub fn interrupts(self) -> bool {
        self.pause_ms.is_none() && self.reply_ms > 0 && (self.had_reply() || self.waited_ms < LONGEST_OWN_PAUSE_MS)
    }
}

impl Line {
    pub fn does(&self, act: Act) -> bool {
        self.acts.is_some_and(|acts| acts.has(act))
    }

    fn is_only_courtesy(&self, drew_a_reply: bool) -> bool {
        /// "Thanks, bye" takes no longer.
        const LONGEST_GOODBYE_MS: i64 = 1500;
        let closes = |acts: Acts| acts.has(Act::Finished) || acts.has(Act::Farewell) || acts.is_listening_noise();
        self.keys.is_empty()
            && (self.is_aside
                || self.acts.map_or(!drew_a_reply && self.original.len_ms() <= LONGEST_GOODBYE_MS, closes))
    }
}

impl Script {
    /// Whether an agent that ends the call before this line has missed nothing.
    pub(crate) fn has_only_courtesies_from(&self, line: usize) -> bool {
        let rest = &self.lines[line..];
        rest.iter().all(|line| line.is_only_courtesy(rest.len() > 1 || self.hang_up.had_reply()))
    }

    pub fn of(diagnosis: &Diagnosis) -> Result<Self> {
        let (evidence, source) = (diagnosis.evidence(), &diagnosis.analysis.source);
        let audio = usable_audio(evidence)
            .map_err(|Missing(needed)| FileError::new(source.path(), format!("a replay needs {needed}")))?;
        let (agent, keys) = (&audio.agent().turns, key_presses(diagnosis)?);
        let presses = Spans::joined(keys.iter().map(|&(at, _)| Span::new(at, at + KEY_MS)), 0);
        let meant = audio.caller().turns.union(&presses);
        let spans = whole_lines(&meant.union(&noises_that_stopped_the_agent(diagnosis, audio)), evidence, agent);
        if spans.is_empty() {
            return Err(FileError::new(
                source.path(),
                "the caller neither speaks nor presses a key, so there is nothing to replay",
            ));
        }
        let recorded = audio.recorded.extent(evidence.span()).unwrap_or(evidence.span());
        let mut reader = audio.lane(Speaker::Caller).reader()?;
        let (mut lines, mut waiting_from) = (Vec::new(), recorded.start);
        for original in spans {
            let acts = evidence.conversation.phrases().and(evidence.conversation.acts_in(Speaker::Caller, original));
            let is_listening = is_backchannel(evidence, original);
            let reply_went_on =
                agent.containing(original.start).is_some_and(|it| it.end > original.end + NOTICEABLE_SILENCE_MS);
            let keys: Vec<_> = keys
                .iter()
                .filter(|(at, _)| original.contains(*at))
                .map(|&(at, key)| (at - original.start, key))
                .collect();
            lines.push(Line {
                original,
                cue: Cue::of(Span::new(waiting_from.min(original.start), original.start), agent),
                sound: callers_sound(audio, &mut reader, original.padded(MARGIN_MS, MARGIN_MS))?,
                is_aside: keys.is_empty() && ((is_listening && reply_went_on) || meant.covered_ms(original) == 0),
                keys,
                acts,
            });
            waiting_from = original.end;
        }
        Ok(Self {
            lines,
            hang_up: Cue::of(Span::new(waiting_from, recorded.end.max(waiting_from)), agent),
            room: room(audio, &meant, recorded)
                .map_or(Ok(Vec::new()), |stretch| callers_sound(audio, &mut reader, stretch))?,
            turn_pause_ms: evidence.limits.turn_pause_ms.into(),
        })
    }
}

fn usable_audio(evidence: &Evidence) -> Result<&Audio, Missing> {
    needs::that(evidence.audio.is_some(), "the call's recording")?;
    let audio = needs::speakers(evidence)?;
    needs::one_clock(evidence)?;
    needs::caller_turns(audio).map(|()| audio)
}

/// The log is read again, since a diagnosis hides the digits of a card or a PIN.
fn key_presses(diagnosis: &Diagnosis) -> Result<Vec<(CallMs, char)>> {
    if !diagnosis.evidence().call.has_signal(SignalKind::Dtmf) {
        return Ok(Vec::new());
    }
    let mut presses = Vec::new();
    for signal in earwitness_import::read_call(&diagnosis.analysis.source)?.signals {
        let digits = signal.detail.filter(|_| signal.kind == SignalKind::Dtmf).unwrap_or_default();
        let keys = digits.chars().filter(|key| "0123456789*#ABCD".contains(*key));
        presses.extend(keys.zip(0..).map(|(key, index)| (signal.at + index * KEY_MS, key)));
    }
    Ok(presses)
}

/// A cough or a clatter is no speech, but it must come again to show that it no longer stops the agent.
fn noises_that_stopped_the_agent(diagnosis: &Diagnosis, audio: &Audio) -> Spans {
    let stops = diagnosis.in_force().filter(|(_, finding)| finding.code() == Code::FalseBargeIn);
    Spans::joined(stops.flat_map(|(_, finding)| audio.caller().sound.within(finding.span)), 0)
}

/// Joins the turns between which the caller only paused, so that the pause is replayed whatever the agent does.
fn whole_lines(turns: &Spans, evidence: &Evidence, agent: &Spans) -> Vec<Span> {
    let is_own_pause = |pause: &Span| {
        let cue = Cue::of(*pause, agent);
        let agent_had_just_begun =
            cue.interrupts() && cue.reply_ms <= evidence.limits.same_start_ms.into() && cue.reply_ms < cue.waited_ms;
        pause.len_ms() < LONGEST_OWN_PAUSE_MS && (!cue.had_reply() || agent_had_just_begun)
    };
    let pauses = turns.windows(2).map(|pair| Span::new(pair[0].end, pair[1].start));
    turns.union(&Spans::joined(pauses.filter(is_own_pause), 0)).to_vec()
}

/// As long as `span`, with silence before a recording that starts inside it.
fn callers_sound(audio: &Audio, reader: &mut LaneReader, span: Span) -> Result<Vec<u8>> {
    let unrecorded_ms = audio.recorded.extent(span).map_or(span.len_ms(), |recorded| recorded.start - span.start);
    let mut sound = vec![crate::SILENCE; unrecorded_ms as usize * crate::BYTES_PER_MS];
    for piece in audio.pieces(span) {
        let samples = reader.read_at_rate(piece, RATE_HZ)?;
        sound.extend(samples.into_iter().map(|sample| to_mu_law((sample * 32_768.0).round() as i16)));
    }
    sound.resize(span.len_ms() as usize * crate::BYTES_PER_MS, crate::SILENCE);
    Ok(sound)
}

/// Of the stretches in which nobody speaks, the one of middling loudness: neither a slammed door nor a muted line.
fn room(audio: &Audio, caller: &Spans, recorded: Span) -> Option<Span> {
    let busy = caller.union(&audio.caller().unsure).union(&audio.agent().turns);
    let idle = busy.gaps(recorded).into_iter().filter(|gap| gap.len_ms() > 2 * MARGIN_MS);
    let stretches =
        idle.flat_map(|gap| gap.padded(-MARGIN_MS, -MARGIN_MS).chunks(ROOM_MS)).filter(|it| it.len_ms() >= ROOM_MS / 2);
    let mut by_level: Vec<_> = stretches.filter_map(|it| Some((audio.peak_db(Speaker::Caller, it)?, it))).collect();
    by_level.sort_by(|one, other| one.0.total_cmp(&other.0));
    by_level.get(by_level.len().saturating_sub(1) / 2).map(|&(_, stretch)| stretch)
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_cue_tells_a_reply_from_an_interruption_and_from_silence() {
        let agent = Spans::joined([span(3000, 4000), span(6000, 9000)], 0);
        let replied = Cue::of(span(0, 9700), &agent);
        assert_eq!(
            replied,
            Cue { waited_ms: 9700, reply_ms: 4000, sat_through_ms: 5000, prelude_ms: 1000, pause_ms: Some(700) }
        );
        assert!(Cue::of(span(0, 7000), &agent).interrupts() && !replied.interrupts());
        assert!(!Cue::of(span(0, 3200), &agent).interrupts(), "the caller began before they could have heard it");
        assert!(Cue::of(span(2900, 3200), &agent).interrupts(), "both began at once");
    }
}
