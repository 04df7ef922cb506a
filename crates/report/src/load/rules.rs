//! Holds a call to the user's rules.

use earwitness_analysis::diagnosis::Analysis;
use earwitness_model::code::Code;
use earwitness_model::config::Level;
use earwitness_model::error::Result;

use super::Diagnoser;

impl Diagnoser {
    /// A saved report keeps its answer to each rule that it knows. Other rules are tried on its words and tool calls.
    pub(super) fn hold_to_rules(&self, mut analysis: Analysis) -> Result<Analysis> {
        let rules = self.rule_book.rules_in(&analysis.source.home)?;
        if self.config.severities.get(&Code::RuleBroken) == Some(&Level::Off) {
            analysis.detection.rules.clear();
            return Ok(analysis);
        }
        for rule in rules.iter() {
            if !analysis.detection.rules.contains_key(&rule.id) {
                analysis
                    .detection
                    .add_ruling(&rule.id, rule.judge(&analysis.evidence, analysis.evidence.is_still_being_written));
            }
        }
        crate::secrets::hide_in_rulings(&mut analysis.detection);
        Ok(analysis)
    }
}
