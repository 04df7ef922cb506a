//! `earwitness clip`.

use crate::common::heard::Heard;
use crate::common::stock::{healthy, unsent, whistled};
use crate::common::tape::Line;
use crate::common::workdir::Workdir;

fn clip(workdir: &Workdir, args: &str) -> Heard {
    workdir.out(&format!("clip calls {args} --out clip.wav"));
    Heard::in_file(&workdir.path("clip.wav"))
}

#[test]
fn a_state_is_written_exactly_and_at_the_recordings_rate() {
    let workdir = Workdir::new();
    workdir.add(&whistled(), &whistled().tape(Line { rate_hz: 16_000, ..Line::PHONE }));
    let first = clip(&workdir, "--state greet --channel agent");
    assert_eq!((first.rate_hz, first.channels[0].len()), (16_000, 32_000));
    first.assert_is(2000, &[&[(300, 100, 900)]]);
    clip(&workdir, "--state 'greet#2' --channel caller").assert_is(1600, &[&[(900, 1000, 1500)]]);
    clip(&workdir, "--state ask").assert_is(2400, &[&[(700, 1500, 2200)], &[(400, 200, 1200)]]);
}

#[test]
fn a_span_is_on_the_calls_clock_with_the_caller_on_the_left() {
    let workdir = Workdir::new();
    workdir.add(&whistled(), &whistled().tape(Line::PHONE).swapped().padded(0, 1300));
    let heard = clip(&workdir, "--from 2.7s --to 0:04 --agent-channel left --offset-ms 1300");
    heard.assert_is(1300, &[&[(700, 800, 1300)], &[(400, 0, 500)]]);
}

#[test]
fn a_finding_comes_with_a_lead_in_and_a_note() {
    let workdir = Workdir::with(&[unsent()]);
    let id = workdir.report("calls")["summary"]["findings"][0]["id"].clone();
    for name in ["primary", "MODEL_GENERATED_BUT_NOT_SENT", id.as_str().unwrap()] {
        assert!(clip(&workdir, &format!("--finding {name}")).length_ms() > 2000);
        assert!(workdir.read("clip.md").contains("MODEL_GENERATED_BUT_NOT_SENT"));
        std::fs::remove_file(workdir.path("clip.md")).unwrap();
    }
}

#[test]
fn what_cannot_be_clipped_is_refused_and_leaves_no_file() {
    let workdir = Workdir::with(&[healthy(), unsent()]);
    workdir.add_log(&healthy().named("bare"));
    for (args, words) in [
        ("calls --state ask", "--call"),
        ("calls/healthy --state pay", "greet"),
        ("calls/healthy --state 'ask#2'", "ask"),
        ("calls/healthy --from 4s --to 3s", "calls/healthy"),
        ("calls/healthy --from 60s --to 70s", "calls/healthy"),
        ("calls/unsent --finding DEAD_AIR", "MODEL_GENERATED_BUT_NOT_SENT"),
        ("calls/bare --state ask", "recording"),
    ] {
        workdir.run(&format!("clip {args} --out clip.wav")).assert_refused(&[words]);
        assert!(!workdir.path("clip.wav").exists(), "{args}");
    }
}

#[test]
fn one_voice_of_a_mix_comes_with_a_warning_that_it_is_both() {
    let workdir = Workdir::new();
    workdir.write("mix.wav", healthy().tape(Line::PHONE).mix());
    let run = workdir.run("clip mix.wav --from 1s --to 3s --channel agent --out clip.wav");
    assert!(run.code == 0 && run.err.contains("both voices"), "{}", run.err);
}
