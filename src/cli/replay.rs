//! `earwitness replay`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use earwitness_analysis::diagnosis::{Diagnosis, Overrides, Progress};
use earwitness_analysis::rules::RuleBook;
use earwitness_model::call::REPLAY_OF;
use earwitness_model::code::FindingName;
use earwitness_model::error::{FileError, Result};
use earwitness_model::output::write_file;
use earwitness_model::parallel::each_at_once;
use earwitness_model::text::{count, printable};
use earwitness_replay::{AgentLog, Carrier, Comparison, Destination, FirstCall, Limits, Script, Verdict};
use earwitness_report::load::{Diagnoser, Selection};
use earwitness_report::report::Redactor;
use earwitness_report::report::junit::{self, Case, CaseResult};

use super::batch::{Batch, progress_over_calls};
use super::inputs::{Inputs, key_value};
use super::{Exit, Failure, Outcome, Stdout, complain, setup};

/// Where the Python recorder writes unless it is told otherwise.
const RECORDERS_FOLDER: &str = "calls";

#[derive(clap::Args)]
#[command(
    after_help = "A replay sends a real person's voice to --to and nowhere else. The agent's tools will really run.\n\n\
    Exit codes: 0 the first call's errors and warnings are gone and none is new, 1 they are not, 2 it could not connect or tell."
)]
pub struct Args {
    /// The agent's media stream, such as `ws://localhost:7860/ws`
    #[arg(long, value_name = "URL")]
    to: String,
    /// The folder in which each replay is saved as a call of its own
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Whose messages to send and expect
    #[arg(long, value_enum, default_value_t)]
    carrier: Carrier,
    /// Where the agent's recorder writes [default: ./calls, --out, and the folder around each call]
    #[arg(long, value_name = "DIR")]
    agent_logs: Option<PathBuf>,
    /// Replay each call this many times, for a fault that comes and goes
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// How many calls to place at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
    /// Do not fail on this code, or on the rule with this id
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<FindingName>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// A custom parameter for the stream's start message; repeat for several
    #[arg(long, value_name = "K=V", value_parser = key_value)]
    param: Vec<(String, String)>,
    /// A header for the request that opens the stream; repeat for several
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Hang up on a reply that is this much longer than twice what it was in the first call
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    longest_reply: u16,
    #[command(flatten)]
    inputs: Inputs,
}

/// What came of one replay. The error is a sentence.
type Replayed = Result<(PathBuf, Comparison), String>;

/// One replay's result, as it was written out.
struct Told {
    verdict: Verdict,
    case: Case,
}

struct Replayer<'a> {
    args: &'a Args,
    to: Destination,
    redactor: &'a Redactor,
    is_stopped: Arc<AtomicBool>,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let to = Destination::new(&args.to, args.carrier, &args.header, &args.param).map_err(Failure::Usage)?;
    let mut batch = Batch::open(&args.inputs)?;
    batch.guard_junit_file(args.junit.as_deref())?;
    let (firsts, exit) = read_firsts(&mut batch)?;
    if exit == Exit::Passed {
        let rules = firsts.iter().flat_map(|first| first.rules.iter().map(|rule| rule.id.clone())).collect();
        super::gate::refuse_unknown_names(&args.allow, &rules, "")?;
    }
    let replayer = Replayer { args, to, redactor: &batch.redactor, is_stopped: Arc::default() };
    let is_stopped = replayer.is_stopped.clone();
    crate::signals::end_with(move || is_stopped.store(true, Ordering::Relaxed));
    let results = replayer.replay_all(&firsts, out)?;
    let verdicts = |wanted| results.iter().filter(|it| it.verdict == wanted).count();
    let worst = results.iter().map(|it| it.verdict).max().unwrap_or(Verdict::CouldNotTell);
    for (first, runs) in firsts.iter().zip(results.chunks(args.repeat.into())).filter(|_| args.repeat > 1) {
        let passed = runs.iter().filter(|it| it.verdict == Verdict::Passed).count();
        writeln!(out, "{} passed {passed} of {} replays.", replayer.name_of(first), runs.len())?;
    }
    let (result, exit) = match worst {
        Verdict::Passed if exit == Exit::Passed => ("passed", exit),
        Verdict::Failed if exit == Exit::Passed => ("failed", Exit::Failed),
        _ => ("could not tell", Exit::CouldNotJudge),
    };
    write!(out, "replay {result}: {} of {} passed", verdicts(Verdict::Passed), count(results.len(), "replay"))?;
    let others = [
        (verdicts(Verdict::Failed), "failed"),
        (verdicts(Verdict::CouldNotTell), "proved nothing"),
        (batch.errors.len(), "could not be read"),
    ];
    others.iter().filter(|(calls, _)| *calls > 0).try_for_each(|(calls, what)| write!(out, ", {calls} {what}"))?;
    writeln!(out)?;
    if let Some(path) = &args.junit {
        let cases: Vec<Case> = results.into_iter().map(|it| it.case).chain(batch.unreadable_cases()).collect();
        write_file(path, |out| junit::write(out, &cases))?;
    }
    Ok(exit)
}

