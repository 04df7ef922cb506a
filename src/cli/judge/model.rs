//! The flags that say which model to ask, for `judge` and for the interface.

use std::time::Duration;

use earwitness_judge::{DEFAULT_ANSWER_TOKENS, DEFAULT_TIMEOUT_S, Model, Program, Server};

use crate::cli::Failure;
use crate::cli::words::program_words;

pub const URL_VARIABLE: &str = "EARWITNESS_JUDGE_URL";
pub const MODEL_VARIABLE: &str = "EARWITNESS_JUDGE_MODEL";
pub const COMMAND_VARIABLE: &str = "EARWITNESS_JUDGE_COMMAND";

/// Never from the settings, which may have come with somebody else's folder.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "The model")]
pub struct ModelFlags {
    /// An OpenAI-compatible server, such as http://localhost:11434/v1; its key is read from EARWITNESS_JUDGE_KEY [env: EARWITNESS_JUDGE_URL]
    #[arg(long, value_name = "URL", conflicts_with = "command")]
    #[expect(clippy::doc_markdown, rustdoc::bare_urls, reason = "this is help text")]
    url: Option<String>,
    /// The model's name [env: EARWITNESS_JUDGE_MODEL]
    #[arg(long, value_name = "NAME")]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    model: Option<String>,
    /// A program that reads each prompt on standard input and prints the reply [env: EARWITNESS_JUDGE_COMMAND]
    #[arg(long, value_name = "COMMAND")]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    command: Option<String>,
    /// Give up on a request after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_S, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// The most tokens that the model may write for one request, its reasoning included
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ANSWER_TOKENS, value_parser = clap::value_parser!(u32).range(1..))]
    answer_tokens: u32,
}

impl Default for ModelFlags {
    fn default() -> Self {
        Self { url: None, model: None, command: None, timeout: DEFAULT_TIMEOUT_S, answer_tokens: DEFAULT_ANSWER_TOKENS }
    }
}

fn or_variable(flag: Option<&String>, name: &str) -> Option<String> {
    flag.cloned().or_else(|| std::env::var(name).ok()).filter(|value| !value.trim().is_empty())
}

impl ModelFlags {
    pub fn name(&self) -> Option<String> {
        or_variable(self.model.as_ref(), MODEL_VARIABLE)
    }

    /// `None` when no server or program is named. A flag for one outranks a variable for the other.
    pub fn model(&self) -> Result<Option<Model>, Failure> {
        let url = or_variable(self.url.as_ref(), URL_VARIABLE).filter(|_| self.command.is_none());
        let command = or_variable(self.command.as_ref(), COMMAND_VARIABLE).filter(|_| self.url.is_none());
        let (name, timeout) = (self.name(), Duration::from_secs(self.timeout));
        match (url, command) {
            (None, None) => Ok(None),
            (Some(_), Some(_)) => {
                Err(Failure::Usage(format!("{URL_VARIABLE} and {COMMAND_VARIABLE} are both set; unset one")))
            }
            (Some(url), None) => {
                let name = name.ok_or_else(no_name)?;
                let server = Server::new(&url, &name, self.answer_tokens, timeout).map_err(Failure::Usage)?;
                Ok(Some(Model::Server(Box::new(server))))
            }
            (None, Some(command)) => {
                Ok(Some(Model::Program(Program::new(program_words("--command", &command)?, name.as_deref(), timeout))))
            }
        }
    }
}

pub fn no_name() -> Failure {
    Failure::Usage(format!("name the model with --model, or in {MODEL_VARIABLE}"))
}
