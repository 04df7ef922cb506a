//! Lays a transcript's lines on one track, trying each thing that their stamps could mean.

use earwitness_model::call::{LooseLine, Span, Speaker};

use super::costs::{self, Wanted};
use super::search::{self, Layout};
use super::stamps::{Edge, Reading};
use super::track::Track;

/// Speech without its pauses takes this long for a letter, from the fastest voice to the slowest.
const MS_PER_LETTER: std::ops::RangeInclusive<f32> = 48.0..=85.0;
const USUAL_MS_PER_LETTER: f32 = 65.0;
/// A digit is a word, and so is much of a character in Chinese, Japanese or Korean.
const LETTERS_PER_DIGIT: f32 = 4.5;
const LETTERS_PER_IDEOGRAPH: f32 = 3.0;
const FIRST_IDEOGRAPH: char = '\u{3040}';
/// Even "No." takes a while.
const LETTERS_PER_LINE: f32 = 2.0;

/// By speaker. A live log often stamps what it hears at the end, and what it says at the start.
pub type Readings = [Option<Reading>; 2];

/// A line of the transcript with its place in the conversation.
#[derive(Clone, Copy)]
pub struct TrackLine<'a> {
    pub line: &'a LooseLine,
    pub speaker: Speaker,
    pub follows_other: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Fit {
    pub layout: Layout,
    /// `None` for a speaker whose stamps were of no use.
    pub readings: Readings,
}

pub fn usual_length_ms(text: &str) -> i64 {
    (letters(text) * USUAL_MS_PER_LETTER) as i64
}

fn letters(text: &str) -> f32 {
    let worth = |c: char| match c {
        _ if c.is_numeric() => LETTERS_PER_DIGIT,
        _ if c >= FIRST_IDEOGRAPH => LETTERS_PER_IDEOGRAPH,
        _ => 1.0,
    };
    LETTERS_PER_LINE + text.chars().filter(|c| c.is_alphanumeric()).map(worth).sum::<f32>()
}

pub fn fit(lines: &[TrackLine], track: &Track, counts_from_start: bool) -> Fit {
    let letters: Vec<f32> = lines.iter().map(|it| letters(&it.line.text)).collect();
    let measured_pace = track.speech_ms() as f32 / letters.iter().sum::<f32>().max(1.0);
    let ms_per_letter = measured_pace.clamp(*MS_PER_LETTER.start(), *MS_PER_LETTER.end());
    let fitter = Fitter { lines, track, speech_ms: letters.iter().map(|letters| letters * ms_per_letter).collect() };

    let by_order = fitter.lay([None; 2]);
    if lines.iter().all(|it| it.line.stamp_ms.is_none()) {
        return by_order;
    }
    let mut tried = Vec::new();
    let mut best = by_order.clone();
    let mut attempt = |best: &mut Fit, readings: Readings| {
        if !tried.contains(&readings) {
            tried.push(readings);
            *best = cheaper(std::mem::take(best), fitter.lay(readings));
        }
    };
    attempt(&mut best, fitter.readings_of(&by_order, Reading::fitted));
    for edge in Edge::BOTH {
        let guess = if counts_from_start {
            [Some(Reading { edge, offset_ms: 0 }); 2]
        } else {
            fitter.readings_of(&by_order, |placed| Reading::fitted_to_edge(placed, edge))
        };
        attempt(&mut best, guess);
    }
    let refined = fitter.readings_of(&best, Reading::fitted);
    attempt(&mut best, refined);
    best
}

fn cheaper(first: Fit, second: Fit) -> Fit {
    if second.layout.cost < first.layout.cost { second } else { first }
}

struct Fitter<'a> {
    lines: &'a [TrackLine<'a>],
    track: &'a Track,
    /// By line: how much speech its words should make.
    speech_ms: Vec<f32>,
}

impl Fitter<'_> {
    fn lay(&self, readings: Readings) -> Fit {
        let wanted = |(it, &speech_ms): (&TrackLine, &f32)| Wanted {
            speaker: it.speaker,
            speech_ms,
            follows_other: it.follows_other,
            stamp: readings[it.speaker as usize]
                .zip(it.line.stamp_ms)
                .map(|(reading, stamp_ms)| reading.expected(stamp_ms)),
        };
        let wanted: Vec<Wanted> = self.lines.iter().zip(&self.speech_ms).map(wanted).collect();
        let is_unused = |it: &&TrackLine| it.line.stamp_ms.is_some() && readings[it.speaker as usize].is_none();
        let mut layout = search::lay(&wanted, self.track);
        layout.cost += costs::unused_stamps(self.lines.iter().filter(is_unused).count());
        Fit { layout, readings }
    }

    fn readings_of(&self, fit: &Fit, estimate: impl Fn(&[(i64, Span)]) -> Option<Reading>) -> Readings {
        Speaker::BOTH.map(|speaker| {
            let own = self.lines.iter().zip(&fit.layout.spans).filter(|(it, _)| it.speaker == speaker);
            estimate(&own.filter_map(|(it, span)| it.line.stamp_ms.zip(*span)).collect::<Vec<_>>())
        })
    }
}
