//! `earwitness transcribe`.

use std::io::Write;
use std::path::Path;

use std::time::Duration;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::Audio;
use earwitness_model::call::{RecMs, Span, Speaker};
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::{Media, Segment, Source};
use earwitness_model::text::{count, printable};
use earwitness_transcribe::store::{Extent, Held, Slot};
use earwitness_transcribe::{Choice, DEFAULT_TIMEOUT_S, Speech, Transcriber, URL_VARIABLE};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Failure, Outcome, Stdout, complain};

#[derive(clap::Args)]
pub struct Args {
    /// A Whisper size (tiny, base, small, ...), owner/name on Hugging Face, a model's folder, or the server's model [default: small]
    #[arg(long, value_name = "NAME|DIR", env = "EARWITNESS_MODEL")]
    model: Option<String>,
    /// Send the speech to this OpenAI-compatible server; its key, if any, is read from `EARWITNESS_TRANSCRIBE_KEY`
    #[arg(long, env = URL_VARIABLE, hide_env_values = true)]
    url: Option<String>,
    /// How long the server may take over one turn
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_S, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// Stop after the caller's turns that hold a value or that a finding rests on, which are always done first
    #[arg(long)]
    key_turns: bool,
    /// Redo what is done; a transcript that you supplied or corrected is still kept
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    inputs: Inputs,
}

struct Run<'a> {
    args: &'a Args,
    choice: Choice,
    /// Loaded at first need, so that a finished folder costs no download.
    transcriber: Option<Transcriber>,
    /// What this pass over the calls transcribes.
    extent: Extent,
    calls: usize,
    recordings: usize,
    written: usize,
    exit: Exit,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let mut batch = Batch::open(&args.inputs)?;
    let choice =
        Choice { model: args.model.clone(), url: args.url.clone(), timeout: Duration::from_secs(args.timeout) };
    choice.check_against(&batch.redactor)?;
    let (extent, exit) = (Extent::KeyTurns, Exit::Passed);
    let mut run = Run { args, choice, transcriber: None, extent, calls: 0, recordings: 0, written: 0, exit };
    // One call is soon done, and what is to be redone already has its key turns.
    if !args.key_turns && !args.force && batch.sources.len() > 1 {
        run.pass(&mut batch, Extent::KeyTurns, out)?;
        if run.written > 0 {
            writeln!(
                out,
                "The key turns of {} are done, and can be reviewed now. The rest follows.",
                count(run.written, "call")
            )?;
        }
    }
    run.pass(&mut batch, if args.key_turns { Extent::KeyTurns } else { Extent::Whole }, out)?;
    if run.calls > 0 && run.recordings == 0 {
        return Err(args
            .inputs
            .about_paths("no call has a recording; put it beside the log, or give --recording")
            .into());
    }
    writeln!(out, "{} written for {}", count(run.written, "transcript"), count(run.recordings, "recording"))?;
    Ok(run.exit)
}

/// Each party's speech that is to be transcribed into one file.
type Wanted = Vec<(Speaker, Vec<Span<RecMs>>)>;

