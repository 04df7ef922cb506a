//! A question that is put to a model about the calls shown, while it is under way.

use std::sync::{Arc, OnceLock};

use earwitness_analysis::opinions::Reply;
use earwitness_model::source::Source;
use earwitness_model::text::count;

use super::list::{CallList, CallSummary};
use super::task::{RequestId, Response, Task};

/// What the runtime is to ask.
pub struct Inquiry {
    pub question: String,
    pub calls: Vec<(RequestId, Source)>,
    /// Once it is set, to the reason, nothing more is sent.
    pub stop: Arc<OnceLock<String>>,
}

/// What came of it for one call.
pub struct Asked {
    /// The call as it is now. `None` when it could not be read.
    pub summary: Option<CallSummary>,
    /// The answer, or why there is none.
    pub reply: Result<Reply, String>,
}

pub struct Asking {
    pub question: String,
    all: usize,
    replies: Vec<Result<Reply, String>>,
    stop: Arc<OnceLock<String>>,
}

impl Asking {
    pub fn start(question: &str, list: &mut CallList) -> (Self, Response) {
        list.sort_and_filter();
        let calls: Vec<_> = list.shown().to_vec().into_iter().filter_map(|call| list.request(call)).collect();
        let (question, stop) = (question.split_whitespace().collect::<Vec<_>>().join(" "), Arc::default());
        let asking =
            Self { question: question.clone(), all: calls.len(), replies: Vec::new(), stop: Arc::clone(&stop) };
        let response = asking.progress().then(Task::Ask(Inquiry { question, calls, stop }).into());
        (asking, response)
    }

    pub fn note_reply(&mut self, reply: Result<Reply, String>) {
        self.replies.push(reply);
    }

    /// Requests that are under way still finish, and their answers are saved.
    pub fn stop(&self) -> Response {
        self.stop.get_or_init(|| "you stopped it".to_owned());
        Response::remark("Stopping. Answers that are on their way will still be saved.")
    }

    pub fn is_done(&self) -> bool {
        self.replies.len() >= self.all
    }

    pub fn progress(&self) -> Response {
        let (calls, with) =
            (count(self.all, "call"), |reply| self.replies.iter().filter(|it| **it == Ok(reply)).count());
        let yes = with(Reply::Yes);
        if !self.is_done() {
            return Response::remark(format!(
                "Asking: {} of {calls} answered, {yes} with yes. A stops it.",
                self.replies.len()
            ));
        }
        let unknown = match with(Reply::Unknown) {
            0 => String::new(),
            unknown => format!(", and the model could not tell in {unknown}"),
        };
        let next = if yes > 0 { " v plays them, and D makes the question a rule." } else { "" };
        let answered = format!("Yes in {yes} of {calls}, no in {}{unknown}.{next}", with(Reply::No));
        let failures: Vec<&String> = self.replies.iter().filter_map(|reply| reply.as_ref().err()).collect();
        match failures.first() {
            None => Response::success(answered),
            Some(cause) if failures.len() == self.all => Response::error(&format!("No call was checked: {cause}.")),
            Some(cause) => Response::warning(format!("{answered} Not checked in {}: {cause}.", failures.len())),
        }
    }
}
