//! `earwitness judge`.

mod model;
mod results;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::opinions::{Answer, Opinion, Record, is_same_question, words_digest};
use earwitness_analysis::wording::has_words;
use earwitness_judge::{Asker, DEFAULT_JOBS, DEFAULT_PROMPT_TOKENS, Job, Model, Order, Request, Trouble, batch};
use earwitness_model::error::FileError;
use earwitness_model::parallel::each_at_once;
use earwitness_model::text::{count, printable};
pub use model::{COMMAND_VARIABLE, MODEL_VARIABLE, ModelFlags, URL_VARIABLE};
use results::Results;

use super::batch::{Batch, progress_over_calls};
use super::inputs::Inputs;
use super::{Exit, Failure, Outcome, Stdout, TextOrJson, complain};

#[derive(clap::Args)]
pub struct Args {
    /// Also ask this yes-or-no question of each call; repeat for several
    #[arg(long, value_name = "QUESTION", value_parser = question)]
    ask: Vec<String>,
    /// Print what would be sent and about how many tokens that is, and send nothing
    #[arg(long, group = "mode")]
    dry_run: bool,
    /// Write the requests in OpenAI's batch format, and send nothing
    #[arg(long, value_name = "FILE", group = "mode")]
    write_batch: Option<PathBuf>,
    /// Check and save the answers to such a batch
    #[arg(long, value_name = "FILE", group = "mode")]
    read_batch: Option<PathBuf>,
    /// Stop listing the answers to this question, and send nothing
    #[arg(long, value_name = "QUESTION", group = "mode", conflicts_with = "ask")]
    forget: Option<String>,
    /// Ask again even what this model has answered
    #[arg(long)]
    force: bool,
    /// How many requests may be under way at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_JOBS as u8, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    /// Split a call whose prompt would have more tokens than this
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PROMPT_TOKENS)]
    prompt_tokens: usize,
    /// How to print the results
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["dry_run", "write_batch", "forget"])]
    format: TextOrJson,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    inputs: Inputs,
}

fn question(text: &str) -> Result<String, &'static str> {
    if has_words(text) { Ok(text.trim().to_owned()) } else { Err("a question needs words") }
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    if let Some(question) = &args.forget {
        return forget(question, Batch::open(&args.inputs)?, out);
    }
    if let Some(path) = &args.read_batch {
        return read_batch(args, &batch::Answers::read(path, &args.ask)?, path, out);
    }
    if let Some(path) = &args.write_batch {
        return write_batch(args, path, out);
    }
    match args.model.model()? {
        model if args.dry_run => dry_run(args, model.as_ref(), out),
        Some(model) => ask(args, &model, out),
        None => Err(Failure::Usage(format!(
            "say which model to ask: --url and --model (or {URL_VARIABLE} and {MODEL_VARIABLE}), --command, or \
             --write-batch; --dry-run shows what would be sent"
        ))),
    }
}

/// A job for each call that can be asked about. The others have been reported.
fn plan(args: &Args, model: &str, calls: &mut Batch) -> Result<(Vec<Job>, Exit), Failure> {
    let order = Order { model: model.to_owned(), questions: args.ask.clone(), is_forced: args.force };
    let mut jobs = Vec::new();
    let keep = |job| {
        jobs.push(job);
        Ok(())
    };
    let exit =
        calls.each_with(|diagnosis, diagnoser, redactor| Job::plan(diagnosis, &order, diagnoser, redactor), keep)?;
    Ok((jobs, exit))
}

/// `3 requests on 2 calls, about 9100 tokens`, and the calls that need none.
fn size_of(jobs: &[Job], requests: &[Request]) -> String {
    let (answered, tokens) =
        (jobs.iter().filter(|job| job.is_answered()).count(), requests.iter().map(Request::tokens));
    let saved = if answered > 0 { format!(" ({answered} more answered already)") } else { String::new() };
    let (requests, calls) = (count(requests.len(), "request"), count(jobs.len() - answered, "call"));
    format!("{requests} on {calls}{saved}, about {} tokens", tokens.sum::<usize>())
}

fn requests_of<'a>(jobs: &'a [Job], args: &Args) -> Vec<Request<'a>> {
    jobs.iter().flat_map(|job| job.requests(args.prompt_tokens)).collect()
}

fn dry_run(args: &Args, model: Option<&Model>, out: &mut Stdout) -> Outcome {
    let name = model.map(|model| model.name().to_owned()).or(args.model.name()).unwrap_or_default();
    let (jobs, exit) = plan(args, &name, &mut Batch::open(&args.inputs)?)?;
    let mut shown = String::new();
    for (job, request) in
        jobs.iter().flat_map(|job| job.requests(args.prompt_tokens).into_iter().map(move |it| (job, it)))
    {
        let [instructions, call] = request.messages();
        if instructions != shown {
            writeln!(out, "== The instructions, sent with each call below\n{instructions}\n")?;
            shown = instructions;
        }
        writeln!(
            out,
            "== {}, about {} tokens with the instructions\n{call}\n",
            printable(&job.name),
            request.tokens()
        )?;
    }
    let to = model.map(|model| format!(", to {}", model.recipient())).unwrap_or_default();
    writeln!(out, "Nothing was sent. It would be {}{}.", size_of(&jobs, &requests_of(&jobs, args)), printable(&to))?;
    Ok(exit)
}

