//! Holds a call to the user's rules.

use earwitness_analysis::diagnosis::Analysis;
use earwitness_analysis::rules::{Rule, RuleOutcome, RuleResult};
use earwitness_model::code::Code;
use earwitness_model::config::Level;
use earwitness_model::error::Result;
use earwitness_model::text::hex;
use sha2::{Digest, Sha256};

use super::Diagnoser;

impl Diagnoser {
    /// A saved report keeps its answer to each rule that it knows. Other rules are tried on its words and tool calls.
    pub(super) fn hold_to_rules(&self, mut analysis: Analysis) -> Result<Analysis> {
        let rules = self.rule_book.rules_of(&analysis.source)?;
        if self.config.severities.get(&Code::RuleBroken) == Some(&Level::Off) {
            analysis.detection.rules.clear();
            analysis.detection.rule_versions.clear();
            return Ok(analysis);
        }
        for rule in rules.iter() {
            let is_answered = rule.question().is_some_and(|it| analysis.evidence.opinions.answer_to(it).is_some());
            let saved = analysis.detection.rules.get(&rule.id);
            if saved.is_none_or(|&result| result == RuleResult::NotChecked && is_answered) {
                let outcome = rule.judge(&analysis.evidence, analysis.evidence.is_still_being_written);
                if let (Some(question), RuleOutcome::Applies(_)) = (rule.question(), &outcome) {
                    analysis.note_question_of_rule(question);
                }
                analysis.detection.add_ruling(&rule.id, outcome);
                analysis.detection.rule_versions.insert(rule.id.clone(), version(rule));
            }
        }
        crate::secrets::hide_in_rulings(&mut analysis.detection);
        Ok(analysis)
    }
}

/// A rule may hold a test account's PIN, which could be guessed from its hash, so secrets are hidden first.
fn version(rule: &Rule) -> String {
    hex(&Sha256::digest(crate::secrets::hidden_in(&rule.meaning()))[..4])
}
