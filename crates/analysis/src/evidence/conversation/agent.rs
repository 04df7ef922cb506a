//! The agent's turns: its transcript, what it generated that no transcript has, and how much of each was played.

use std::collections::HashSet;

use earwitness_model::call::{AudioSource, CallMs, Generation, Span, Spans, Speaker, Timing};

use super::played::Playout;
use super::turn::{Cut, Turn, indices_touching, touching};
use crate::evidence::Joined;
use crate::evidence::deliveries::Origin;
use crate::evidence::pace::{letters, spoken_ms};
use crate::evidence::replies::{Part, Replies, Reply};
use crate::wording::{has_words, shared_words, words};

/// A transcript's line may be stamped this long before its text was, and that long after.
const LINE_NEAR_TEXT_MS: (i64, i64) = (2000, 15_000);
/// A transcript has a text when it has this share of its words, or is made to that share of them.
const TEXT_IN_TRANSCRIPT: f32 = 0.6;
const TRANSCRIPT_IN_TEXT: f32 = 0.8;
/// A platform may log the unplayed rest of a line this far from the line.
const REST_NEAR_LINE_MS: i64 = 15_000;

/// `lines` are the live transcript of both speakers. The result is in order.
pub fn with_played_words(mut lines: Vec<Turn>, recognised: &[Turn], replies: &Replies, joined: Joined) -> Vec<Turn> {
    // Texts that were queued together went out as one stretch of audio.
    let shares_audio = |one: &Reply, next: &Reply| one.deliveries().any(|it| next.deliveries().any(|own| own == it));
    let groups: Vec<&[Reply]> = replies.all.chunk_by(shares_audio).collect();
    let mut added = Vec::new();
    for (group, own) in groups.iter().zip(own_lines(&groups, &lines, joined)) {
        let mut generated = generated_turn(group, joined).filter(|turn| !is_transcribed(turn, group, &own, &lines));
        let mut turns: Vec<Turn> = own.iter().map(|&at| lines[at].clone()).collect();
        cut_to_what_was_played(&mut turns, group, replies, joined);
        cut_to_what_was_played(generated.as_mut_slice(), group, replies, joined);
        own.into_iter().zip(turns).for_each(|(at, turn)| lines[at] = turn);
        added.extend(generated);
    }
    let clips = clip_turns(&added, &lines, replies, joined);
    doubt_unplaced_lines(&mut lines, joined);
    lines.extend(added.into_iter().chain(clips));
    lines.sort_by_key(|turn| turn.span.start);
    add_recognised(&mut lines, recognised, joined);
    add_suppressed(&mut lines, joined);
    lines
}

fn generated_text(group: &[Reply]) -> String {
    let texts = group.iter().filter(|reply| reply.generated.is_some()).filter_map(|reply| reply.text.as_deref());
    texts.map(str::trim).collect::<Vec<_>>().join(" ")
}

fn parts_of(group: &[Reply]) -> Vec<Part> {
    let mut parts: Vec<Part> = group.iter().flat_map(|reply| &reply.parts).copied().collect();
    parts.dedup_by_key(|part| part.delivery);
    parts
}

/// For each group, the indices of the agent's lines that tell of it: those that lie on its audio, or else have its words.
fn own_lines(groups: &[&[Reply]], lines: &[Turn], joined: Joined) -> Vec<Vec<usize>> {
    let mut owners: Vec<Option<(i64, usize)>> = vec![None; lines.len()];
    for (index, group) in groups.iter().enumerate() {
        let (text, parts) = (generated_text(group), parts_of(group));
        let audio: Vec<Span> = parts.iter().map(|part| joined.window_of(part.delivery)).collect();
        let near_text = group[0].generated.map(|span| near(span.start));
        let spans = parts.iter().map(|part| joined.deliveries[part.delivery].span).chain(audio.iter().copied());
        let reach = spans.chain(near_text).reduce(|a, b| Span::new(a.start.min(b.start), a.end.max(b.end)));
        for at in reach.into_iter().flat_map(|reach| indices_touching(lines, reach)) {
            let line = &lines[at];
            let shared_ms: i64 = audio.iter().filter(|_| line.timed).map(|it| it.overlap_ms(line.span)).sum();
            let claim = match line.delivery {
                _ if !line.is_by(Speaker::Agent) => None,
                Some(delivery) => parts.iter().any(|part| part.delivery == delivery).then_some(i64::MAX),
                None if shared_ms > 0 => Some(shared_ms),
                // Words alone are a weaker claim than any shared audio, and the nearer text has the better one.
                None => is_same_text(&text, &line.text).then(|| -(line.span.start - group[0].span.start).abs()),
            };
            owners[at] = owners[at].max(claim.map(|claim| (claim, index)));
        }
    }
    let mut own = vec![Vec::new(); groups.len()];
    for (at, (_, owner)) in owners.into_iter().enumerate().filter_map(|(at, owner)| Some((at, owner?))) {
        own[owner].push(at);
    }
    own
}

