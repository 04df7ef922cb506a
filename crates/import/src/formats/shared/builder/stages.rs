//! The stages that a reply passes through: how long each took, and which failed.

use earwitness_model::call::{CallMs, Push, Signal, SignalKind, Span, Stage, StageTiming, Synthesis};

use super::CallBuilder;

impl CallBuilder {
    /// Adds a stage that ran from `start` for `length_ms`. A figure that is not logged adds nothing.
    pub fn add_timing(&mut self, stage: Stage, start: CallMs, length_ms: Option<i64>, reply_id: Option<&str>) {
        if let Some(length_ms) = length_ms {
            let span = Span::new(start, start + length_ms);
            self.call.stage_timings.push(StageTiming { stage, span, reply_id: reply_id.map(str::to_owned) });
        }
    }

    /// Adds stages that ran one after another from `start`.
    pub fn add_timings_from(&mut self, mut start: CallMs, stages: &[(Stage, Option<i64>)]) {
        for &(stage, length_ms) in stages {
            self.add_timing(stage, start, length_ms, None);
            start = start + length_ms.unwrap_or(0);
        }
    }

    /// Adds stages that ran one after another until `end`, and gives the start of the first.
    pub fn add_timings_until(&mut self, end: CallMs, stages: &[(Stage, Option<i64>)]) -> CallMs {
        let start = end - stages.iter().filter_map(|&(_, length_ms)| length_ms).sum::<i64>();
        self.add_timings_from(start, stages);
        start
    }

    /// Adds a request to the model, and the time to its first output if that is logged.
    pub fn add_model_request(&mut self, at: CallMs, first_output_ms: Option<i64>, reply_id: Option<&str>) {
        let reply = reply_id.map(str::to_owned);
        self.call.signals.push(Signal { reply_id: reply, ..Signal::new(at, SignalKind::ModelRequest, None) });
        self.add_timing(Stage::Model, at, first_output_ms, reply_id);
    }

    /// Adds what synthesis returned: `None` is audio of an unknown length, and 0 is no audio.
    pub fn add_synthesis(&mut self, at: CallMs, duration_ms: Option<i64>, reply_id: Option<&str>) {
        let reply_id = reply_id.map(str::to_owned);
        self.call.syntheses.push(Synthesis { at, duration_ms, reply_id, ..Synthesis::default() });
    }

    /// Adds audio that was sent towards the caller.
    pub fn add_push(&mut self, at: CallMs, duration_ms: Option<i64>, reply_id: Option<&str>) {
        self.call.pushes.push(Push { at, duration_ms, reply_id: reply_id.map(str::to_owned), ..Push::default() });
    }

    pub fn add_error(&mut self, at: CallMs, stage: Option<Stage>, message: Option<&str>, reply_id: Option<&str>) {
        let error = Signal::new(at, SignalKind::Error, message.map(str::to_owned));
        self.call.signals.push(Signal { stage, reply_id: reply_id.map(str::to_owned), ..error });
    }
}
