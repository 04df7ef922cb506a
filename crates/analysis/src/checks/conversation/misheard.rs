//! A live transcript that is not what the caller said.

use earwitness_model::call::{CallMs, Channel, Span, Spans, Speaker};
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs, with_further};
use crate::evidence::{Audio, Evidence, Turn};
use crate::wording::mishearing::{Difference, Recognised};
use crate::wording::{Act, has_words, words};

pub const CHECK: Check = Check {
    code: Code::CallerMisheard,
    title: "The caller was misheard",
    severity: Severity::Warning,
    owner: "speech recognition",
    stages: &[Stage::Transcription],
    meaning: "The live transcript is not what the caller said: it has another number, name, yes or no, or quite other words; it has words where their channel is silent; or it lacks most of a long turn.",
    evidence: "A transcript of the recording, from `earwitness transcribe`, that differs where its recogniser is sure. Or a line with no sound on the caller channel near it. Or 3 s or more of the caller's speech, of which the transcript's words could fill at most a quarter.",
    false_alarms: "The second recogniser is the one that is wrong; words that were typed, or that the recorder lost; someone else talking in the caller's room.",
    fix: "Give the recogniser only audio in which a voice was detected, and all of it, and join its partial results before replying.",
    run,
};

const BASIS: &[Basis] = &[Basis::Log, Basis::Recording, Basis::Transcript];
/// A line may be stamped when its transcript came, this long after its speech, or a little before the speech.
const STAMP_LATE_MS: i64 = 3000;
const STAMP_EARLY_MS: i64 = 1000;
/// In less speech than this, one drawn-out word can be all there is.
const LEAST_SPEECH_MS: i64 = 3000;
/// A slow speaker's word, or one dictated digit.
const SLOW_WORD_MS: i64 = 400;
/// A long word takes as long as one short word for each this many letters.
const LETTERS_PER_WORD: usize = 4;
/// Recognisers drop hesitations and false starts, which can be half of a turn, but not three quarters.
const MOST_KEPT_PERCENT: i64 = 25;
/// No stamp is further from its speech than this.
const NEARBY_MS: i64 = 4000;
/// Pauses this short lie inside one turn.
const SAME_TURN_MS: i64 = 1200;

/// What the pipeline heard of the caller, beside their channel. Each way in which the two can differ is a method.
struct Hearing<'a> {
    evidence: &'a Evidence,
    audio: &'a Audio,
    /// In order.
    lines: Vec<&'a Turn>,
}

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::speakers(evidence)?;
    let by_length = super::live_caller_lines(evidence, audio).and_then(|lines| {
        let hearing = Hearing { evidence, audio, lines };
        Ok([hearing.words_in_silence()?, hearing.turns_mostly_lost()].concat())
    });
    // A line with no time does not keep the others from being compared word by word.
    let is_timed = |line: &&Turn| super::is_live_caller(line) && line.timed;
    let hearing = Hearing { evidence, audio, lines: evidence.conversation.said().filter(is_timed).collect() };
    let by_words = super::has_the_pipelines_times(evidence, audio).map(|()| hearing.other_words()).unwrap_or_default();
    // What a second recogniser heard says most, so it stands where both find the same place.
    let mut hits =
        if by_words.is_empty() { by_length? } else { with_further(Ok(by_words), by_length.unwrap_or_default())? };
    hits.sort_by_key(|hit| hit.span.start);
    Ok(hits)
}

