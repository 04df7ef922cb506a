//! Which findings are cases of one problem.

use std::collections::{BTreeMap, BTreeSet};

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::Harm;
use earwitness_model::call::Stage;
use earwitness_model::code::{Code, FindingName};
use serde::Serialize;

use crate::stats::digest::{CallDigest, Case, Wait, WaitPart};

/// A fault that occurs in more states than this is not the fault of any of them.
const MOST_STATES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ProblemKey {
    pub code: Code,
    pub rule: Option<String>,
    /// One that the user asked of a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    pub stage: Option<Stage>,
    pub tool: Option<String>,
    pub state: Option<String>,
}

/// A case, with the index of its call.
#[derive(Clone, Copy, Debug)]
pub struct CaseOf<'a> {
    pub call: usize,
    pub case: &'a Case,
}

impl ProblemKey {
    pub fn whole(code: Code, rule: Option<String>) -> Self {
        Self { code, rule, question: None, stage: None, tool: None, state: None }
    }

    fn in_any_state(case: &Case, stage: Option<Stage>) -> Self {
        if case.question.is_some() {
            return Self { question: case.question.clone(), ..Self::whole(case.code, None) };
        }
        // A silence names the tool that ran in it even when the tool was quick.
        let is_bystander = case.code == Code::DeadAir && stage != Some(Stage::Tool);
        let tool = case.tool.clone().filter(|_| !is_bystander);
        Self { stage, tool, ..Self::whole(case.code, case.rule.clone()) }
    }

    pub fn finding_name(&self) -> FindingName {
        self.question.clone().map_or_else(|| FindingName::of(self.code, self.rule.as_deref()), FindingName::Question)
    }

    /// `DEAD_AIR (tool find_slots, in confirm)`.
    pub fn title(&self) -> String {
        let name = self.rule.as_ref().map_or_else(|| self.finding_name().to_string(), |id| format!("rule {id}"));
        name + &self.qualifier()
    }

    /// As the title, but with what it meant for the caller in place of the code.
    pub fn plain_title(&self) -> String {
        if self.rule.is_some() || self.question.is_some() {
            self.title()
        } else {
            checks::of(self.code).title.to_owned() + &self.qualifier()
        }
    }

    fn qualifier(&self) -> String {
        let stage_says_more = |&stage: &Stage| earwitness_analysis::checks::of(self.code).stages != [stage];
        let stage = self.stage.filter(stage_says_more).filter(|&stage| stage != Stage::Tool || self.tool.is_none());
        let details = [
            stage.map(|stage| stage.words().to_owned()),
            self.tool.as_ref().map(|tool| format!("tool {tool}")),
            self.state.as_ref().filter(|&state| Some(state) != self.tool.as_ref()).map(|state| format!("in {state}")),
        ];
        let details: Vec<String> = details.into_iter().flatten().collect();
        if details.is_empty() { String::new() } else { format!(" ({})", details.join(", ")) }
    }
}

/// Each problem's cases in the order of their calls, those rejected by ear included.
pub fn group<'a>(calls: &[&'a CallDigest]) -> BTreeMap<ProblemKey, Vec<CaseOf<'a>>> {
    let cases =
        calls.iter().enumerate().flat_map(|(call, digest)| digest.cases.iter().map(move |case| CaseOf { call, case }));
    let stage_of = |it: &CaseOf| it.case.stage.filter(|&stage| is_mainly_due_to(stage, it.case, calls[it.call]));
    let silences: BTreeSet<_> =
        cases.clone().filter(|it| it.case.code == Code::DeadAir).map(|it| stage_of(&it)).collect();
    // Silences with one clear cause and silences with none are one problem, whose picture shows where the time goes.
    let is_one_silence = silences.len() == 2 && silences.contains(&None);
    let mut in_any_state: BTreeMap<ProblemKey, Vec<CaseOf>> = BTreeMap::new();
    for it in cases {
        let stage = stage_of(&it).filter(|_| !(is_one_silence && it.case.code == Code::DeadAir));
        in_any_state.entry(ProblemKey::in_any_state(it.case, stage)).or_default().push(it);
    }
    let mut problems: BTreeMap<ProblemKey, Vec<CaseOf>> = BTreeMap::new();
    for (key, cases) in in_any_state {
        let states: BTreeSet<_> = cases.iter().map(|it| &it.case.state).collect();
        if states.len() > MOST_STATES || key.question.is_some() {
            problems.insert(key, cases);
            continue;
        }
        for it in cases {
            problems.entry(ProblemKey { state: it.case.state.clone(), ..key.clone() }).or_default().push(it);
        }
    }
    problems
}

/// A slow reply is blamed on its longest stage, which may be only narrowly the longest.
fn is_mainly_due_to(stage: Stage, case: &Case, call: &CallDigest) -> bool {
    let is_slow_reply = Harm::of(case.code, case.severity) == Harm::SlowReply;
    let wait = case.exchange.and_then(|nth| call.exchanges[nth].wait).filter(|_| is_slow_reply);
    let took = |wait: Wait| Some((wait.part_ms(WaitPart::of(stage)?)?, wait.total_ms));
    wait.and_then(took).is_none_or(|(stage_ms, total_ms)| stage_ms * 2 > total_ms)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(states: &[&str]) -> Vec<String> {
        let mut call = CallDigest::numbered(1);
        for state in states {
            call.add_case(Code::DeadAir, 1, 5000).state = Some((*state).to_owned());
        }
        group(&[&call]).keys().map(ProblemKey::title).collect()
    }

    #[test]
    fn a_fault_in_every_state_is_one_problem() {
        assert_eq!(titles(&["pay", "greet", "pay"]), ["DEAD_AIR (in greet)", "DEAD_AIR (in pay)"]);
        assert_eq!(titles(&["greet", "find", "pay", "part"]), ["DEAD_AIR"]);
    }

    #[test]
    fn a_stage_that_was_narrowly_the_longest_makes_no_problem_of_its_own() {
        let mut call = CallDigest::numbered(1);
        let waits = [(Stage::Model, 4000), (Stage::TurnDetection, 2200), (Stage::Transcription, 1400)];
        for (exchange, (stage, stage_ms)) in waits.into_iter().enumerate() {
            call.add_case(Code::DeadAir, exchange, 5000).stage = Some(stage);
            let parts_ms = WaitPart::ALL.map(|part| (WaitPart::of(stage) == Some(part)).then_some(stage_ms));
            call.exchanges[exchange].wait = Some(Wait { total_ms: 5000, parts_ms });
        }
        assert_eq!(group(&[&call]).keys().map(ProblemKey::title).collect::<Vec<_>>(), ["DEAD_AIR"]);
    }

    #[test]
    fn a_silence_is_a_tools_problem_only_when_the_tool_was_slow() {
        let mut call = CallDigest::numbered(1);
        for (stage, tool) in [(None, "find"), (Some(Stage::Model), "book"), (Some(Stage::Tool), "book")] {
            let case = call.add_case(Code::DeadAir, 1, 5000);
            (case.stage, case.tool) = (stage, Some(tool.to_owned()));
        }
        let titles: Vec<_> = group(&[&call]).keys().map(ProblemKey::title).collect();
        assert_eq!(titles, ["DEAD_AIR", "DEAD_AIR (the model)", "DEAD_AIR (tool book)"]);
    }
}
