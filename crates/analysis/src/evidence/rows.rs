//! The timeline's rows: the log's states, else its turns, else the turns measured on the recording.

use std::collections::HashMap;

use earwitness_model::call::{Call, CallMs, PromptKind, Span, Speaker, State};

use super::deliveries::Origin;
use super::prompts::Prompt;
use super::replies::Reply;
use super::{Joined, Turn};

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
    /// The replies that begin in it or are its own.
    pub replies: Vec<usize>,
    pub prompt: Prompt,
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

/// Their prompts are not judged yet.
pub fn rows(joined: Joined, turns: &[Turn], replies: &[Reply]) -> Vec<Row> {
    let Joined { call, deliveries, end, .. } = joined;
    let mut rows = if call.states.is_empty() { of_turns(turns, end) } else { of_states(call, end) };
    if rows.is_empty() {
        rows.push(row(State { id: "call".into(), ..State::default() }, 1, Span::new(CallMs(0), end), None));
    }
    let row_of_turn: HashMap<usize, usize> =
        (rows.iter().enumerate()).filter_map(|(at, row)| Some((row.turn.as_ref()?.delivery?, at))).collect();
    let mut owners = Vec::new();
    for (index, delivery) in deliveries.iter().enumerate() {
        let owner = match delivery.origin {
            Origin::Pushed { state: Some(state), .. } => state,
            _ => row_of_turn.get(&index).copied().unwrap_or_else(|| row_of_audio(&rows, joined.window_of(index))),
        };
        rows[owner].deliveries.push(index);
        owners.push(owner);
    }
    for (index, reply) in replies.iter().enumerate() {
        let owner = reply.deliveries().next().map_or_else(|| row_at(&rows, reply.span.start), |first| owners[first]);
        rows[owner].replies.push(index);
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
    Row { state, visit, span, turn, deliveries: Vec::new(), replies: Vec::new(), prompt: Prompt::default() }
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
    let turns: Vec<&Turn> = turns.iter().filter(|turn| !turn.is_withheld()).collect();
    let mut rows = Vec::new();
    for (index, &turn) in turns.iter().enumerate() {
        let mut state = State { id: turn.id.clone(), entered: turn.span.start, ..State::default() };
        if turn.is_by(Speaker::Agent) && turn.delivery.is_some() {
            state.expected_speech.kind = Some(PromptKind::Dynamic);
            state.expected_speech.text = Some(turn.logged_text().to_owned());
        }
        let next = turns.get(index + 1).map_or(end, |next| next.span.start);
        rows.push(row(state, 1, Span::new(turn.span.start, next.max(turn.span.end)), Some(turn.clone())));
    }
    rows
}
