//! Puts jobs to a model, a few at a time, and saves each answer as it comes.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use earwitness_analysis::opinions::OpinionStore;

use crate::answer::{Checked, Written};
use crate::{Job, Program, Request, Server, Trouble};

/// After this many requests in a row with no reply, the model is taken to be down.
const MOST_FAILURES_IN_A_ROW: usize = 5;

pub enum Model {
    Server(Box<Server>),
    Program(Program),
}

impl Model {
    pub fn name(&self) -> &str {
        match self {
            Self::Server(server) => &server.model,
            Self::Program(program) => &program.model,
        }
    }

    /// Who gets the calls, in words.
    pub fn recipient(&self) -> String {
        match self {
            Self::Server(server) => format!("{} at {}", server.model, server.host()),
            Self::Program(program) => format!("the program {}", program.name()),
        }
    }

    fn reply_to(&self, request: &Request) -> Result<String, Trouble> {
        match self {
            Self::Server(server) => server.reply_to(request),
            Self::Program(program) => program.reply_to(request),
        }
    }
}

/// One run of requests.
pub struct Asker<'a> {
    model: &'a Model,
    store: &'a OpinionStore,
    /// It falls when a request turns out too long, so that later calls are split before they are sent.
    most_tokens: AtomicUsize,
    failures_in_a_row: AtomicUsize,
    /// Set to why the run has stopped. Jobs that have not begun then fail at once.
    stop: &'a OnceLock<String>,
}

impl<'a> Asker<'a> {
    pub fn new(model: &'a Model, store: &'a OpinionStore, most_tokens: usize, stop: &'a OnceLock<String>) -> Self {
        Self { model, store, most_tokens: most_tokens.into(), failures_in_a_row: 0.into(), stop }
    }

    pub fn ask(&self, job: &Job) -> Result<(), Trouble> {
        let asked = self.ask_and_save(job);
        if let Err(Trouble::Fatal(cause)) = &asked {
            self.stop.get_or_init(|| cause.clone());
        }
        asked
    }

    fn ask_and_save(&self, job: &Job) -> Result<(), Trouble> {
        job.prepare(self.store)?;
        match self.answers_to(&job.requests(self.most_tokens.load(Ordering::Relaxed)))? {
            Some(checked) => job.save(checked, self.model.name(), self.store.facts_digest(), self.store),
            None => Ok(()),
        }
    }

    fn counting_failures(&self, reply: Result<String, Trouble>) -> Result<String, Trouble> {
        let Err(Trouble::Failed(cause)) = &reply else {
            self.failures_in_a_row.store(0, Ordering::Relaxed);
            return reply;
        };
        let is_down = self.failures_in_a_row.fetch_add(1, Ordering::Relaxed) + 1 >= MOST_FAILURES_IN_A_ROW;
        if is_down { Err(Trouble::Fatal(format!("{cause}, as for the calls before it"))) } else { reply }
    }

    /// `None` for no requests.
    fn answers_to(&self, parts: &[Request]) -> Result<Option<Checked>, Trouble> {
        let answers: Vec<Option<Checked>> = parts.iter().map(|part| self.answer_to(part)).collect::<Result<_, _>>()?;
        Ok(answers.into_iter().flatten().reduce(Checked::then))
    }

    fn answer_to(&self, request: &Request) -> Result<Option<Checked>, Trouble> {
        if let Some(cause) = self.stop.get() {
            return Err(Trouble::Fatal(cause.clone()));
        }
        let reply = self.counting_failures(self.model.reply_to(request));
        if let Err(Trouble::TooLong(_)) = reply {
            let too_many = request.tokens();
            let most_tokens = self.most_tokens.fetch_min(too_many - 1, Ordering::Relaxed).min(too_many - 1);
            let parts = request.split(most_tokens);
            if parts.iter().all(|part| part.tokens() < too_many) {
                return self.answers_to(&parts);
            }
        }
        let written = Written::parse(&reply?).map_err(Trouble::NoAnswer)?;
        Ok(Some(written.checked(request)))
    }
}
