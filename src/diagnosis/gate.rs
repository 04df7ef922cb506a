//! Whether one call passes the gate.

use super::Diagnosis;
use crate::checks::{self, Severity};
use crate::text::clock;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub allowed: Vec<&'static str>,
    /// Outranks `allowed`.
    pub denied: Vec<&'static str>,
    pub allow_unavailable: bool,
    pub require_verified: bool,
}

impl Policy {
    /// Why the call fails; nothing when it passes.
    pub fn objections(&self, diagnosis: &Diagnosis) -> Vec<String> {
        let describe = |index: usize| {
            let finding = &diagnosis.findings[index];
            format!(
                "{} in {} at {}",
                finding.check.code,
                diagnosis.evidence().rows[finding.row].name(),
                clock(finding.span.start)
            )
        };
        let mut objections = Vec::new();
        for (index, finding) in diagnosis.in_force() {
            let code = finding.check.code;
            let fails = finding.severity == Severity::Error
                || (code == checks::FAILS_GATE && finding.severity > Severity::Info);
            if self.denied.contains(&code) || (fails && !self.allowed.contains(&code)) {
                objections.push(format!("{}: {}", describe(index), finding.message));
            }
        }
        if !self.allow_unavailable {
            objections.extend(
                diagnosis.unavailable().map(|why| format!("unavailable: {why} (--allow-unavailable accepts this)")),
            );
            let unchecked =
                diagnosis.analysis.not_checked.iter().filter(|entry| self.denied.contains(&entry.code.as_str()));
            objections.extend(
                unchecked
                    .map(|entry| format!("{} is denied and was not checked: it needs {}", entry.code, entry.missing)),
            );
        }
        if self.require_verified {
            objections.extend(
                diagnosis.unverified().map(|index| format!("{} has not been verified by ear", describe(index))),
            );
        }
        // A skipped line may be why the call fails.
        if !objections.is_empty() {
            objections.extend(diagnosis.notices().map(|notice| format!("notice: {notice}")));
        }
        objections
    }
}
