//! A stretch of the call on the page: both waveforms, the buttons that play them, and what was said and done.

use earwitness_analysis::evidence::Audio;
use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::error::Result;
use earwitness_model::text::{clock, word};
use maud::{Markup, html};

use super::sound::{self, WAVE_COLUMNS, WAVE_HEIGHT};
use super::{PageWriter, words};
use crate::report::Report;

impl PageWriter<'_> {
    /// `flagged` is the part of `span` that is in question.
    pub(super) fn excerpt(
        &mut self,
        audio: Option<&Audio>,
        report: &Report,
        span: Span,
        flagged: Span,
    ) -> Result<Markup> {
        let audio = audio.filter(|audio| !audio.pieces(span).is_empty());
        let player = match (audio, self.audio_left_ms.as_mut()) {
            (None, _) => html! { p.note { "There is no recording of this, so it cannot be checked by ear." } },
            (Some(_), None) => html! { p.note { "The audio is left out, because a voice cannot be redacted." } },
            (Some(_), Some(left_ms)) if *left_ms < span.len_ms() => {
                html! { p.note { "The audio is left out, to keep this page small. Hand this finding on by itself to hear it." } }
            }
            (Some(audio), Some(left_ms)) => {
                *left_ms -= span.len_ms();
                player(audio, span)?
            }
        };
        Ok(html! {
            div.excerpt data-start-ms=(span.start.0) data-length-ms=(span.len_ms()) {
                @if let Some(audio) = audio { (waves(audio, span, &[flagged])) }
                (player)
                (words::of(report, span))
            }
        })
    }
}

/// Each channel with its name. A mix has one, which is neither speaker's own.
fn channels(audio: &Audio) -> Vec<(Speaker, String)> {
    if audio.is_mixed() {
        vec![(Speaker::Agent, "mix".to_owned())]
    } else {
        Speaker::BOTH.map(|it| (it, word(&it))).into()
    }
}

/// The parties' shares of a mix are muted between their words, so together they are not the mix, which is added.
fn tracks(audio: &Audio) -> Vec<(Channel, String)> {
    let own = channels(audio).into_iter().map(|(speaker, name)| (speaker.into(), name));
    own.chain(audio.is_separated().then(|| (Channel::Both, "both".to_owned()))).collect()
}

pub fn waves(audio: &Audio, span: Span, flagged: &[Span]) -> Markup {
    let percent = |ms: i64| format!("{:.2}%", ms as f64 * 100.0 / span.len_ms().max(1) as f64);
    let channels = channels(audio);
    html! {
        div.waves {
            div.names { @for (_, name) in &channels { span { (name) } } }
            div.lanes {
                @for part in flagged.iter().filter_map(|part| part.intersect(span)) {
                    div.flagged style={ "left:" (percent(part.start - span.start)) ";width:" (percent(part.len_ms())) } {}
                }
                @for (speaker, name) in &channels {
                    svg class=(name) viewBox={ "0 0 " (WAVE_COLUMNS) " " (WAVE_HEIGHT) } preserveAspectRatio="none" role="img"
                        aria-label={ "Loudness of the " (name) } {
                        path d=(sound::wave(audio, *speaker, span)) {}
                    }
                }
                div.playhead hidden {}
            }
            div.axis { @for quarter in 0..=4 { span { (clock(span.start + span.len_ms() * quarter / 4)) } } }
        }
    }
}

/// The script shows the buttons and hides the browser's own controls, which serve where scripts do not run.
fn player(audio: &Audio, span: Span) -> Result<Markup> {
    let channels = channels(audio);
    Ok(html! {
        div.buttons hidden {
            button data-play="both" { "Play" @if channels.len() > 1 { " both" } }
            @for (_, name) in channels.iter().filter(|_| channels.len() > 1) {
                button data-play=(name) { "Only the " (name) }
            }
            button data-stop { "Stop" }
            span.note { "Click any words to hear that speaker from there." }
        }
        @for (channel, name) in tracks(audio) {
            audio controls data-channel=(name) aria-label=(name) src=(sound::data_address(audio, channel, span)?) {}
        }
    })
}
