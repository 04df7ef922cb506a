//! The waveforms of a stretch of the call, and the controls that play it.

use earwitness_analysis::evidence::Audio;
use earwitness_model::call::{Span, Speaker};
use earwitness_model::text::{capitalised, word};
use maud::{Markup, html};

use super::pictures::percent;
use super::sound::{self, WAVE_COLUMNS, WAVE_HEIGHT};
use super::words::time;

pub struct Player<'a> {
    pub audio: &'a Audio,
    pub span: Span,
    /// The parts that are in question.
    pub flagged: Vec<Span>,
    /// The parts whose audio the page lacks, when it has the rest.
    pub left_out: Vec<Span>,
    pub plays: bool,
}

impl Player<'_> {
    pub fn markup(&self) -> Markup {
        html! { div.player { (self.waves()) @if self.plays { (self.controls()) } } }
    }

    fn waves(&self) -> Markup {
        let span = self.span;
        let name = |speaker: Speaker| if self.audio.is_mixed() { "both".to_owned() } else { word(&speaker) };
        html! {
            div.waves {
                div.names { @for &speaker in self.audio.speakers() { span { (capitalised(&name(speaker))) } } }
                div.lanes {
                    (self.bands("flagged", &self.flagged))
                    @for &speaker in self.audio.speakers() {
                        svg class=(name(speaker)) viewBox={ "0 0 " (WAVE_COLUMNS) " " (WAVE_HEIGHT) } preserveAspectRatio="none" aria-hidden="true" {
                            path d=(sound::wave(self.audio, speaker, span)) {}
                        }
                    }
                    (self.bands("left-out", &self.left_out))
                    div.playhead hidden {}
                }
                div.axis { @for quarter in 0..=4 { span { (time(span.start + span.len_ms() * quarter / 4)) } } }
            }
        }
    }

    fn bands(&self, class: &str, parts: &[Span]) -> Markup {
        let percent = |ms: i64| percent(ms as f64, self.span.len_ms() as f64);
        html! {
            @for part in parts.iter().filter_map(|part| part.intersect(self.span)) {
                div class=(class) style={ "left:" (percent(part.start - self.span.start)) ";width:" (percent(part.len_ms())) } {}
            }
        }
    }

    /// The script shows them.
    fn controls(&self) -> Markup {
        html! {
            div.controls hidden {
                button.play type="button" { "Play" }
                @if !self.audio.is_mixed() {
                    div.voices role="group" aria-label="Whom to hear" {
                        @for voice in ["both", "agent", "caller"] {
                            button type="button" data-voice=(voice) aria-pressed=(voice == "both") { (capitalised(voice)) }
                        }
                    }
                }
                span.status role="status" {}
            }
            p.failure role="alert" {}
        }
    }
}
