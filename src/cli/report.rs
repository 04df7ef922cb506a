//! `earwitness report`.

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::marks::portable_name;
use earwitness_import::timeline::{FILE_NAME, SCHEMA};
use earwitness_model::error::{FileError, Result};
use earwitness_model::output::{refuse_inputs, refuse_other_files, write_file, write_json};
use earwitness_model::source::Source;
use earwitness_model::text::printable_json;
use earwitness_report::find::Searchable;
use earwitness_report::page::PageWriter;
use earwitness_report::problems::Problems;
use earwitness_report::report::text::Detail;
use earwitness_report::report::transcript::Transcript;
use earwitness_report::report::{self, Report};
use earwitness_report::stats::digest::CallDigest;
use earwitness_report::stats::grouping;

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Outcome, Stdout, complain};

#[derive(Default, clap::Args)]
pub struct Args {
    /// How to print it; transcript is the conversation with its tools and findings, json is one object a line, audacity a label track, html one page with audio
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// In the text, also give every state, tool call and latency, and what each check lacked; in a transcript, all that each tool was given and returned
    #[arg(long)]
    pub full: bool,
    /// In an HTML page, also give the figures for each value of this label, or for each folder, day or week
    #[arg(long, value_name = "LABEL")]
    pub by: Option<String>,
    /// Keep the audio in an HTML page even with --redact, which cannot mask a voice
    #[arg(long)]
    pub keep_audio: bool,
    /// Also write DIR/<session id>/state_audio_timeline.json and .md
    #[arg(long, value_name = "DIR")]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Transcript,
    Json,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Audacity,
    Html,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    if args.by.is_some() && args.format != Format::Html {
        return Err(args
            .inputs
            .about_paths("--by is for --format html; `earwitness stats --by` gives it as text")
            .into());
    }
    let mut batch = Batch::open(&args.inputs)?;
    if args.format == Format::Audacity && batch.sources.len() > 1 {
        return Err(args.inputs.about_paths("a label track is for one call; choose it with --call").into());
    }
    let mut folder = args.out.as_deref().map(|path| OutFolder::new(path, &batch.sources));
    if args.format == Format::Html && (batch.sources.len() > 1 || args.by.is_some()) {
        return page_of_problems(args, batch, folder, out);
    }
    let unread = batch.unread();
    let detail = if args.full { Detail::Full } else { Detail::Answer };
    let (mut is_first, keeps_report) = (true, folder.is_some());
    let (search, width) = (batch.diagnoser.selection.search.clone(), terminal_width());
    let page = |redactor: &_, diagnosis: &_| {
        PageWriter::new(redactor, args.keep_audio).without(unread.clone()).of_call(diagnosis)
    };
    let render = |diagnosis: &_, redactor: &_| {
        let (report, mut bytes) = (Report::of(diagnosis, redactor)?, Vec::new());
        let written = match args.format {
            Format::Text => report::text::write(&mut bytes, &report, detail),
            Format::Transcript => {
                let found: Vec<_> = search.found_in(&Searchable::of(diagnosis)).map(|place| place.part).collect();
                Transcript { report: &report, detail, found: &found, width }.write(&mut bytes)
            }
            Format::Html => bytes.write_all(page(redactor, diagnosis)?.as_bytes()),
            Format::Json => write_json(&mut bytes, &report),
            Format::Markdown => report::markdown::write(&mut bytes, &report),
            Format::Csv => report::csv::write(&mut bytes, &report),
            Format::Audacity => report::clip::labels(&mut bytes, diagnosis, redactor),
        };
        written.map_err(|error| FileError::io(&report.session_id, &error))?;
        Ok((bytes, keeps_report.then_some(report)))
    };
    let exit = batch.each(render, |(bytes, report)| {
        match (args.format, std::mem::take(&mut is_first)) {
            (Format::Csv, true) => report::csv::row(out, report::csv::HEADER)?,
            (Format::Text | Format::Transcript | Format::Markdown, false) => writeln!(out)?,
            _ => {}
        }
        folder.iter_mut().zip(report).for_each(|(folder, report)| folder.save(&report));
        Ok(out.write_all(&bytes).and_then(|()| out.flush())?)
    })?;
    Ok(exit.max(folder.map(|folder| folder.exit).unwrap_or_default()))
}

