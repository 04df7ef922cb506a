//! Words for which stage made a silence long, and what to do about it.

use earwitness_model::call::{Signal, SignalKind};
use earwitness_model::text::{duration, quote};

use crate::checks::blame::what_to_log;
use crate::checks::{Hit, Stage};
use crate::evidence::Evidence;
use crate::evidence::deliveries::LONGEST_TRAVEL_MS;
use crate::evidence::unanswered::Halt;
use crate::evidence::waits::{WAIT_STAGES, Wait};

/// A smaller share is not worth a place in a sentence.
const LEAST_SHOWN_MS: i64 = 100;

/// Adds to a hit on a silence where its time went or why no reply came, the stage to blame, and the fix.
pub fn blame(hit: Hit, wait: &Wait, halt: Option<Halt>, evidence: &Evidence) -> Hit {
    if let Some(held_ms) = held_after_sending_ms(wait, evidence) {
        return blame_the_way_out(hit, held_ms);
    }
    let error = match halt {
        Some(Halt::Error(error)) => Some(error),
        _ => logged_error(wait, evidence),
    };
    let (why, halt_fix) = halt.and_then(describe_halt).unzip();
    let stage = halt.and_then(Halt::stage).or(error.and_then(|error| error.stage)).or(wait.slowest());
    let sentences = [Some(hit.message.clone()), why.or_else(|| shares(wait)), error.map(describe_error)];
    let message = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let stages = stage.map_or_else(|| candidates(wait, evidence), |stage| vec![stage]);
    let fix = match (halt_fix, stage, error) {
        (Some(fix), ..) => fix.to_owned(),
        (_, Some(stage), Some(_)) => {
            format!("Mend the error in {}, and have the agent say something when it happens.", stage.words())
        }
        (_, Some(stage), None) => advice(stage, wait.tool.as_deref()),
        (_, None, _) => match what_to_log(&stages, evidence) {
            Some(what) => format!("{} To tell which, {what}.", super::dead_air::CHECK.fix),
            None => super::dead_air::CHECK.fix.to_owned(),
        },
    };
    let tool = match halt {
        Some(Halt::ToolStillRunning(tool)) => Some(tool.name.as_str()),
        _ => wait.tool.as_deref(),
    };
    Hit { message, fix: Some(fix), ..hit.blaming(&stages).with_tool(tool) }
}

/// How long the reply that ends the wait took from being sent to being heard, if that is most of the wait.
fn held_after_sending_ms(wait: &Wait, evidence: &Evidence) -> Option<i64> {
    let sent_by_then = &evidence.deliveries[..evidence.deliveries.partition_point(|it| it.span.start < wait.span.end)];
    let reply = sent_by_then.last().filter(|it| it.is_pushed() && it.span.start >= wait.span.start)?;
    let heard = reply.recorded.filter(|sound| (sound.start - wait.span.end).abs() <= LONGEST_TRAVEL_MS)?;
    // A reply of which only the end is heard was not held up.
    let is_whole = heard.end - reply.span.end > LONGEST_TRAVEL_MS;
    Some(heard.start - reply.span.start).filter(|held_ms| is_whole && held_ms * 2 > wait.span.len_ms())
}

fn blame_the_way_out(hit: Hit, held_ms: i64) -> Hit {
    let message = format!("{} The reply reached the recording {} after it was sent.", hit.message, duration(held_ms));
    let fix =
        "Find the buffer after the agent that holds its audio. If the delay grows, audio is sent faster than it plays.";
    Hit { message, fix: Some(fix.to_owned()), ..hit.blaming(&[Stage::Transport, Stage::Carrier]) }
}

