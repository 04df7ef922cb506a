//! Which words of a reply were played, from the share of its audio that was.
//!
//! Times here count from the start of the reply's own audio, with its parts laid end to end.

use earwitness_model::call::{CallMs, Span, Spans, Speaker};

use super::turn::{Cut, Turn};
use crate::evidence::Joined;
use crate::evidence::deliveries::{Delivery, LONGEST_TRAVEL_MS};
use crate::evidence::pace::{Pace, letters};
use crate::evidence::replies::{Edge, Fate, Part, Reply};

/// Before and after any reply.
const ALWAYS: Span = Span { start: CallMs(i64::MIN / 4), end: CallMs(i64::MAX / 4) };
/// A voice's pace varies by this share within a reply, and by that share between replies.
const WITHIN_REPLY_PERCENT: i64 = 10;
const BETWEEN_REPLIES_PERCENT: i64 = 30;
/// The moment of a cut is known to about a word.
const CUT_SLACK_MS: i64 = 300;
/// A recording that goes on this long after a voice shows that the voice stopped, and not the recorder.
const STOPPED_MS: i64 = 1500;
/// A pause between two sentences.
const LONGEST_PAUSE_MS: i64 = 1000;
/// Less audio than this lacking is a quick word or two.
const LEAST_LACKING_MS: i64 = 1200;
/// The space after a word takes about as long as a letter.
const LETTERS_PER_SPACE: i64 = 1;

/// The audio of some words.
pub struct Playout<'a> {
    pub parts: &'a [Part],
    /// The replies whose whole audio the parts are; none when they are only one line's.
    pub replies: &'a [Reply],
    /// The platform has already taken the unplayed words out of its transcript, or says that it does.
    pub is_cut_by_platform: bool,
}

/// How long the words would have taken if all had been played.
#[derive(Clone, Copy)]
struct Length {
    likely_ms: i64,
    doubt_percent: i64,
}

