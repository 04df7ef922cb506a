//! A window of the recording as WAV, and a finding's evidence for handing on.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use earwitness_analysis::diagnosis::{Diagnosis, Finding};
use earwitness_analysis::evidence::{Audio, Evidence};
use earwitness_audio::Resampler;
use earwitness_model::call::{CallMs, Channel, Span, Speaker};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::read_start;
use earwitness_model::output::{refuse_inputs, refuse_other_files, write_file};
use earwitness_model::text::{clock, printable};

use super::{Redactor, Report, markdown};

/// A finding is heard from a little before it, so that the ear has settled.
pub const LEAD_IN_MS: i64 = 500;
/// Someone who has not heard the call needs more around it: at least this much, and at most that much.
const LEAST_CONTEXT_MS: i64 = 1500;
const MOST_CONTEXT_MS: i64 = 12_000;
/// Of a longer finding, the start is enough.
const LONGEST_FINDING_MS: i64 = 45_000;
const BLOCK_MS: i64 = 10_000;
/// The WAV chunk that names the software. It ends each clip, and tells a clip from a recording, which is never replaced.
const SIGNATURE: &[u8] = b"LIST\x18\0\0\0INFOISFT\x0c\0\0\0earwitness\0\0";

pub fn audio_of(diagnosis: &Diagnosis) -> Result<&Audio> {
    let no_recording = || {
        FileError::new(
            diagnosis.analysis.source.path(),
            "the call has no recording; put it beside the log, or give --recording",
        )
    };
    diagnosis.evidence().audio.as_ref().ok_or_else(no_recording)
}

/// 16-bit at the recording's rate. Two channels come as stereo, the caller on the left.
pub fn write(diagnosis: &Diagnosis, span: Span, channel: Channel, path: &Path) -> Result<()> {
    write_from(audio_of(diagnosis)?, diagnosis, span, channel, path)
}

fn write_from(audio: &Audio, diagnosis: &Diagnosis, span: Span, channel: Channel, path: &Path) -> Result<()> {
    if audio.pieces(span).is_empty() {
        let cause =
            format!("it has no audio from {} to {}; choose a window inside it", clock(span.start), clock(span.end));
        return Err(FileError::new(&audio.lane(Speaker::Agent).file.path, cause));
    }
    refuse_inputs(path, diagnosis.analysis.source.paths())?;
    refuse_other_files(path, "a clip that earwitness wrote", |path| is_signed(path).unwrap_or(false))?;
    write_file(path, |out| encode(audio, span, channel, out).and_then(|()| sign(out)))
}

fn sign(out: &mut (impl Write + Seek)) -> io::Result<()> {
    /// The file begins with `RIFF` and the length of all that follows those eight bytes.
    const LENGTH_AT: u64 = 4;
    let length = (out.seek(SeekFrom::End(0))? + SIGNATURE.len() as u64).saturating_sub(2 * LENGTH_AT);
    out.write_all(SIGNATURE)?;
    out.seek(SeekFrom::Start(LENGTH_AT))?;
    out.write_all(&(length as u32).to_le_bytes())
}

fn is_signed(path: &Path) -> io::Result<bool> {
    let (mut file, mut end) = (File::open(path)?, [0; SIGNATURE.len()]);
    file.seek(SeekFrom::End(-(SIGNATURE.len() as i64)))?;
    file.read_exact(&mut end).map(|()| end == SIGNATURE)
}