impl Run<'_> {
    fn pass(&mut self, batch: &mut Batch, extent: Extent, out: &mut Stdout) -> Result<(), Failure> {
        (self.extent, self.calls, self.recordings, self.written) = (extent, 0, 0, 0);
        // The model uses every core, so calls take turns.
        let exit = batch.each(|diagnosis, _| Ok(diagnosis.clone()), |diagnosis| self.call(&diagnosis, out))?;
        self.exit = self.exit.max(exit);
        Ok(())
    }

    fn call(&mut self, diagnosis: &Diagnosis, out: &mut Stdout) -> Result<(), Failure> {
        // What is skipped or refused is told once, by the last pass.
        let is_last_pass = self.extent == Extent::Whole || self.args.key_turns;
        let mut tell = |line: String| writeln!(out, "{}", printable(&line)).and_then(|()| out.flush());
        self.calls += 1;
        let Some(audio) = &diagnosis.evidence().audio else {
            let line = is_last_pass.then(|| format!("no recording: {}", diagnosis.session_id()));
            return Ok(line.map_or(Ok(()), tell)?);
        };
        self.recordings += 1;
        if self.args.key_turns && diagnosis.key_speech().is_empty() {
            let session = diagnosis.session_id();
            tell(format!(
                "no key turns: {session}; they need a timed live transcript that holds a value, a name or an answer"
            ))?;
        }
        for slot in Slot::all(&audio.as_recorded().recording) {
            let Some(wanted) = self.wanted(diagnosis, audio, &slot) else { continue };
            let result = match self.reason_to_skip(&diagnosis.analysis.source, audio, &slot) {
                Ok(None) => {
                    let transcriber = match &mut self.transcriber {
                        Some(loaded) => loaded,
                        empty => empty.insert(load(&self.choice)?),
                    };
                    let segments = recognise(transcriber, diagnosis, audio, &wanted, &slot);
                    match segments {
                        // A server that has failed six times, or refuses the key, would fail every other call too.
                        Err(error) if self.choice.url.is_some() => return Err(error.into()),
                        segments => segments.and_then(|segments| self.save(&slot, &segments)),
                    }
                }
                _ if !is_last_pass => continue,
                Ok(Some(reason)) => Ok(reason),
                Err(error) => Err(error),
            };
            match result {
                Ok(line) => tell(line)?,
                Err(error) => {
                    complain(&error);
                    self.exit = Exit::CouldNotJudge;
                    break;
                }
            }
        }
        Ok(())
    }

    /// `None` when this pass has nothing to do for `slot`.
    fn wanted(&self, diagnosis: &Diagnosis, audio: &Audio, slot: &Slot) -> Option<Wanted> {
        // Both parties of a mix are in its one file.
        let is_in_slot = |&speaker: &Speaker| !audio.has_channels() || audio.side(speaker) == slot.side;
        let mut speakers = audio.speakers().iter().copied().filter(is_in_slot);
        match self.extent {
            Extent::Whole => Some(speakers.map(|it| (it, audio.voice(it).activity.speech.to_vec())).collect()),
            Extent::KeyTurns => {
                let caller = speakers.find(|&speaker| speaker == Speaker::Caller)?;
                let speech = diagnosis.key_speech();
                (!speech.is_empty()).then(|| vec![(caller, speech)])
            }
        }
    }

    /// As the line that reports it.
    fn reason_to_skip(&self, source: &Source, audio: &Audio, slot: &Slot) -> Result<Option<String>> {
        refuse_temporary_copy(source)?;
        refuse_shared_export(source)?;
        match slot.held(audio.agent_side)? {
            Held::Users(path) => Ok(Some(format!("kept your {}", path.display()))),
            // A whole transcript is never replaced by a part of one.
            Held::Done(done) if done > self.extent || (done == self.extent && !self.args.force) => {
                Ok(Some(format!("already done: {}", slot.path.display())))
            }
            _ if !self.args.inputs.covers(source, &slot.path) => Err(FileError::new(
                &audio.recording.lane(slot.side).file.path,
                "the log puts it outside the folders named, where nothing is written; name its folder too",
            )),
            _ => Ok(None),
        }
    }

    /// Returns the line that reports it.
    fn save(&mut self, slot: &Slot, segments: &[Segment]) -> Result<String> {
        slot.write(self.choice.model(), self.extent, segments)?;
        self.written += 1;
        let found = if segments.is_empty() { "no speech".to_owned() } else { count(segments.len(), "segment") };
        let extent = if self.extent == Extent::KeyTurns { " of key turns" } else { "" };
        Ok(format!("wrote {} ({found}{extent})", slot.path.display()))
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

fn load(choice: &Choice) -> Result<Transcriber> {
    let bar = progress_bar("downloading {msg} {wide_bar} {bytes}/{total_bytes}", choice.model());
    choice.load(&|done, total| advance(&bar, done, total))
}

/// In order, with their secrets hidden.
fn recognise(
    transcriber: &Transcriber,
    diagnosis: &Diagnosis,
    audio: &Audio,
    wanted: &Wanted,
    slot: &Slot,
) -> Result<Vec<Segment>> {
    let bar = progress_bar("{spinner} {msg} {wide_bar} {percent}%", &slot.path.display().to_string());
    bar.enable_steady_tick(Duration::from_millis(200));
    let (language, mut lines) = (diagnosis.analysis.declared_language.as_deref(), Vec::new());
    for (speaker, spans) in wanted {
        let speech = Speech { recording: &audio.recording, side: audio.side(*speaker), spans, language };
        let segments = transcriber.transcribe(speech, &|done, total| advance(&bar, done, total))?;
        lines.extend(segments.into_iter().map(|segment| (*speaker, segment)));
    }
    lines.sort_by_key(|(_, segment)| segment.span);
    earwitness_report::secrets::hide_in_lines(lines.iter_mut().map(|(speaker, segment)| (*speaker, &mut segment.text)));
    Ok(lines.into_iter().map(|(_, segment)| segment).collect())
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
