//! A model behind a server that takes `OpenAI`'s chat completions.

pub mod completion;
mod dialect;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use dialect::Dialect;
use earwitness_net::{Endpoint, Reply, Service};

use crate::{Request, Trouble};

pub const KEY_VARIABLE: &str = "EARWITNESS_JUDGE_KEY";

pub struct Server {
    pub(crate) model: String,
    endpoint: Endpoint,
    dialect: Mutex<Dialect>,
}

impl Server {
    /// The key, if any, comes from the environment. The error is a sentence for the user.
    pub fn new(url: &str, model: &str, answer_tokens: u32, timeout: Duration) -> Result<Self, String> {
        let endpoint = Endpoint::new(url, Service::bearer("/chat/completions", KEY_VARIABLE), timeout)?;
        let dialect = Dialect::first_tried_with(endpoint.host(), answer_tokens).into();
        Ok(Self { model: model.to_owned(), endpoint, dialect })
    }

    pub(crate) fn host(&self) -> &str {
        self.endpoint.host()
    }

    /// A parameter that the server refuses is given up, and the request is sent again.
    pub(crate) fn reply_to(&self, request: &Request) -> Result<String, Trouble> {
        let dialect = || self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            // Another request may mend the dialect while this one is under way.
            let sent = dialect().clone();
            let body = sent.applied_to(request.body(&self.model)).to_string();
            let refusal = match self.endpoint.post("application/json", body.as_bytes())? {
                Reply::Body(body) => {
                    return completion::reply(&serde_json::from_str(&body).unwrap_or_default(), request.tokens());
                }
                Reply::Refused(refusal) => refusal,
            };
            let Some(parameter) = refusal.blamed(sent.parameters()) else {
                return Err(match self.endpoint.trouble(&refusal) {
                    Trouble::TooLong(cause) => Trouble::TooLong(format!("{cause}; give the model a larger context")),
                    other => other,
                });
            };
            dialect().give_up(parameter);
        }
    }
}