/// What the log shows, and the fix. An error and a slow tool have words of their own.
fn describe_halt(halt: Halt) -> Option<(String, &'static str)> {
    let (why, fix) = match halt {
        Halt::Error(_) | Halt::ToolStillRunning(_) | Halt::LeftTheCall => return None,
        Halt::EmptyCompletion => (
            "The model finished with no words.",
            "Ask the model again when it returns nothing, or have the agent say something.",
        ),
        Halt::NoCompletion => (
            "The model was asked, and gave no words.",
            "Give the model a time limit, and have the agent say something when it returns nothing.",
        ),
        Halt::NoRequest => (
            "The model was never asked for a reply.",
            "Ask the model for a reply after each of the caller's turns, each tool's result and each change of state.",
        ),
        Halt::NoEndOfTurn => (
            "The pipeline never decided that the caller had finished.",
            "Shorten the longest wait for the end of the caller's turn.",
        ),
    };
    Some((why.to_owned(), fix))
}

fn logged_error<'a>(wait: &Wait, evidence: &'a Evidence) -> Option<&'a Signal> {
    let during = evidence.call.signals_in(wait.span).iter();
    during
        .filter(|it| it.kind == SignalKind::Error && it.stage != Some(Stage::Recorder))
        .min_by_key(|it| it.stage.is_none())
}

fn describe_error(error: &Signal) -> String {
    let place = error.stage.map_or(String::new(), |stage| format!(" in {}", stage.words()));
    let reason = error.detail.as_deref().map_or(String::new(), |reason| format!(": {}", quote(reason)));
    format!("The log has an error{place}{reason}.")
}

/// `Of that, the model took 3.8 s, and find_events 214 ms.` The longest comes first.
fn shares(wait: &Wait) -> Option<String> {
    let mut shares: Vec<(Stage, i64)> = wait.stage_ms.iter().map(|(&stage, &ms)| (stage, ms)).collect();
    shares.retain(|&(stage, ms)| ms >= LEAST_SHOWN_MS || stage == Stage::Tool);
    shares.sort_by_key(|&(_, ms)| std::cmp::Reverse(ms));
    let name = |stage: Stage| wait.tool.as_deref().filter(|_| stage == Stage::Tool).unwrap_or(stage.words());
    let (&(first, first_ms), rest) = shares.split_first()?;
    let mut parts = vec![format!("{} took {}", name(first), duration(first_ms))];
    parts.extend(rest.iter().map(|&(stage, ms)| format!("{} {}", name(stage), duration(ms))));
    let unexplained_ms = wait.unexplained_ms();
    let unexplained = if unexplained_ms >= LEAST_SHOWN_MS {
        format!("; {} is unexplained", duration(unexplained_ms))
    } else {
        String::new()
    };
    Some(format!("Of that, {}{unexplained}.", parts.join(", ")))
}

/// Time that no logged stage explains went to one that is not logged, or else was lost on the way out.
fn candidates(wait: &Wait, evidence: &Evidence) -> Vec<Stage> {
    let is_unlogged = |stage: &Stage| match stage {
        Stage::Tool => evidence.call.tool_calls.is_empty() && evidence.call.declared_tools.is_none(),
        _ => !wait.stage_ms.contains_key(stage),
    };
    let mut stages: Vec<Stage> = WAIT_STAGES.into_iter().filter(is_unlogged).collect();
    if stages.len() < 2 {
        stages.extend([Stage::Pipeline, Stage::Transport]);
    }
    stages.sort_unstable();
    stages
}

fn advice(stage: Stage, tool: Option<&str>) -> String {
    match (stage, tool) {
        (Stage::TurnDetection, _) => "Shorten the longest wait for the end of the caller's turn.".to_owned(),
        (Stage::Transcription, _) => {
            "Use streaming transcription, and have it finalise as soon as the caller stops.".to_owned()
        }
        (Stage::Tool, Some(tool)) => format!("Speed up {tool}, or have the agent say \"one moment\" before it."),
        (Stage::Model, Some(tool)) => {
            format!(
                "The model is asked twice around a tool, such as {tool}. Have the agent say \"one moment\" before a tool, and keep results short."
            )
        }
        (Stage::Model, None) => "Use a faster model or a shorter context, and stream its text to synthesis.".to_owned(),
        (Stage::Tts, _) => "Stream the speech, and begin with the reply's first sentence.".to_owned(),
        (stage, _) => format!("Speed up {}.", stage.words()),
    }
}