impl Playout<'_> {
    /// Leaves in `turns` only the words that were said.
    pub fn apply(&self, turns: &mut [Turn], pace: Pace, joined: Joined) {
        let least_ms: i64 = turns.iter().map(|turn| pace.least_ms(&turn.text)).sum();
        let too_short = self.sounded_ms(joined).filter(|ms| ms * 100 < least_ms * (100 - BETWEEN_REPLIES_PERCENT));
        let beyond_sound = too_short.map(|ms| Span::new(if ms == 0 { ALWAYS.start } else { CallMs(ms) }, ALWAYS.end));
        let missing = self.missing(joined).union(&Spans::joined(beyond_sound, 0));
        if missing.is_empty() {
            if self.is_too_short_for(turns, pace, joined) {
                turns.iter_mut().for_each(Turn::put_in_doubt);
            }
            return;
        }
        let spoken_ms = turns.iter().map(|turn| pace.likely_ms(&turn.text)).sum();
        let length = self.length(&missing, spoken_ms, joined);
        let shortest_ms = spoken_ms * (100 - BETWEEN_REPLIES_PERCENT) / 100;
        let is_stopped = self.parts.iter().any(|part| joined.deliveries[part.delivery].stopped.is_some());
        let could_all_be_said = missing.covered_ms(Span::new(CallMs(0), CallMs(shortest_ms - CUT_SLACK_MS))) == 0;
        if self.is_cut_by_platform && is_stopped && could_all_be_said && missing[0].start > CallMs(0) {
            return;
        }
        let all_letters: i64 = turns.iter().flat_map(|turn| words(&turn.text)).map(weight).sum();
        let mut letters_before = 0;
        for turn in turns {
            let (mut said, mut cut) = (String::new(), Cut::default());
            for word in words(&turn.text) {
                let at = |letters: i64| CallMs(length.likely_ms * letters / all_letters);
                let likely = Span::new(at(letters_before), at(letters_before + weight(word)));
                letters_before += weight(word);
                let doubt_ms = |at: CallMs| at.0 * length.doubt_percent / 100 + CUT_SLACK_MS;
                let reach = likely.padded(doubt_ms(likely.start), doubt_ms(likely.end));
                let is_said = missing.containing(likely.start + likely.len_ms() / 2).is_none();
                if is_said { &mut said } else { &mut cut.unsaid }.push_str(word);
                cut.surely_said.extend((missing.covered_ms(reach) == 0).then_some(word));
                cut.possibly_said.extend((missing.covered_ms(reach) < reach.len_ms()).then_some(word));
            }
            if cut.surely_said != turn.text {
                cut.unsaid.truncate(cut.unsaid.trim_end().len());
                cut.logged = std::mem::replace(&mut turn.text, said.trim().to_owned());
                turn.cut = Some(Box::new(cut));
            }
        }
    }

    /// Whether the audio that went out, or the sound of it, cannot hold all the words. It does not show which are lacking.
    fn is_too_short_for(&self, turns: &[Turn], pace: Pace, joined: Joined) -> bool {
        let of_part = |part: &Part| {
            let delivery = Some(&joined.deliveries[part.delivery]).filter(|it| it.is_pushed() && it.end_known)?;
            let reach = delivery.window().padded(0, LONGEST_TRAVEL_MS);
            let audio = joined.audio.filter(|audio| joined.is_recorded(reach) && !audio.is_doubtful(reach));
            let sound_ms =
                audio.map(|audio| Spans::joined(audio.agent().sound.within(reach), LONGEST_PAUSE_MS).covered_ms(reach));
            Some(delivery.span.len_ms().min(sound_ms.unwrap_or(i64::MAX)))
        };
        let audio_ms: Option<i64> = self.parts.iter().map(of_part).sum();
        let needed_ms: i64 = turns.iter().map(|turn| pace.modest_ms(&turn.text)).sum();
        let is_short =
            |ms: i64| ms * 100 < needed_ms * (100 - BETWEEN_REPLIES_PERCENT) && needed_ms - ms >= LEAST_LACKING_MS;
        !self.parts.is_empty() && audio_ms.is_some_and(is_short)
    }

    /// How long the voice lasts on the recording, when the log gives no length to hold it against.
    fn sounded_ms(&self, joined: Joined) -> Option<i64> {
        let of_part = |part: &Part| {
            let delivery = &joined.deliveries[part.delivery];
            let is_measured = part.fate == Fate::Recorded && delivery.slack_ms == 0 && !delivery.end_known;
            delivery.recorded.filter(|&span| is_measured && joined.is_recorded(span.padded(0, STOPPED_MS)))
        };
        if self.parts.is_empty() {
            self.replies.first()?.most_unlogged_ms
        } else {
            self.parts.iter().map(|it| of_part(it).map(Span::len_ms)).sum()
        }
    }

    /// The stretches that did not reach the caller. One at an edge has no outer end.
    fn missing(&self, joined: Joined) -> Spans {
        if !self.replies.is_empty() && self.replies.iter().all(|reply| reply.is_unplayed) {
            return Spans::joined([ALWAYS], 0);
        }
        let (mut missing, mut before_ms) = (Vec::new(), 0);
        for (nth, part) in self.parts.iter().enumerate() {
            let len_ms = joined.deliveries[part.delivery].span.len_ms();
            let start = if nth == 0 { ALWAYS.start } else { CallMs(before_ms) };
            let end = if nth + 1 == self.parts.len() { ALWAYS.end } else { CallMs(before_ms + len_ms) };
            for Span { start: from, end: until } in missing_of(*part, joined) {
                let at = |ms: CallMs| if ms.0 <= 0 { start } else { ms + before_ms };
                missing.push(Span::new(at(from), if until.0 >= len_ms { end } else { at(until) }));
            }
            before_ms += len_ms;
        }
        let has_short_audio = self.replies.iter().any(|reply| reply.short_audio.is_some());
        missing.extend(has_short_audio.then(|| Span::new(CallMs(before_ms), ALWAYS.end)));
        Spans::joined(missing, 0)
    }

    /// The logged length is the whole's, unless the log stopped counting at the cut: then only the words can tell.
    fn length(&self, missing: &Spans, spoken_ms: i64, joined: Joined) -> Length {
        let deliveries = || self.parts.iter().map(|part| &joined.deliveries[part.delivery]);
        let sent_ms: i64 = deliveries().map(|delivery| delivery.span.len_ms()).sum();
        let logged_ms = sent_ms.max(self.replies.iter().filter_map(|reply| reply.synthesised_ms).sum());
        let has_remainder = missing.covered_ms(Span::new(CallMs(0), CallMs(logged_ms))) > CUT_SLACK_MS;
        let is_cancelled = deliveries().any(|delivery| delivery.stopped.is_some());
        let is_partial = is_cancelled && spoken_ms * 100 > logged_ms * (100 + BETWEEN_REPLIES_PERCENT);
        let by_words = Length { likely_ms: spoken_ms, doubt_percent: BETWEEN_REPLIES_PERCENT };
        if !has_remainder || is_partial || deliveries().any(|delivery| !delivery.end_known) {
            by_words
        } else if deliveries().all(Delivery::is_pushed) {
            Length { likely_ms: logged_ms, doubt_percent: WITHIN_REPLY_PERCENT }
        } else {
            // A transcript's times may take in the silence after its words.
            Length { likely_ms: spoken_ms.min(logged_ms), ..by_words }
        }
    }
}