fn near(generated: CallMs) -> Span {
    Span::new(generated - LINE_NEAR_TEXT_MS.0, generated + LINE_NEAR_TEXT_MS.1)
}

fn is_same_text(text: &str, transcript: &str) -> bool {
    shared_words(text, transcript) >= TEXT_IN_TRANSCRIPT || shared_words(transcript, text) >= TRANSCRIPT_IN_TEXT
}

fn text_of<'a>(lines: impl Iterator<Item = &'a Turn>) -> String {
    lines.filter(|line| line.is_by(Speaker::Agent)).map(Turn::logged_text).collect::<Vec<_>>().join(" ")
}

/// One line may tell of several replies that were played. A line that lies on other audio tells of none of them.
fn is_transcribed(turn: &Turn, group: &[Reply], own: &[usize], lines: &[Turn]) -> bool {
    let was_played = group.iter().any(|reply| !reply.is_unplayed);
    let may_tell_of_it = |line: &&Turn| !(turn.timed && line.timed) || line.span.overlap_ms(turn.span) > 0;
    is_same_text(&turn.text, &text_of(own.iter().map(|&at| &lines[at])))
        || (was_played && is_same_text(&turn.text, &text_of(touching(lines, near(turn.at)).filter(may_tell_of_it))))
}

fn agent_turn(text: String, at: CallMs, parts: &[Part], joined: Joined) -> Turn {
    let windows = parts.iter().map(|part| joined.window_of(part.delivery));
    let audio = windows.reduce(|first, later| Span::new(first.start, later.end));
    // With no audio of its own it takes the time of its words, but none of another reply's.
    let next_audio = joined.deliveries.get(joined.deliveries.partition_point(|it| it.span.start <= at));
    let unsent_end = next_audio.map_or(CallMs(i64::MAX), |next| next.window().start).min(at + spoken_ms(&text));
    Turn {
        speaker: Some(Speaker::Agent),
        at,
        span: audio.unwrap_or(Span::new(at, unsent_end.max(at + 1))),
        timed: audio.is_some(),
        delivery: parts.first().map(|part| part.delivery),
        text,
        ..Turn::default()
    }
}

fn generated_turn(group: &[Reply], joined: Joined) -> Option<Turn> {
    let at = group.iter().find_map(|reply| reply.generated)?.start;
    let text = Some(generated_text(group)).filter(|text| !text.is_empty())?;
    Some(agent_turn(text, at, &parts_of(group), joined))
}

/// `turns` are one account of the group's words, in order.
fn cut_to_what_was_played(turns: &mut [Turn], group: &[Reply], replies: &Replies, joined: Joined) {
    let parts = parts_of(group);
    let is_own_delivery = |turn: &Turn| turn.delivery.is_some_and(|it| !joined.deliveries[it].is_pushed());
    if turns.iter().all(is_own_delivery) {
        for turn in turns {
            let own: Vec<Part> = parts.iter().copied().filter(|part| Some(part.delivery) == turn.delivery).collect();
            let playout = Playout { parts: &own, replies: &[], is_cut_by_platform: turn.interrupted };
            playout.apply(std::slice::from_mut(turn), replies.pace, joined);
        }
        return;
    }
    let (generated, transcribed) = (generated_text(group), text_of(turns.iter()));
    let is_stopped = parts.iter().any(|part| joined.deliveries[part.delivery].stopped.is_some());
    let is_interrupted = is_stopped || turns.iter().any(|turn| turn.interrupted);
    let is_cut_by_platform = letters(&transcribed) < letters(&generated) || turns.iter().any(|turn| turn.interrupted);
    let rest =
        generated.strip_prefix(transcribed.trim_end_matches(['.', '…', '-', ' '])).filter(|rest| has_words(rest));
    let rest = rest.map(|rest| rest.trim_start_matches(|c: char| !c.is_alphanumeric()));
    // A transcript that stops early in a reply that nothing stopped has only left the rest out.
    if let Some((last, rest)) = turns.last_mut().zip(rest).filter(|_| !is_interrupted && !parts.is_empty()) {
        last.text.extend([" ", rest]);
    }
    Playout { parts: &parts, replies: group, is_cut_by_platform }.apply(turns, replies.pace, joined);
    if let Some(last) = turns.last_mut() {
        last.interrupted |= is_stopped;
        add_unsaid(last, rest.filter(|_| is_interrupted).unwrap_or_default());
    }
}