fn write_batch(args: &Args, path: &Path, out: &mut Stdout) -> Outcome {
    let (name, mut calls) = (args.model.name().ok_or_else(model::no_name)?, Batch::open(&args.inputs)?);
    let (jobs, exit) = plan(args, &name, &mut calls)?;
    if jobs.is_empty() {
        return Ok(exit);
    }
    let requests = requests_of(&jobs, args);
    let written = batch::write(path, &requests, &name, calls.diagnoser.opinion_store.facts_digest())?;
    let shared = if written < requests.len() { " Calls with the same words share a request." } else { "" };
    writeln!(out, "Wrote {}: {}.{shared} Nothing was sent.", path.display(), size_of(&jobs, &requests))?;
    Ok(exit)
}

fn ask(args: &Args, model: &Model, out: &mut Stdout) -> Outcome {
    let mut calls = Batch::open(&args.inputs)?;
    let (jobs, exit) = plan(args, model.name(), &mut calls)?;
    if jobs.is_empty() {
        return Ok(exit);
    }
    if jobs.iter().any(|job| !job.is_answered()) {
        complain(&format!("sending {}, to {}", size_of(&jobs, &requests_of(&jobs, args)), model.recipient()));
    }
    let (stop, unanswered, progress) = (OnceLock::new(), AtomicUsize::new(0), progress_over_calls(jobs.len()));
    progress.enable_steady_tick(std::time::Duration::from_secs(1));
    let asker = Asker::new(model, &calls.diagnoser.opinion_store, args.prompt_tokens, &stop);
    each_at_once(&jobs, args.jobs.into(), |job| {
        let asked = asker.ask(job);
        unanswered.fetch_add(asked.is_err().into(), Ordering::Relaxed);
        if let Err(Trouble::TooLong(cause) | Trouble::NoAnswer(cause) | Trouble::Failed(cause)) = asked {
            progress.suspend(|| complain(&format!("{}: not checked: {}", job.name, calls.redactor.exported(&cause))));
        }
        progress.inc(1);
    });
    progress.finish_and_clear();
    if let Some(cause) = stop.get() {
        complain(&format!("stopped: {cause}. The same command goes on from where this one stopped"));
    }
    let own = if unanswered.into_inner() > 0 { Exit::CouldNotJudge } else { Exit::Passed };
    Results::of(&mut calls, &args.ask, Some(model.name()))?.write(args.format, out)?;
    Ok(exit.max(own))
}

fn read_batch(args: &Args, answers: &batch::Answers, path: &Path, out: &mut Stdout) -> Outcome {
    answers.skipped.iter().for_each(|error| complain(error));
    let (mut calls, mut unused) = (Batch::open(&args.inputs)?, answers.calls());
    let save = |diagnosis: &Diagnosis, diagnoser: &_, redactor: &_| {
        let (source, words) = (&diagnosis.analysis.source, words_digest(diagnosis.evidence()));
        let saved = answers.save(diagnosis, diagnoser, redactor);
        let failure = |trouble: Trouble| format!("{}: not checked: {}", source.name, trouble.cause());
        Ok((words, saved.err().map(|trouble| redactor.exported(&failure(trouble)))))
    };
    let mut is_whole = answers.skipped.is_empty();
    let exit = calls.each_with(save, |(words, failure)| {
        unused.remove(words.as_str());
        failure.inspect(|_| is_whole = false).inspect(|failure| complain(failure));
        Ok(())
    })?;
    if !unused.is_empty() {
        let cause =
            format!("its answers on {} were not used: no call here has those words", count(unused.len(), "call"));
        complain(&FileError::new(path, cause));
    }
    Results::of(&mut calls, &answers.questions, None)?.write(args.format, out)?;
    Ok(if is_whole { exit } else { Exit::CouldNotJudge })
}

fn forget(question: &str, mut calls: Batch, out: &mut Stdout) -> Outcome {
    let mut forgotten = 0;
    let unlist = |diagnosis: &Diagnosis, diagnoser: &earwitness_report::load::Diagnoser, _: &_| {
        let mut answers = diagnosis.evidence().opinions.records.iter().filter_map(|it| Some((it, it.answer()?)));
        let latest = answers.rfind(|(_, answer)| is_same_question(&answer.question, question));
        let Some((record, answer)) = latest.filter(|(_, answer)| answer.is_listed) else { return Ok(false) };
        let unlisted = Record {
            at: jiff::Timestamp::now(),
            opinion: Opinion::Answer(Answer { is_listed: false, ..answer.clone() }),
            ..record.clone()
        };
        let store = &diagnoser.opinion_store;
        store.append(&store.path_for(&diagnosis.analysis.source, &record.words)?, &[unlisted]).map(|()| true)
    };
    let exit = calls.each_with(unlist, |was_listed| {
        forgotten += usize::from(was_listed);
        Ok(())
    })?;
    writeln!(out, "The question is no longer listed in {}. Asking it again costs nothing.", count(forgotten, "call"))?;
    Ok(exit)
}
