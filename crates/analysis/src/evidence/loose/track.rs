//! One channel's speech, cut into the pieces from which a line's span is made.

use earwitness_model::call::{CallMs, Span, Spans, Speaker};

/// A line may end where the speaker does not pause, so longer speech is cut up.
const LONGEST_PIECE_MS: i64 = 600;
/// Less of the other party's speech than this is no turn.
const SHORTEST_TURN_MS: i64 = 250;
/// It stands for the pause before the first piece and after the last.
const ENDLESS_PAUSE_MS: i64 = 60_000;

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub span: Span,
    pub pause_before_ms: i64,
    /// Whether the other party spoke in that pause. `None` when that cannot be told.
    pub follows_other: Option<bool>,
    /// Whom it sounds like, on a track that holds both parties.
    pub voice: Option<Speaker>,
}

pub struct Track {
    pub pieces: Vec<Piece>,
}

impl Track {
    /// `other` is the speech of the other channel, when there is one.
    pub fn new(speech: &Spans, other: Option<&Spans>) -> Self {
        let mut pieces: Vec<Piece> = Vec::new();
        for span in speech.iter().flat_map(|&span| even_pieces(span)) {
            let last_end = pieces.last().map(|last| last.span.end);
            let pause = Span::new(last_end.unwrap_or(CallMs(0)), span.start);
            pieces.push(Piece {
                span,
                pause_before_ms: last_end.map_or(ENDLESS_PAUSE_MS, |_| pause.len_ms()),
                follows_other: other.map(|other| other.covered_ms(pause) >= SHORTEST_TURN_MS),
                voice: None,
            });
        }
        Self { pieces }
    }

    /// `voices` are the parts of `speech` that sound like the agent and like the caller.
    pub fn of_voices(speech: &Spans, voices: [&Spans; 2]) -> Self {
        let mut track = Self::new(speech, None);
        for Piece { span, voice, .. } in &mut track.pieces {
            *voice = Speaker::BOTH.into_iter().find(|&it| voices[it as usize].covered_ms(*span) * 2 > span.len_ms());
        }
        track
    }

    pub fn pause_after_ms(&self, piece: usize) -> i64 {
        self.pieces.get(piece + 1).map_or(ENDLESS_PAUSE_MS, |next| next.pause_before_ms)
    }

    pub fn speech_ms(&self) -> i64 {
        self.pieces.iter().map(|piece| piece.span.len_ms()).sum()
    }
}

fn even_pieces(span: Span) -> impl Iterator<Item = Span> {
    let count = (span.len_ms() + LONGEST_PIECE_MS - 1) / LONGEST_PIECE_MS;
    (0..count).map(move |at| {
        Span::new(span.start + span.len_ms() * at / count, span.start + span.len_ms() * (at + 1) / count)
    })
}