/// A recorded clip is taken for its state's expected text, if nothing generated there was spoken.
fn clip_turns(generated: &[Turn], lines: &[Turn], replies: &Replies, joined: Joined) -> Vec<Turn> {
    let state_of = |delivery: usize| match joined.deliveries[delivery].origin {
        Origin::Pushed { state, .. } => state,
        Origin::Spoken(_) => None,
    };
    let mut prompted: HashSet<usize> = generated.iter().filter_map(|turn| state_of(turn.delivery?)).collect();
    let mut clips = Vec::new();
    for part in replies.all.iter().flat_map(|reply| &reply.parts) {
        let delivery = &joined.deliveries[part.delivery];
        if let Origin::Pushed { state: Some(state), source: Some(AudioSource::Deterministic) } = delivery.origin
            && let Some(text) = &joined.call.states[state].expected_speech.text
            && prompted.insert(state)
            && !is_same_text(text, &text_of(touching(lines, near(delivery.span.start))))
        {
            let mut turn = [agent_turn(text.clone(), delivery.span.start, &[*part], joined)];
            Playout { parts: &[*part], replies: &[], is_cut_by_platform: false }.apply(&mut turn, replies.pace, joined);
            clips.extend(turn.map(|turn| Turn { interrupted: delivery.stopped.is_some(), ..turn }));
        }
    }
    clips
}

/// A home-made transcript's line for which no speech was found may have been said, or only written.
fn doubt_unplaced_lines(lines: &mut [Turn], joined: Joined) {
    let is_placed = joined.call.utterances.iter().any(|it| matches!(it.timing, Timing::Placed(_)) && it.slack_ms == 0);
    if is_placed && joined.audio_by_speaker().is_some() {
        lines.iter_mut().filter(|line| line.is_by(Speaker::Agent) && !line.timed).for_each(Turn::put_in_doubt);
    }
}

/// Audio that was sent with no words in the log has those that were recognised in it.
fn add_recognised(turns: &mut Vec<Turn>, recognised: &[Turn], joined: Joined) {
    let is_agents = |turn: &Turn| turn.is_by(Speaker::Agent);
    if recognised.is_empty() || !turns.iter().any(is_agents) {
        return;
    }
    let windows = (0..joined.deliveries.len()).map(|delivery| joined.window_of(delivery));
    let has_words = |&window: &Span| {
        touching(turns, window).any(|it| is_agents(it) && it.span.overlap_ms(window) * 2 > it.span.len_ms())
    };
    let wordless = Spans::joined(windows.filter(|window| !has_words(window)), 0);
    let lies_in_one = |line: &&Turn| is_agents(line) && wordless.covered_ms(line.span) * 2 > line.span.len_ms();
    turns.extend(recognised.iter().filter(lies_in_one).cloned());
    turns.sort_by_key(|turn| turn.span.start);
}

/// Suppressed text is the rest of an interrupted turn, or else a turn that was withheld. It is neither when a recorded
/// clip said the same in its place.
fn add_suppressed(turns: &mut Vec<Turn>, joined: Joined) {
    let mut withheld = Vec::new();
    for Generation { at, text, .. } in joined.call.generations.iter().filter(|generation| generation.suppressed) {
        let Some(text) = text.as_deref().map(str::trim).filter(|text| !text.is_empty()) else { continue };
        let near = indices_touching(turns, Span::new(*at, *at).padded(REST_NEAR_LINE_MS, REST_NEAR_LINE_MS));
        let distance_ms = |turn: &Turn| (turn.span.start - *at).max(*at - turn.span.end);
        let nearest = near.filter(|&it| turns[it].is_by(Speaker::Agent)).min_by_key(|&it| distance_ms(&turns[it]));
        let is_its_clip = |turn: &Turn| turn.is_by(Speaker::Agent) && words(&turn.text) == words(text);
        if touching(turns, Span::new(*at, *at + REST_NEAR_LINE_MS)).any(is_its_clip)
            && !nearest.is_some_and(|it| turns[it].interrupted)
        {
            continue;
        }
        if let Some(index) = nearest.filter(|&it| turns[it].interrupted && turns[it].unsaid().is_none()) {
            add_unsaid(&mut turns[index], text);
        } else {
            let mut turn = agent_turn(String::new(), *at, &[], joined);
            add_unsaid(&mut turn, text);
            withheld.push(turn);
        }
    }
    turns.extend(withheld);
    turns.sort_by_key(|turn| turn.span.start);
}

fn add_unsaid(turn: &mut Turn, rest: &str) {
    if !rest.is_empty() {
        let said = || turn.text.clone();
        let whole =
            || Box::new(Cut { logged: said(), unsaid: String::new(), surely_said: said(), possibly_said: said() });
        let cut = turn.cut.get_or_insert_with(whole);
        cut.unsaid.extend([if cut.unsaid.is_empty() { "" } else { " " }, rest]);
    }
}