/// `None` when the output goes to a file or a pipe.
fn terminal_width() -> Option<usize> {
    let size = std::io::stdout().is_terminal().then(crossterm::terminal::size)?;
    size.ok().map(|(columns, _)| columns.into()).filter(|&columns| columns > 0)
}

/// Many calls make one page, of their problems. Only the calls that serve as examples are read a second time.
fn page_of_problems(args: &Args, mut batch: Batch, mut folder: Option<OutFolder>, out: &mut Stdout) -> Outcome {
    let (mut digests, mut sources) = (Vec::new(), Vec::new());
    let with_source =
        |diagnosis: &Diagnosis, redactor: &_| Ok((Report::of(diagnosis, redactor)?, diagnosis.analysis.source.clone()));
    let exit = batch.each(with_source, |(report, source)| {
        if let Some(folder) = &mut folder {
            folder.save(&report);
        }
        digests.push(CallDigest::of(&report));
        sources.push(source);
        Ok(())
    })?;
    if let Some(label) = args.by.as_ref().filter(|_| !digests.is_empty()) {
        let known = digests.iter().flat_map(|call| call.labels.keys());
        grouping::require_known(label, known).map_err(|cause| args.inputs.about_paths(cause))?;
    }
    let (mut problems, unread) =
        (Problems::of(&digests.iter().collect::<Vec<_>>(), args.by.as_deref()), batch.unread());
    problems.overview.unread_files = unread.len();
    let title = args.inputs.about_paths("").path.display().to_string();
    let read_call = |place: usize| batch.diagnoser.diagnose(&sources[place]);
    let page =
        PageWriter::new(&batch.redactor, args.keep_audio).without(unread).of_problems(&title, &problems, &read_call)?;
    out.write_all(page.as_bytes())?;
    Ok(exit.max(folder.map(|folder| folder.exit).unwrap_or_default()))
}

/// The folder that `--out` names.
pub struct OutFolder {
    path: PathBuf,
    timelines_read: Vec<PathBuf>,
    used: HashSet<String>,
    /// The worst that happened while writing.
    pub exit: Exit,
}

impl OutFolder {
    pub fn new(path: &Path, sources: &[Source]) -> Self {
        let timelines_read =
            sources.iter().filter_map(|source| source.log.as_ref()).map(|log| log.path.clone()).collect();
        Self { path: path.to_owned(), timelines_read, used: HashSet::new(), exit: Exit::Passed }
    }

    pub fn save(&mut self, report: &Report) {
        if let Err(error) = self.write(report) {
            complain(&error);
            self.exit = Exit::CouldNotJudge;
        }
    }

    fn write(&mut self, report: &Report) -> Result<()> {
        // Two calls may share an id, and neither may overwrite the other, even where names ignore case.
        let safe = portable_name(&report.session_id);
        let mut names =
            (1..=self.used.len() + 1).map(|nth| if nth == 1 { safe.clone() } else { format!("{safe}-{nth}") });
        let folder = self.path.join(names.find(|name| self.used.insert(name.to_lowercase())).unwrap_or_default());
        let (json, markdown) = (folder.join(FILE_NAME), folder.join(FILE_NAME).with_extension("md"));
        if let Some(link) = [&folder, &json, &markdown].into_iter().find(|path| path.is_symlink()) {
            return Err(FileError::new(link, "it is a link, which could lead outside --out; remove it"));
        }
        if let Some(odd) = [&json, &markdown].into_iter().find(|path| path.exists() && !path.is_file()) {
            return Err(FileError::new(odd, "it is not a regular file; remove it"));
        }
        refuse_inputs(&json, self.timelines_read.iter().map(PathBuf::as_path))?;
        let is_report = |path: &Path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(SCHEMA));
        if json.metadata().is_ok_and(|metadata| metadata.len() > 0) && !is_report(&json) {
            return Err(FileError::new(
                &json,
                "another program wrote it, so it is not replaced; give --out another folder",
            ));
        }
        refuse_other_files(&markdown, "the twin of a saved report", |_| json.exists())?;
        write_file(&json, |out| writeln!(out, "{}", printable_json(serde_json::to_string_pretty(report)?)))?;
        write_file(&markdown, |out| report::markdown::write(out, report))
    }
}