fn encode(audio: &Audio, span: Span, channel: Channel, out: &mut (impl Write + Seek)) -> io::Result<()> {
    let (recording, sides) = audio.to_play(channel);
    let sample_rate = audio.recording.sample_rate_hz();
    let spec = hound::WavSpec {
        channels: sides.len() as u16,
        sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::new(out, spec).map_err(wav_error)?;
    let open = |side| {
        let lane = recording.lane(side);
        Ok((
            lane.reader().map_err(io::Error::other)?,
            Resampler::new(lane.sample_rate_hz, sample_rate).map_err(io::Error::other)?,
            Vec::new(),
        ))
    };
    let mut lanes = sides.into_iter().map(open).collect::<io::Result<Vec<_>>>()?;
    let blocks = audio.pieces(span).into_iter().flat_map(|piece| piece.chunks(BLOCK_MS));
    for block in blocks.map(Some).chain([None]) {
        for (reader, resampler, ready) in &mut lanes {
            let converted = match block {
                Some(block) => resampler.push(&reader.read(block).map_err(io::Error::other)?),
                None => resampler.finish(),
            };
            ready.extend(converted.map_err(io::Error::other)?);
        }
        let frames = lanes.iter().map(|(_, _, ready)| ready.len()).min().unwrap_or(0);
        for frame in 0..frames {
            lanes
                .iter()
                .try_for_each(|(_, _, ready)| wav.write_sample((ready[frame] * 32_768.0).round() as i16))
                .map_err(wav_error)?;
        }
        for (_, _, ready) in &mut lanes {
            ready.drain(..frames);
        }
    }
    wav.finalize().map_err(wav_error)
}

/// Keeps the kind of a system error, by which a full disk is known.
fn wav_error(error: hound::Error) -> io::Error {
    match error {
        hound::Error::IoError(error) => error,
        other => io::Error::other(other),
    }
}

/// A finding's window, from early enough to hold what the caller last said.
pub fn with_context(finding: &Finding, evidence: &Evidence) -> Span {
    let window = finding.window();
    let before = &evidence.conversation.turns
        [..evidence.conversation.turns.partition_point(|turn| turn.span.start <= window.start)];
    let caller = before.iter().rev().find(|turn| turn.speaker != Some(Speaker::Agent));
    let caller = caller.filter(|turn| window.start - turn.span.end < MOST_CONTEXT_MS);
    let lead_ms =
        caller.map_or(0, |turn| window.start - turn.span.start + LEAD_IN_MS).clamp(LEAST_CONTEXT_MS, MOST_CONTEXT_MS);
    let end = window.end.min(window.start + LONGEST_FINDING_MS) + LEAST_CONTEXT_MS;
    Span::new((window.start - lead_ms).max(CallMs(0)), end.min(evidence.end.max(window.end)))
}

/// Writes a finding's audio to `wav`, and a Markdown note beside it, whose path is returned.
pub fn hand_off(
    diagnosis: &Diagnosis,
    finding: usize,
    channel: Channel,
    wav: &Path,
    redactor: &Redactor,
) -> Result<PathBuf> {
    let wanted = with_context(&diagnosis.findings[finding], diagnosis.evidence());
    let own = diagnosis.evidence().recording(diagnosis.findings[finding].recording);
    let audio = own.map_or_else(|| audio_of(diagnosis), Ok)?;
    let span = audio.recorded.extent(wanted).unwrap_or(wanted);
    let (report, note) = (Report::of(diagnosis, redactor)?, wav.with_extension("md"));
    let name = redactor.exported_name(&wav.file_name().unwrap_or_default().to_string_lossy());
    refuse_inputs(&note, diagnosis.analysis.source.paths().into_iter().chain([wav]))?;
    let is_note =
        |path: &Path| read_start(path, 8).is_ok_and(|start| start.starts_with(markdown::NOTE_OPENING.as_bytes()));
    refuse_other_files(&note, "a note that earwitness wrote", is_note)?;
    write_from(audio, diagnosis, span, channel, wav)?;
    write_file(&note, |out| markdown::note(out, &report, &report.summary.findings[finding], &name, span))?;
    Ok(note)
}

/// States, findings and tool calls as an Audacity label track, on the recording's clock.
pub fn labels(out: &mut dyn Write, diagnosis: &Diagnosis, redactor: &Redactor) -> io::Result<()> {
    let evidence = diagnosis.evidence();
    let rows = evidence
        .rows
        .iter()
        .map(|row| (row.span, format!("{} ({})", row.name(), earwitness_model::text::word(&row.prompt.audibility))));
    let findings = diagnosis
        .findings
        .iter()
        .map(|finding| (finding.span, format!("{}: {}", finding.check.code, redactor.exported(&finding.message))));
    let tools = evidence
        .call
        .tool_calls
        .iter()
        .map(|tool| (tool.span(), format!("{} ({})", tool.name, earwitness_model::text::word(&tool.outcome))));
    let mut labels: Vec<_> = rows.chain(findings).chain(tools).collect();
    labels.sort_by_key(|(span, _)| span.start);
    for (span, label) in labels {
        let span = span.padded(0, i64::from(span.len_ms() == 0));
        let placed = evidence.audio.as_ref().map_or(Some([span.start.0, span.end.0]), |audio| {
            earwitness_analysis::diagnosis::hearing::on_recording(audio, span).map(|edges| edges.map(|at| at.0))
        });
        if let Some([from_s, to_s]) = placed.map(|edges| edges.map(|ms| ms as f64 / 1000.0)) {
            writeln!(out, "{from_s:.6}\t{to_s:.6}\t{}", printable(&label))?;
        }
    }
    Ok(())
}
