//! The timeline's rows: the log's states, else its turns, else the turns measured on the recording.

use std::collections::HashMap;

use earwitness_model::call::{Call, CallMs, PromptKind, Span, Spans, Speaker, State, TranscriptSource};
use earwitness_model::text::word;

use super::audio::Audio;
use super::deliveries::{Delivery, Origin};
use super::lines::{self, Line};
use super::prompts::Prompt;

/// With no transcript, one speaker's speech is one turn across pauses up to this long.
const SAME_TURN_MS: i64 = 2000;

#[derive(Clone, Debug)]
pub struct Row {
    /// For a turn, a stand-in named like `agent-3`.
    pub state: State,
    /// Counts visits to the same state, from 1.
    pub visit: u32,
    pub span: Span,
    pub turn: Option<Turn>,
    /// The deliveries that are this row's own prompts.
    pub deliveries: Vec<usize>,
    pub prompt: Prompt,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    /// `None` in a mix with no log.
    pub speaker: Option<Speaker>,
    pub span: Span,
    pub text: Option<String>,
    pub source: TranscriptSource,
    pub delivery: Option<usize>,
}

impl Row {
    /// The id, with `#2` on a second visit.
    pub fn name(&self) -> String {
        earwitness_model::text::visit(&self.state.id, self.visit)
    }

    /// It declares a prompt, or the log says that audio went out in it.
    pub fn owes_audio(&self) -> bool {
        self.state.expected_speech.owes_prompt() || self.was_sent()
    }

    pub fn was_sent(&self) -> bool {
        !self.deliveries.is_empty() || self.state.totals.as_ref().is_some_and(|totals| totals.sent == Some(true))
    }

    pub fn speaker(&self) -> Option<Speaker> {
        self.turn.as_ref().and_then(|turn| turn.speaker)
    }
}

/// The call's turns: the log's lines, and for a speaker of whom it has none, the measured ones.
pub fn turns(live: &[Line], recognised: &[Line], unattributed: &[(Span, String)], audio: Option<&Audio>) -> Vec<Turn> {
    let logged = |line: &Line| Turn {
        speaker: Some(line.speaker),
        span: line.span,
        text: Some(line.text.clone()),
        source: line.source,
        delivery: line.delivery,
    };
    let mut turns: Vec<Turn> = live.iter().map(logged).collect();
    for speaker in Speaker::BOTH.into_iter().filter(|&speaker| live.iter().all(|line| line.speaker != speaker)) {
        let Some(audio) = audio.filter(|audio| !audio.is_mixed()) else {
            turns.extend(recognised.iter().filter(|line| line.speaker == speaker).map(logged));
            continue;
        };
        turns.extend(joined(&audio.voice(speaker).turns, &audio.voice(speaker.other()).turns).into_iter().map(
            |span| {
                let is_here =
                    |line: &&Line| line.speaker == speaker && span.padded(300, 300).contains(midpoint(line, audio));
                let text = lines::touching(recognised, span)
                    .filter(is_here)
                    .map(|line| line.text.trim())
                    .collect::<Vec<_>>()
                    .join(" ");
                Turn {
                    speaker: Some(speaker),
                    span,
                    text: Some(text).filter(|text| !text.is_empty()),
                    source: TranscriptSource::Recording,
                    delivery: None,
                }
            },
        ));
    }
    if let Some(mix) = audio.filter(|audio| audio.is_mixed() && turns.is_empty()) {
        let turn = |span, text| Turn { speaker: None, span, text, source: TranscriptSource::Recording, delivery: None };
        turns.extend(unattributed.iter().map(|(span, text)| turn(*span, Some(text.clone()))));
        if turns.is_empty() {
            turns.extend(mix.agent().turns.bridged(700).iter().map(|&span| turn(span, None)));
        }
    }
    turns.sort_by_key(|turn| turn.span.start);
    turns
}

/// The middle of the longest speech in a line, since a recogniser's segment may stretch over silence.
fn midpoint(line: &Line, audio: &Audio) -> CallMs {
    let span = audio.voice(line.speaker).turns.within(line.span).max_by_key(|span| span.len_ms()).unwrap_or(line.span);
    span.start + span.len_ms() / 2
}

