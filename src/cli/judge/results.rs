//! What `judge` prints once the answers are saved: what the model found, and each question's counts and moments.

use std::collections::BTreeMap;
use std::io::{self, Write};

use earwitness_analysis::checks::{self, Code};
use earwitness_analysis::diagnosis::{Answered, Status};
use earwitness_analysis::opinions::{Reply, is_same_question};
use earwitness_model::call::CallMs;
use earwitness_model::output::write_json;
use earwitness_model::text::{clock, count, printable, table};
use earwitness_report::report::Report;
use serde::Serialize;

use crate::cli::batch::Batch;
use crate::cli::{Failure, Stdout, TextOrJson};

#[derive(Default, Serialize)]
pub struct Results {
    calls: usize,
    /// The calls in which the model has looked for faults.
    judged: usize,
    /// Its answers that quoted what was not said.
    dropped: usize,
    findings: BTreeMap<Code, Found>,
    questions: Vec<Tally>,
}

#[derive(Default, Serialize)]
struct Found {
    by_the_model: usize,
    also_by_a_check: usize,
}

#[derive(Default, Serialize)]
struct Tally {
    question: String,
    yes: usize,
    no: usize,
    unknown: usize,
    /// The answers that made a finding: each yes, or for a rule each that broke it.
    moments: Vec<Moment>,
}

#[derive(Serialize)]
struct Moment {
    session_id: String,
    name: String,
    finding: String,
    start_ms: CallMs,
    end_ms: CallMs,
    message: String,
}

impl Results {
    /// With `asked`, only those questions are given. With a `model`, only its own answers count.
    pub fn of(calls: &mut Batch, asked: &[String], model: Option<&str>) -> Result<Self, Failure> {
        let asked: Vec<String> = asked.iter().map(|question| calls.redactor.exported(question)).collect();
        let questions = asked.iter().map(|question| Tally { question: question.clone(), ..Tally::default() });
        let mut results = Self { questions: questions.collect(), ..Self::default() };
        let is_counted = |name: &str| model.is_none_or(|wanted| wanted == name);
        calls.diagnoser.refresh();
        calls.each(Report::of, |report| {
            results.calls += 1;
            if report.summary.judge.model.as_deref().is_some_and(is_counted) {
                results.add_findings(&report);
            }
            let is_wanted =
                |it: &Answered| asked.is_empty() || asked.iter().any(|own| is_same_question(own, &it.question));
            let answers = report.summary.judge.questions.iter().filter(|it| is_counted(&it.model) && is_wanted(it));
            answers.for_each(|answered| results.add_answer(answered, &report));
            Ok(())
        })?;
        Ok(results)
    }

    fn add_findings(&mut self, report: &Report) {
        self.judged += 1;
        self.dropped += report.summary.judge.dropped;
        for finding in report.summary.findings.iter().filter(|it| it.review != Status::Rejected) {
            if let Some(by) = finding.judge.as_ref().filter(|by| by.question.is_none()) {
                let found = self.findings.entry(finding.code).or_default();
                found.by_the_model += 1;
                found.also_by_a_check += usize::from(!by.is_alone);
            }
        }
    }

    fn add_answer(&mut self, answered: &Answered, report: &Report) {
        let known = self.questions.iter().position(|it| is_same_question(&it.question, &answered.question));
        let place = known.unwrap_or_else(|| {
            self.questions.push(Tally { question: answered.question.clone(), ..Tally::default() });
            self.questions.len() - 1
        });
        let question = &mut self.questions[place];
        *match answered.answer {
            Reply::Yes => &mut question.yes,
            Reply::No => &mut question.no,
            Reply::Unknown => &mut question.unknown,
        } += 1;
        let cases = report.summary.findings.iter().filter(|it| it.question() == Some(&answered.question));
        question.moments.extend(cases.map(|finding| Moment {
            session_id: report.session_id.clone(),
            name: report.title().to_owned(),
            finding: finding.id.clone(),
            start_ms: finding.start_ms,
            end_ms: finding.end_ms,
            message: finding.message.replacen(&format!("\"{}\" ", answered.question), "", 1),
        }));
    }

    pub fn write(&self, format: TextOrJson, out: &mut Stdout) -> io::Result<()> {
        match format {
            TextOrJson::Json => write_json(out, self),
            TextOrJson::Text => self.lines().iter().try_for_each(|line| writeln!(out, "{}", printable(line))),
        }
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for question in &self.questions {
            lines.extend([question.question.clone(), question.counts(self.calls)]);
            let moment =
                |it: &Moment| format!("  {} {}-{}  {}", it.name, clock(it.start_ms), clock(it.end_ms), it.message);
            lines.extend(question.moments.iter().map(moment).chain([String::new()]));
        }
        let faults: usize = self.findings.values().map(|found| found.by_the_model).sum();
        let found = if self.judged > 0 { format!(", and found {}", count(faults, "fault")) } else { String::new() };
        lines.push(format!("The model has judged {} of {}{found}.", self.judged, count(self.calls, "call")));
        let row = |(&code, found): (&Code, &Found)| {
            let shared =
                (found.also_by_a_check > 0).then(|| format!("{} also found by a check", found.also_by_a_check));
            vec![
                format!("  {}", found.by_the_model),
                checks::of(code).title.to_owned(),
                code.to_string(),
                shared.unwrap_or_default(),
            ]
        };
        lines.extend(table(self.findings.iter().map(row)));
        if self.dropped > 0 {
            lines.push(format!(
                "Dropped {} for quoting what was not said. --force asks again.",
                count(self.dropped, "answer")
            ));
        }
        if faults > 0 || self.questions.iter().any(|question| !question.moments.is_empty()) {
            lines.push("A model can be wrong. Open the calls and press v to hear each case.".to_owned());
        }
        lines
    }
}

impl Tally {
    fn counts(&self, calls: usize) -> String {
        let others = [
            (self.unknown, "the model could not tell in"),
            (calls - self.yes - self.no - self.unknown, "not checked in"),
        ];
        let others =
            others.into_iter().filter(|(calls, _)| *calls > 0).map(|(calls, words)| format!(", {words} {calls}"));
        format!("Yes in {} of {}, no in {}{}.", self.yes, count(calls, "call"), self.no, others.collect::<String>())
    }
}