/// The stretches of one delivery that did not reach the caller.
fn missing_of(part: Part, joined: Joined) -> Vec<Span> {
    let delivery = &joined.deliveries[part.delivery];
    let from = |ms: i64| Span::new(CallMs(ms), ALWAYS.end);
    let recorded = delivery.recorded.filter(|_| joined.audio_by_speaker().is_some());
    let hung_up = joined.call.end.as_ref().and_then(|end| end.at);
    let hung_up = hung_up.filter(|&at| delivery.is_pushed() && delivery.end_known && at < delivery.span.end);
    // A line that is logged as interrupted, with no end, has no time for the interruption either.
    let stopped = delivery.stopped.filter(|&at| at > delivery.span.start || delivery.is_pushed()).or(hung_up);
    let at_server = match part.fate {
        Fate::Silent(_) => Some(from(0)),
        Fate::Shortened(it) if it.edge == Edge::Start => {
            Some(Span::new(CallMs(0), CallMs(it.sent.len_ms() - it.recorded.len_ms())))
        }
        Fate::Shortened(it) => Some(from(it.recorded.len_ms())),
        Fate::Recorded | Fate::Unknown => {
            stopped.map(|at| from(recorded.map_or(at - delivery.span.start, Span::len_ms)))
        }
    };
    let at_carrier = joined.carrier.zip(recorded).into_iter().flat_map(|(carrier, recorded)| {
        let here = carrier.here(Speaker::Agent, recorded);
        let losses = carrier.losses.iter().filter_map(move |loss| Some((loss, loss.span.intersect(here)?)));
        losses.map(move |(loss, span)| {
            let end = if span.end + CUT_SLACK_MS >= here.end { ALWAYS.end } else { CallMs(span.end - here.start) };
            if loss.is_whole && span.len_ms() * 2 > here.len_ms() {
                from(0)
            } else {
                Span::new(CallMs(span.start - here.start), end)
            }
        })
    });
    at_server.into_iter().chain(at_carrier).collect()
}

/// Each with the space after it. A script with no spaces is cut at its punctuation.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|c: char| c.is_whitespace() || matches!(c, '。' | '、' | '，' | '？' | '！'))
}

fn weight(word: &str) -> i64 {
    letters(word) + LETTERS_PER_SPACE
}