fn joined(own: &Spans, other: &Spans) -> Vec<Span> {
    let mut turns = own.to_vec();
    turns.dedup_by(|next, kept| {
        let pause = Span::new(kept.end, next.start);
        let joins =
            pause.len_ms() < SAME_TURN_MS && other.next_from(pause.start).is_none_or(|reply| reply.start >= pause.end);
        if joins {
            kept.end = next.end;
        }
        joins
    });
    turns
}

pub fn rows(call: &Call, turns: &[Turn], deliveries: &[Delivery], end: CallMs) -> Vec<Row> {
    let mut rows = if call.states.is_empty() { of_turns(turns, end) } else { of_states(call, end) };
    if rows.is_empty() {
        rows.push(row(State { id: "call".into(), ..State::default() }, 1, Span::new(CallMs(0), end), None));
    }
    let row_of_turn: HashMap<usize, usize> =
        (rows.iter().enumerate()).filter_map(|(at, row)| Some((row.turn.as_ref()?.delivery?, at))).collect();
    for (index, delivery) in deliveries.iter().enumerate() {
        let owner = match delivery.origin {
            Origin::Pushed { state: Some(state), .. } => state,
            _ => row_of_turn.get(&index).copied().unwrap_or_else(|| row_of_audio(&rows, delivery.window())),
        };
        rows[owner].deliveries.push(index);
    }
    rows
}

/// Audio is pushed a little before its transcript line begins, so among turns it is the agent's that it overlaps most.
fn row_of_audio(rows: &[Row], audio: Span) -> usize {
    let first = row_at(rows, audio.start);
    let shared_ms = |row: usize| {
        let turn = rows[row].turn.as_ref().filter(|turn| turn.speaker == Some(Speaker::Agent));
        turn.map_or(0, |turn| turn.span.overlap_ms(audio))
    };
    (first..=row_at(rows, audio.end)).min_by_key(|&row| -shared_ms(row)).unwrap_or(first)
}

/// The row that is current at `at`; the first one before any has begun.
pub fn row_at(rows: &[Row], at: CallMs) -> usize {
    rows.partition_point(|row| row.span.start <= at).saturating_sub(1)
}

fn row(state: State, visit: u32, span: Span, turn: Option<Turn>) -> Row {
    Row { state, visit, span, turn, deliveries: Vec::new(), prompt: Prompt::default() }
}

fn of_states(call: &Call, end: CallMs) -> Vec<Row> {
    let mut visits: HashMap<&str, u32> = HashMap::new();
    let mut rows = Vec::new();
    for (index, state) in call.states.iter().enumerate() {
        let visit = visits.entry(&state.id).and_modify(|visit| *visit += 1).or_insert(1);
        let next = call.states.get(index + 1).map_or(end, |next| next.entered);
        let span = Span::new(state.entered, state.exited.map_or(next, |exited| exited.min(next)));
        rows.push(row(state.clone(), *visit, span, None));
    }
    rows
}

/// A turn's row runs on to the next turn, so that the silence after it can be seen and recognised.
fn of_turns(turns: &[Turn], end: CallMs) -> Vec<Row> {
    let mut counts: HashMap<Option<Speaker>, u32> = HashMap::new();
    let mut rows = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        let number = counts.entry(turn.speaker).and_modify(|count| *count += 1).or_insert(1);
        let id = format!("{}-{number}", turn.speaker.map_or("speech".to_owned(), |speaker| word(&speaker)));
        let mut state = State { id, entered: turn.span.start, ..State::default() };
        if turn.speaker == Some(Speaker::Agent) && turn.delivery.is_some() {
            state.expected_speech.kind = Some(PromptKind::Dynamic);
            state.expected_speech.text.clone_from(&turn.text);
        }
        let next = turns.get(index + 1).map_or(end, |next| next.span.start);
        rows.push(row(state, 1, Span::new(turn.span.start, next.max(turn.span.end)), Some(turn.clone())));
    }
    rows
}
