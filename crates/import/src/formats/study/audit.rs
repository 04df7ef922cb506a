//! The study's `audit.json`: the prompt and the tools that each call's agent was given.

use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::document::Document;
use crate::formats::shared::{CallBuilder, Json, declarations};

pub struct Audit(Value);

pub fn path_beside(data: &Path) -> Option<PathBuf> {
    Some(data.with_file_name("audit.json")).filter(|path| path != data && path.is_file())
}

impl Audit {
    /// The audit beside `data`, or the reason for refusing it.
    pub fn beside(data: &Document) -> Result<Option<Self>, String> {
        let Some(path) = path_beside(&data.path) else { return Ok(None) };
        let audit = Document::read(&path).map_err(|error| error.cause)?.values.into_iter().next().unwrap_or_default();
        let actual = Sha256::digest(&data.bytes).iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat();
        match audit.text("source_data_sha256") {
            Some(audited) if audited.eq_ignore_ascii_case(&actual) => Ok(Some(Self(audit))),
            Some(audited) => Err(format!(
                "its source_data_sha256 is {audited:.12}..., but the data's SHA-256 is {actual:.12}...; download both files again"
            )),
            None => Err("it has no source_data_sha256 to tie it to this data".to_owned()),
        }
    }

    pub fn configure(&self, builder: &mut CallBuilder, trial: &Value, trials: &[Value]) {
        let own = self.configurations_of(trial);
        if !own.is_empty() {
            for configuration in &own {
                declare(builder, configuration);
            }
            builder.call.instructions = own.last().and_then(|configuration| instructions(configuration));
            return;
        }
        let Some(sole) = self.sole_configuration(trial.at("provider")) else {
            builder
                .call
                .notices
                .push("audit.json does not list this call, so its declared tools are unknown.".to_owned());
            return;
        };
        declare(builder, sole);
        // Prompts differ by language, and a configuration does not name its own.
        let mut peers = trials.iter().filter(|peer| peer.at("language") == trial.at("language"));
        let same_prompt = peers.any(|peer| self.configurations_of(peer).iter().any(|used| std::ptr::eq(*used, sole)));
        builder.call.instructions = instructions(sole).filter(|_| same_prompt);
        let taken = if same_prompt { "tools and prompt" } else { "tools" };
        builder.call.notices.push(format!(
            "audit.json does not list this call, but found one tool contract in every call: its {taken} are those of its provider's only configuration."
        ));
    }

    fn configurations_of(&self, trial: &Value) -> Vec<&Value> {
        let entry = self.0.list("trials").iter().find(|entry| entry.at("sample_id") == trial.at("sample_id"));
        let ids = entry.into_iter().flat_map(|entry| entry.list("configuration_ids"));
        ids.filter_map(|id| self.0.at("configurations").get(id.as_str()?)).collect()
    }

    /// Another call's tools stand in only when the audit found the same contract in all of them.
    fn sole_configuration(&self, provider: &Value) -> Option<&Value> {
        let all_match = self.0.number("summary.trials")? <= self.0.number("summary.captured_contract_match")?;
        let mut fitting =
            self.0.at("configurations").as_object()?.values().filter(|one| one.at("provider") == provider);
        fitting.next().filter(|_| all_match && fitting.next().is_none())
    }
}

fn declare(builder: &mut CallBuilder, configuration: &Value) {
    if configuration.at("requested_tools").is_array() {
        builder.declare_tools(declarations(configuration.at("requested_tools")));
    }
}

fn instructions(configuration: &Value) -> Option<String> {
    let prompts: Vec<_> =
        ["instruction", "backend_instruction"].iter().filter_map(|key| configuration.text(key)).collect();
    (!prompts.is_empty()).then(|| prompts.join("\n\n"))
}
