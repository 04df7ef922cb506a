//! What comes out of the speakers for each key.

use super::device::Device;
use crate::common::call::Call;
use crate::common::heard::Whistle;
use crate::common::tape::{Line, Sound, Speaker};
use crate::common::workdir::Workdir;
use crate::common::{assert_near, stock};
use crate::terminal::pty::Terminal;

/// The state `ask` of the whistled call, from its start.
const ASK_MS: i64 = 2400;
const ASK_AGENT: &[Whistle] = &[(400, 200, 1200)];
const ASK_CALLER: &[Whistle] = &[(700, 1500, 2200)];

fn on_ask() -> (Workdir, Device, Terminal) {
    let workdir = Workdir::with(&[stock::whistled()]);
    let (device, terminal) = (Device::plug_into(&workdir), Terminal::open(&workdir, "calls --state ask"));
    (workdir, device, terminal)
}

#[test]
fn each_key_plays_its_channel_of_the_selected_state() {
    let (_workdir, device, terminal) = &mut on_ask();
    device.hear(terminal, "a", ASK_MS).assert_is(ASK_MS, &[ASK_AGENT, ASK_AGENT]);
    device.hear(terminal, "c", ASK_MS).assert_is(ASK_MS, &[ASK_CALLER, ASK_CALLER]);
    device.hear(terminal, "b", ASK_MS).assert_is(ASK_MS, &[ASK_CALLER, ASK_AGENT]);
    device.hear(terminal, "jb", 1600).assert_is(1600, &[&[(900, 1000, 1500)], &[(600, 100, 700)]]);
    device.hear(terminal, "kkb", 2000).assert_is(2000, &[&[(500, 1200, 1800)], &[(300, 100, 900)]]);
}

#[test]
fn the_same_is_heard_from_a_shifted_and_swapped_recording_at_another_rate() {
    let (workdir, call) = (Workdir::new(), stock::whistled());
    workdir.add(&call, &call.tape(Line { rate_hz: 22_050, ..Line::PHONE }).padded(0, 1300).swapped());
    let device = Device::plug_into(&workdir);
    let terminal = &mut Terminal::open(&workdir, "calls --state ask --agent-channel left --offset-ms 1300");
    device.hear(terminal, "b", ASK_MS).assert_is(ASK_MS, &[ASK_CALLER, ASK_AGENT]);
}

#[test]
fn a_finding_gets_a_lead_in() {
    let call = Call::new(5000)
        .state(0, "greet")
        .sends(100..2800, "Cycle workshop, how can I help?")
        .sound(Speaker::Agent, 100..2800, Sound::Whistle(300.0))
        .state(3000, "ask")
        .generates(3100, "Which day suits you?");
    let workdir = Workdir::with(&[call]);
    let (device, terminal) = (Device::plug_into(&workdir), &mut Terminal::open(&workdir, "calls --state greet"));
    let lead_in: &[Whistle] = &[(300, 0, 300)];
    device.hear(terminal, "na", 2500).assert_is(2500, &[lead_in, lead_in]);
}

#[test]
fn pausing_stops_the_sound_and_resuming_plays_the_rest() {
    let (_workdir, device, terminal) = &mut on_ask();
    // Slow, so that the key comes well before the window ends.
    device.set_pace(0.2);
    device.wait_for_sound(terminal.press("c"), 100);
    terminal.press(" ").wait_for("paused 0:0");
    device.set_pace(4.0);
    assert!(device.take(terminal).length_ms() < ASK_MS);

    let seconds: f64 = terminal.text().split_once("paused 0:").unwrap().1[..6].parse().unwrap();
    let rest_ms = 4400 - (seconds * 1000.0).round() as i64;
    let rest: &[Whistle] = &[(700, (rest_ms - 900).max(0), rest_ms - 200)];
    assert!(rest_ms < ASK_MS);
    device.hear(terminal, " ", rest_ms).assert_is(rest_ms, &[rest, rest]);
}

#[test]
fn a_loop_plays_the_window_again_until_it_is_turned_off() {
    let (_workdir, device, terminal) = &mut on_ask();
    device.wait_for_sound(terminal.press("La"), ASK_MS + 100);
    let heard = device.take(terminal.press("L"));
    let rounds = (heard.length_ms() + ASK_MS / 2) / ASK_MS;
    let whistles: Vec<_> = (0..rounds).map(|round| (400, round * ASK_MS + 200, round * ASK_MS + 1200)).collect();
    assert!(rounds >= 2);
    heard.assert_is(rounds * ASK_MS, &[&whistles, &whistles]);
}

#[test]
fn faster_and_slower_keep_the_pitch() {
    let (_workdir, device, terminal) = &mut on_ask();
    for (keys, length_ms) in [("}}}}a", ASK_MS / 2), ("{{{{{a", ASK_MS * 4 / 3)] {
        let heard = device.hear(terminal, keys, length_ms);
        let [(pitch_hz, start_ms, end_ms)] = heard.whistles(0)[..] else { panic!("{:?}", heard.whistles(0)) };
        assert_near(pitch_hz, 400, 8);
        assert_near(heard.length_ms(), length_ms, 50);
        assert_near(end_ms - start_ms, 1000 * length_ms / ASK_MS, 50);
    }
}

#[test]
fn gain_goes_in_steps_of_six_decibels_from_the_recorded_level() {
    let (_workdir, device, terminal) = &mut on_ask();
    let peaks_db = ["a", "0a", "99a"].map(|keys| device.hear(terminal, keys, ASK_MS).peak_db());
    assert_eq!(peaks_db, [-9, -3, -15]);
}

#[test]
fn with_no_device_the_remedy_is_given_and_the_rest_works() {
    let workdir = Workdir::with(&[stock::whistled()]);
    let terminal = &mut Terminal::open(&workdir, "calls");
    terminal.press("a").wait_for("No sound device").wait_for("--player");
    assert!(!terminal.text().contains("ALSA lib"), "{}", terminal.text());
    terminal.press("jy").wait_for("Saved as unheard: confirmed ask");
    assert_eq!(terminal.press("q").exit_code(), 0);
}

#[test]
fn a_device_that_vanishes_is_reported_and_what_it_never_played_is_not_heard() {
    for vanish in [Device::unplug, Device::jam] {
        let workdir = Workdir::with(&[Call::new(30_000).state(0, "greet")]);
        let (device, terminal) = (Device::plug_into(&workdir), &mut Terminal::open(&workdir, "calls"));
        device.set_pace(0.2);
        device.wait_for_sound(terminal.press("a"), 50);
        vanish(&device);
        terminal.wait_for("The sound device stopped").press("y").wait_for("Saved as unheard");
        assert!(!terminal.text().contains("ALSA lib"), "{}", terminal.text());
        assert_eq!(terminal.press("q").wait_until_restored().exit_code(), 0);
    }
}