fn read_firsts(batch: &mut Batch) -> Result<(Vec<FirstCall>, Exit), Failure> {
    let prepare = |diagnosis: &Diagnosis, diagnoser: &Diagnoser, _: &Redactor| {
        let rules = diagnoser.rule_book.rules_of(&diagnosis.analysis.source)?;
        Ok(FirstCall { script: Script::of(diagnosis)?, diagnosis: diagnosis.clone(), rules })
    };
    let mut firsts = Vec::new();
    let exit = batch.each_with(prepare, |first| {
        firsts.push(first);
        Ok(())
    })?;
    // With --out inside the suite's folder, each run would otherwise replay the replays of the run before.
    let ids: Vec<String> = firsts.iter().map(|first| first.diagnosis.session_id().to_owned()).collect();
    firsts.retain(|first| first.diagnosis.evidence().call.labels.get(REPLAY_OF).is_none_or(|id| !ids.contains(id)));
    Ok((firsts, exit))
}

impl Replayer<'_> {
    /// Writes each result as it comes, and returns them in the order of the calls.
    fn replay_all(&self, firsts: &[FirstCall], out: &mut Stdout) -> Result<Vec<Told>, Failure> {
        let repeat = usize::from(self.args.repeat);
        let runs: Vec<usize> = (0..firsts.len() * repeat).collect();
        let progress = progress_over_calls(runs.len());
        progress.tick();
        let (send, finished) = mpsc::channel();
        let mut results = BTreeMap::new();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let send = send;
                each_at_once(&runs, self.args.jobs.into(), |&run| {
                    _ = send.send((run, self.replay(&firsts[run / repeat])));
                });
            });
            finished.iter().try_for_each(|(run, replayed)| {
                let name = self.name_of(&firsts[run / repeat]);
                let name = if repeat > 1 { format!("{name} #{}", run % repeat + 1) } else { name };
                let told = progress.suspend(|| self.tell(name, &replayed, out))?;
                progress.inc(1);
                results.insert(run, told);
                Ok::<(), Failure>(())
            })
        })?;
        progress.finish_and_clear();
        Ok(results.into_values().collect())
    }

    fn name_of(&self, first: &FirstCall) -> String {
        printable(&self.redactor.exported_name(&first.diagnosis.analysis.source.name)).into_owned()
    }

    fn replay(&self, first: &FirstCall) -> Replayed {
        if self.is_stopped.load(Ordering::Relaxed) {
            return Err("the replay was stopped before this call".to_owned());
        }
        self.place_and_compare(first).map_err(|error| error.to_string())
    }

    fn place_and_compare(&self, first: &FirstCall) -> Result<(PathBuf, Comparison)> {
        // A call that could not be saved would run the agent's tools for nothing, so its folder comes first.
        let folder = earwitness_replay::new_folder(&self.args.out, &self.name_of(first))?;
        let longest_reply_ms = i64::from(self.args.longest_reply) * 1000;
        let call = earwitness_replay::place(
            &first.script,
            &self.to,
            &Limits { longest_reply_ms, is_stopped: &self.is_stopped },
        );
        if let Some(cause) = call.why_not_connected() {
            complain(&cause);
        }
        // The recording is kept whatever is wrong with the log.
        let agent_log =
            AgentLog::find(&call, &self.log_folders(first)).inspect_err(|error| complain(error)).ok().flatten();
        earwitness_replay::save(&folder, first, &call, agent_log.as_ref())?;
        let replay = self.diagnose(&folder, first)?;
        let mut comparison = Comparison::of(first, &replay, &call, agent_log.is_some(), &self.args.allow);
        if let Some(named) =
            self.args.agent_logs.as_ref().filter(|_| agent_log.is_none() && comparison.departure.is_none())
        {
            comparison.gap = Some(format!(
                "No events.jsonl under {} begins with the call's id, {}.",
                named.display(),
                replay.session_id()
            ));
        }
        Ok((folder, comparison))
    }

    fn log_folders(&self, first: &FirstCall) -> Vec<PathBuf> {
        let home = &first.diagnosis.analysis.source.home;
        let is_its_own = home.join(earwitness_import::native::LOG_FILE).is_file();
        let around = if is_its_own { home.join("..") } else { home.clone() };
        self.args
            .agent_logs
            .clone()
            .map_or_else(|| vec![RECORDERS_FOLDER.into(), self.args.out.clone(), around], |named| vec![named])
    }

    /// Under the first call's settings and rules. The flags that correct or choose the first call do not apply.
    fn diagnose(&self, folder: &Path, first: &FirstCall) -> Result<Diagnosis> {
        let options = &self.args.inputs.options;
        let diagnoser = Diagnoser {
            overrides: Overrides { progress: Progress::Ended, ..Overrides::default() },
            selection: Selection::default(),
            rule_book: RuleBook::of(first.rules.clone()),
            ..setup::diagnoser(options, options.settings_file().as_deref())?
        };
        let found = earwitness_import::discover(&[folder.to_owned()], None);
        let unreadable = || {
            found.errors.first().cloned().unwrap_or_else(|| FileError::new(folder, "the replay could not be read back"))
        };
        diagnoser.diagnose(found.sources.first().ok_or_else(unreadable)?)?.ok_or_else(unreadable)
    }

    fn tell(&self, name: String, replayed: &Replayed, out: &mut Stdout) -> Result<Told, Failure> {
        let (folder, comparison) = match replayed {
            Ok(compared) => compared,
            Err(cause) => {
                let cause = self.redactor.exported(cause);
                complain(&format!("{name}: {cause}"));
                return Ok(Told {
                    verdict: Verdict::CouldNotTell,
                    case: Case { name, result: CaseResult::Unreadable(cause) },
                });
            }
        };
        let exported = |lines: Vec<String>| lines.iter().map(|line| self.redactor.exported(line)).collect::<Vec<_>>();
        let (verdict, objections) = (comparison.verdict(), exported(comparison.objections()));
        let (heading, result) = match verdict {
            Verdict::Passed => ("PASS", CaseResult::Judged(objections)),
            Verdict::Failed => ("FAIL", CaseResult::Judged(objections)),
            Verdict::CouldNotTell => ("UNPROVEN", CaseResult::Unreadable(objections.join(" "))),
        };
        writeln!(out, "{heading} {name}, saved in {}", printable(&folder.display().to_string()))?;
        exported(comparison.account()).iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
        out.flush()?;
        Ok(Told { verdict, case: Case { name, result } })
    }
}
