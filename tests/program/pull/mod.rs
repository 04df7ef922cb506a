//! `earwitness pull`, against an account on loopback.

mod account;

use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::Duration;

use account::{ACCOUNT_SID, Account, KEY, id, is_mono, recording};

use crate::common::workdir::{Run, Workdir};

fn command(dir: &Workdir, account: &Account, flags: &str) -> Command {
    let base = account.api.url.trim_end_matches("/v1");
    let mut command = dir.command(&format!("pull {} --out calls --base-url {base} {flags}", account.vendor));
    let variables = ["VAPI_API_KEY", "RETELL_API_KEY", "ELEVENLABS_API_KEY", "TWILIO_AUTH_TOKEN"];
    command.envs(variables.map(|name| (name, KEY))).env("TWILIO_ACCOUNT_SID", ACCOUNT_SID);
    command
}

fn pull(dir: &Workdir, account: &Account) -> Run {
    Run::of(&mut command(dir, account, ""))
}

fn saved(dir: &Workdir) -> Vec<String> {
    let names =
        std::fs::read_dir(dir.path("calls")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

/// Each folder has its export, and its own recording in the best form that the vendor has.
fn assert_whole(dir: &Workdir, account: &Account) {
    for name in saved(dir) {
        let number: usize = name[2..].parse().unwrap();
        let channels = if is_mono(number) || account.vendor == "elevenlabs" { 1 } else { 2 };
        assert!(
            std::fs::read(dir.path(&format!("calls/{name}/call.wav"))).unwrap() == recording(number, channels),
            "{name}"
        );
        let export = dir.read(&format!("calls/{name}/call.json"));
        assert!(export.contains(&name) && !export.contains(KEY) && !export.contains("Signature"), "{export}");
    }
}

fn a_thousand_calls_come_through_every_trouble(vendor: &'static str) {
    let (dir, account) = (Workdir::new(), Account::new(vendor, 1000));
    account.state.is_busy.store(true, Ordering::SeqCst);
    *account.state.expired.lock().unwrap() = vec![3, 998];
    *account.state.unfinished.lock().unwrap() = vec![5];
    *account.state.stalls_after.lock().unwrap() = Some(400);
    let mut killed = command(&dir, &account, "").spawn().unwrap();
    while account.api.received().len() <= 400 {
        assert!(killed.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(pull(&dir, &account).err.contains("another pull"));
    killed.kill().and_then(|()| killed.wait()).unwrap();
    let requests = account.api.received();
    assert!(requests[1].at - requests[0].at >= Duration::from_secs(1), "it did not wait as it was told");
    assert!((1..999).contains(&saved(&dir).len()));
    assert_whole(&dir, &account);

    *account.state.stalls_after.lock().unwrap() = None;
    let resumed = pull(&dir, &account);
    assert!(resumed.code == 0 && resumed.out.contains("1 had not finished"), "{}{}", resumed.out, resumed.err);
    assert_eq!(saved(&dir).len(), 999);

    account.state.unfinished.lock().unwrap().clear();
    account.state.calls.store(1002, Ordering::SeqCst);
    let before = account.api.received().len();
    assert!(pull(&dir, &account).out.starts_with("Saved 3 new calls"));
    assert!(account.api.received().len() - before < 25, "it asked for more than what is new");
    let all: Vec<String> = (0..1002).map(id).collect();
    assert_eq!(saved(&dir), all);
    assert_whole(&dir, &account);
    assert!(account.storage.received().iter().all(|it| !it.head.contains("authorization") && !it.head.contains(KEY)));
    let report = dir.report(&format!("calls/{}", id(7)));
    assert!(
        report["session_id"] == id(7)
            && report["sources"].to_string().contains(vendor)
            && report["recording"].is_object()
    );
}

#[test]
fn a_thousand_calls_come_from_vapi() {
    a_thousand_calls_come_through_every_trouble("vapi");
}

#[test]
fn a_thousand_calls_come_from_retell() {
    a_thousand_calls_come_through_every_trouble("retell");
}

#[test]
fn a_thousand_calls_come_from_elevenlabs() {
    a_thousand_calls_come_through_every_trouble("elevenlabs");
}

#[test]
fn a_thousand_calls_come_from_twilio() {
    a_thousand_calls_come_through_every_trouble("twilio");
}

#[test]
fn a_call_whose_recording_cannot_be_had_is_not_saved_and_is_tried_again() {
    let (dir, account) = (Workdir::new(), Account::new("retell", 3));
    *account.state.broken.lock().unwrap() = vec![1];
    let first = pull(&dir, &account);
    assert!(first.code == 2 && first.err.contains(&id(1)) && !first.err.contains("Signature"), "{}", first.err);
    assert_eq!(saved(&dir), [id(0), id(2)]);
    account.state.broken.lock().unwrap().clear();
    assert_eq!((pull(&dir, &account).code, saved(&dir).len()), (0, 3));
}

#[test]
fn an_earlier_since_fetches_the_calls_that_a_later_one_left() {
    for vendor in ["vapi", "retell", "elevenlabs", "twilio"] {
        let (dir, account) = (Workdir::new(), Account::new(vendor, 9));
        Run::of(&mut command(&dir, &account, "--since 2025-12-29T09:22Z"));
        assert_eq!(saved(&dir), [6, 7, 8].map(id), "{vendor}");
        assert!(pull(&dir, &account).out.starts_with("Saved 6 new calls"), "{vendor}");
    }
}

#[test]
fn a_missing_or_wrong_key_is_named() {
    let (dir, account) = (Workdir::new(), Account::new("vapi", 1));
    Run::of(command(&dir, &account, "").env_remove("VAPI_API_KEY")).assert_refused(&["VAPI_API_KEY is not set"]);
    assert!(account.api.received().is_empty());
    Run::of(command(&dir, &account, "").env("VAPI_API_KEY", "other")).assert_refused(&["401", "check VAPI_API_KEY"]);
}
