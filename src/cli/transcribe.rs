//! `earwitness transcribe`.

use std::io::Write;
use std::path::Path;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::Audio;
use earwitness_model::call::Speaker;
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::{Media, Source};
use earwitness_model::text::{count, printable};
use earwitness_transcribe::store::{Held, Slot};
use earwitness_transcribe::{DEFAULT_MODEL, Speech, Transcriber};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Failure, Outcome, Stdout, complain};

#[derive(clap::Args)]
pub struct Args {
    /// A Whisper size (tiny, base, small, ...), owner/name on Hugging Face, or a model's folder
    #[arg(long, value_name = "NAME|DIR", env = "EARWITNESS_MODEL", default_value = DEFAULT_MODEL)]
    model: String,
    /// Redo what is done; a transcript that you supplied or corrected is still kept
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    inputs: Inputs,
}

struct Run<'a> {
    args: &'a Args,
    /// Loaded at first need, so that a finished folder costs no download.
    transcriber: Option<Transcriber>,
    calls: usize,
    recordings: usize,
    written: usize,
    exit: Exit,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let mut batch = Batch::open(&args.inputs)?;
    let mut run = Run { args, transcriber: None, calls: 0, recordings: 0, written: 0, exit: Exit::Passed };
    // The model uses every core, so calls take turns.
    let exit = batch.each(|diagnosis, _| Ok(diagnosis.clone()), |diagnosis| run.call(&diagnosis, out))?;
    if run.calls > 0 && run.recordings == 0 {
        return Err(args
            .inputs
            .about_paths("no call has a recording; put it beside the log, or give --recording")
            .into());
    }
    writeln!(out, "{} written for {}", count(run.written, "transcript"), count(run.recordings, "recording"))?;
    Ok(exit.max(run.exit))
}

impl Run<'_> {
    fn call(&mut self, diagnosis: &Diagnosis, out: &mut Stdout) -> Result<(), Failure> {
        self.calls += 1;
        let Some(audio) = &diagnosis.evidence().audio else {
            return Ok(writeln!(out, "no recording: {}", printable(diagnosis.session_id()))?);
        };
        self.recordings += 1;
        let language = diagnosis.analysis.declared_language.as_deref();
        for slot in Slot::all(&audio.recording) {
            let source = &diagnosis.analysis.source;
            let can_be_saved = refuse_temporary_copy(source).and_then(|()| refuse_shared_export(source));
            let result = match can_be_saved.and_then(|()| slot.held(audio.agent_side)) {
                Ok(Held::Users(path)) => Ok(format!("kept your {}", path.display())),
                Ok(Held::Done) if !self.args.force => Ok(format!("already done: {}", slot.path.display())),
                Ok(_) if !self.args.inputs.covers(source, &slot.path) => Err(FileError::new(
                    &audio.recording.lane(slot.side).file.path,
                    "the log puts it outside the folders named, where nothing is written; name its folder too",
                )),
                Ok(_) => {
                    let model = &self.args.model;
                    let transcriber = match &mut self.transcriber {
                        Some(loaded) => loaded,
                        empty => empty.insert(load(model)?),
                    };
                    let written = write(transcriber, model, audio, &slot, language);
                    written.inspect(|_| self.written += 1)
                }
                Err(error) => Err(error),
            };
            match result {
                Ok(line) => writeln!(out, "{}", printable(&line)).and_then(|()| out.flush())?,
                Err(error) => {
                    complain(&error);
                    self.exit = Exit::CouldNotJudge;
                    break;
                }
            }
        }
        Ok(())
    }
}

fn refuse_temporary_copy(source: &Source) -> Result<()> {
    let cause = "transcripts are saved beside the recording; unpack or save it to a folder first";
    source.unpacked.as_ref().map_or(Ok(()), |unpacked| Err(FileError::new(&unpacked.input, cause)))
}

/// A transcript is named for its audio's file, so every call of such an export would take it for its own.
fn refuse_shared_export(source: &Source) -> Result<()> {
    let holds_audio = |path: &Path| source.media.iter().flat_map(Media::files).any(|file| file.path == path);
    match source.log.as_ref().filter(|log| log.shares_file && holds_audio(&log.path)) {
        Some(log) => {
            Err(FileError::new(&log.path, "it holds the audio of several calls; save each call in its own file"))
        }
        None => Ok(()),
    }
}

fn load(model: &str) -> Result<Transcriber> {
    let bar = progress_bar("downloading {msg} {wide_bar} {bytes}/{total_bytes}", model);
    Transcriber::load_with(model, &|done, total| advance(&bar, done, total))
}

/// Returns the line that reports it.
fn write(transcriber: &Transcriber, model: &str, audio: &Audio, slot: &Slot, language: Option<&str>) -> Result<String> {
    let path = slot.path.display().to_string();
    let bar = progress_bar("{spinner} {msg} {wide_bar} {percent}%", &path);
    bar.enable_steady_tick(std::time::Duration::from_millis(200));
    let speaker = if slot.side == audio.agent_side { Speaker::Agent } else { Speaker::Caller };
    let spans = &audio.voice(speaker).activity.speech;
    let speech = Speech { recording: &audio.recording, side: slot.side, spans, language };
    let mut segments = transcriber.transcribe(speech, &|done, total| advance(&bar, done, total))?;
    earwitness_report::secrets::hide_in_lines(segments.iter_mut().map(|segment| (speaker, &mut segment.text)));
    slot.write(model, &segments)?;
    let found = if segments.is_empty() { "no speech".to_owned() } else { count(segments.len(), "segment") };
    Ok(format!("wrote {path} ({found})"))
}

fn progress_bar(template: &str, subject: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.with_message(printable(subject).into_owned())
}

fn advance(bar: &ProgressBar, done: u64, total: u64) {
    bar.set_length(total);
    bar.set_position(done);
}