impl Hearing<'_> {
    /// Compares each turn that a second recogniser heard with the live lines on it.
    fn other_words(&self) -> Vec<Hit> {
        let recognised = self.evidence.conversation.recognised.iter().filter(|line| line.is_by(Speaker::Caller));
        let recognised: Vec<&Turn> = recognised.collect();
        // The two may cut their lines differently, so lines that overlap are compared as one turn.
        let turns = Spans::joined(recognised.iter().chain(&self.lines).map(|line| line.span), SAME_TURN_MS);
        let hit = |&turn: &Span| {
            let first = recognised.partition_point(|line| line.span.start < turn.start);
            let lines: Vec<&Turn> =
                recognised[first..].iter().copied().take_while(|it| it.span.start < turn.end).collect();
            self.compare(turn, &lines)
        };
        turns.iter().filter_map(hit).collect()
    }

    fn compare(&self, turn: Span, lines: &[&Turn]) -> Option<Hit> {
        let spoken = Span::new(lines.first()?.span.start, lines.last()?.span.end);
        let live_in = |span| self.lines_in(span).map(|line| line.text.trim()).collect::<Vec<_>>().join(" ");
        let live = Some(live_in(turn)).filter(|live| has_words(live) && !self.audio.is_doubtful(turn))?;
        let mut recognised = Recognised::default();
        for line in lines {
            recognised.add(&line.text, &line.sureness_percent);
        }
        let before = self.evidence.conversation.said_before(turn.start).find(|it| it.is_by(Speaker::Agent));
        let prompt = before.map_or("", |it| &it.text);
        let message = match self
            .evidence
            .conversation
            .phrases()
            .and_then(|it| it.difference(&live, &recognised, prompt))
        {
            Some(Difference { noun, live, recognised }) => {
                format!(
                    "The agent was given another {noun}: {}, where the recording has {}.",
                    quote(&live),
                    quote(&recognised)
                )
            }
            // Loose stamps may have put the words on a turn nearby, and a pipeline may not listen while its agent speaks.
            None if recognised.is_mostly_missing_from(&live_in(turn.padded(NEARBY_MS, NEARBY_MS)))
                && self.audio.agent().turns.covered_ms(spoken) * 2 < spoken.len_ms()
                && !super::is_aside(self.audio, Speaker::Caller, spoken) =>
            {
                format!("The agent was given {}, where the recording has {}.", quote(&live), quote(&recognised.text))
            }
            None => return None,
        };
        Some(Hit::new(spoken, Channel::Caller, BASIS, message))
    }

    fn words_in_silence(&self) -> Outcome {
        let worded = self.lines.iter().filter(|line| has_words(&line.text) && !line.does(Act::Filler));
        let (unspoken, spoken): (Vec<&Turn>, Vec<&Turn>) = worded.partition(|line| self.is_unspoken(line));
        // Where most of the caller's lines are missing, it is the recorder that lost them.
        needs::that(spoken.len() >= unspoken.len(), "a recording that holds the caller's voice")?;
        // A channel that stays silent to the end may have been lost too.
        let is_channel_alive = |line: &&Turn| self.audio.caller().speech.next_from(line.span.end).is_some();
        let hit = |line: &Turn| {
            let message = format!(
                "The live transcript has the caller saying {}, but their channel is silent there, so the recogniser seems to have made the words up.",
                quote(&line.text)
            );
            Hit::new(line.span, Channel::Caller, BASIS, message).about(Subject::words(&line.text))
        };
        Ok(unspoken.into_iter().filter(is_channel_alive).map(hit).collect())
    }

    /// Nothing can be heard where the line is, and no speech near it lacks a line of its own.
    fn is_unspoken(&self, line: &Turn) -> bool {
        let (audio, caller) = (self.audio, self.audio.caller());
        let place = line.span.padded(line.slack_ms, line.slack_ms);
        let near = place.padded(STAMP_LATE_MS, STAMP_EARLY_MS);
        audio.recorded.covered_ms(place) == place.len_ms()
            && !audio.is_doubtful(near)
            && !audio.may_hide(Speaker::Caller, place)
            && audio.peak_db(Speaker::Caller, place) < Some(caller.activity.levels.clear_db)
            && caller.sound.touching(near).iter().all(|&sound| self.belongs_to_another(sound, line))
    }

    /// The agent has spoken between `sound` and `line`, and another line lies on the sound.
    fn belongs_to_another(&self, sound: Span, line: &Turn) -> bool {
        let between = Span::new(sound.end.min(line.span.end), sound.start.max(line.span.start));
        self.audio.agent().speech.covered_ms(between) > 0 && self.lines_in(sound).next().is_some()
    }

    fn turns_mostly_lost(&self) -> Vec<Hit> {
        let turns = self.audio.caller().turns.bridged(SAME_TURN_MS);
        let hit = |(nth, &turn): (usize, &Span)| {
            // Loose stamps may put its words anywhere between its neighbours.
            let from = nth.checked_sub(1).map_or(CallMs(0), |before| turns[before].end);
            let until = turns.get(nth + 1).map_or(self.evidence.end, |next| next.start);
            self.mostly_lost(turn, Span::new(from, until))
        };
        turns.iter().enumerate().filter_map(hit).collect()
    }

    /// With no line on it at all, the caller was not heard, which is another finding.
    fn mostly_lost(&self, turn: Span, reach: Span) -> Option<Hit> {
        let audio = self.audio;
        // A pipeline may not listen while its agent speaks.
        let alone = audio.caller().speech.within(turn).map(|it| it.len_ms() - audio.agent().turns.covered_ms(it));
        let speech_ms = Some(alone.sum::<i64>()).filter(|&ms| ms >= LEAST_SPEECH_MS)?;
        self.lines_in(turn).next()?;
        let is_its_own =
            |line: &&Turn| line.span.overlap_ms(turn) > 0 || reach.overlap_ms(line.span) * 2 > line.span.len_ms();
        let heard = self.lines_in(reach).filter(is_its_own).map(|line| line.text.trim()).collect::<Vec<_>>().join(" ");
        let is_fault = longest_ms(&heard)? * 100 <= speech_ms * MOST_KEPT_PERCENT
            && !super::is_aside(audio, Speaker::Caller, turn)
            && !audio.is_doubtful(turn)
            // The call may end before the recogniser has.
            && audio.agent().turns.next_from(turn.end).is_some();
        is_fault.then(|| {
            let (length, heard) = (duration(speech_ms), quote(&heard));
            let message = format!("The caller spoke for {length}, and the recogniser gave the agent only {heard}.");
            Hit::new(turn, Channel::Caller, BASIS, message)
        })
    }

    fn lines_in(&self, span: Span) -> impl Iterator<Item = &Turn> {
        self.evidence.conversation.said_in(span).filter(|line| super::is_live_caller(line))
    }
}

/// The longest that `text` can have taken to say. `None` when a tag or a mask may stand for any number of words.
fn longest_ms(text: &str) -> Option<i64> {
    let spoken_words = |word: &String| {
        let is_dictated = word.contains(char::is_numeric);
        word.chars().count().div_ceil(if is_dictated { 1 } else { LETTERS_PER_WORD })
    };
    let is_plain = !text.contains(['[', '<', '(', '{', '*', '#', '@']);
    is_plain.then(|| words(text).iter().map(spoken_words).sum::<usize>() as i64 * SLOW_WORD_MS)
}
