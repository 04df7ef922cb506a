//! `earwitness replay`. The calls take real time, so each test places its own at once.

mod agent;

use std::net::TcpListener;

use agent::Step::{Crash, Dawdle, HangUp, Lose, Say};
use agent::{Agent, Behaviour, Step};
use serde_json::{Value, json};

use crate::common::call::Call;
use crate::common::codes;
use crate::common::tape::{Sound, Speaker};
use crate::common::workdir::{Run, Workdir};

const GREETING: Step = Say("Cycle workshop, how can I help?", 1500);
const WHICH_DAY: Step = Say("Which day suits you?", 1500);
const GOODBYE: Step = Say("See you then. Goodbye.", 1500);
const CALLERS_WORDS: &[&str] = &["My back brake is rubbing.", "Friday, please."];

fn opening(name: &str, end_ms: i64) -> Call {
    Call::new(end_ms)
        .named(name)
        .agent(100..1600, "Cycle workshop, how can I help?")
        .caller(2400..3600, CALLERS_WORDS[0])
}

/// The question comes after five seconds of silence.
fn slow() -> Call {
    let asked = opening("slow", 14_500).agent(8600..10_100, "Which day suits you?");
    asked.caller(11_000..12_000, CALLERS_WORDS[1]).agent(12_600..14_100, "See you then. Goodbye.")
}

/// The question is generated and never sent.
fn lost() -> Call {
    opening("lost", 9000).generates(4000, "Which day suits you?")
}

/// The agent talks on through the caller's second turn.
fn unyielding() -> Call {
    let long = Call::new(13_000).named("unyielding").sound(Speaker::Agent, 100..1600, Sound::VOICE);
    let turns = [
        (Speaker::Caller, 2400..3600),
        (Speaker::Agent, 4200..10_200),
        (Speaker::Caller, 5800..8200),
        (Speaker::Agent, 11_000..12_500),
    ];
    turns.into_iter().fold(long, |call, (speaker, span)| call.sound(speaker, span, Sound::VOICE))
}

fn replay(workdir: &Workdir, agent: &Agent, args: &str) -> Run {
    workdir.run(&format!("replay --to {} --out after {args}", agent.address))
}

/// Replays `call` once against each agent, all at the same time.
fn against<const N: usize>(call: &Call, behaviours: [fn(&Workdir) -> Behaviour; N], args: &str) -> [(Workdir, Run); N] {
    let place = |behaviour: fn(&Workdir) -> Behaviour| {
        let workdir = Workdir::with(std::slice::from_ref(call));
        let run = replay(&workdir, &Agent::start(vec![behaviour(&workdir)]), &format!("calls {args}"));
        (workdir, run)
    };
    std::thread::scope(|scope| behaviours.map(|it| scope.spawn(move || place(it))).map(|it| it.join().unwrap()))
}

fn doing(steps: &[Step]) -> Behaviour {
    Behaviour { steps: steps.to_vec(), ..Behaviour::default() }
}

fn logging(workdir: &Workdir, steps: &[Step]) -> Behaviour {
    Behaviour { log: Some((workdir.path("calls"), CALLERS_WORDS)), ..doing(steps) }
}

#[track_caller]
fn assert_ends(run: &Run, code: i32, words: &[&str]) {
    let said = run.out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(run.code == code && words.iter().all(|it| said.contains(it)), "exit {}: {}{}", run.code, run.out, run.err);
}

#[test]
fn it_speaks_twilios_stream_under_ids_of_its_own_and_saves_an_ordinary_call() {
    let real_id = format!("CA{}", "7".repeat(32));
    let labels = json!({"scenario": "brakes", "model": "the old one"});
    let call =
        slow().starting(json!({"session_id": real_id, "labels": labels})).log(11_400, "dtmf", json!({"digit": "4#"}));
    let (workdir, agent) = (Workdir::with(&[call]), Agent::doing(&[GREETING, WHICH_DAY, GOODBYE]));
    assert_ends(&replay(&workdir, &agent, "calls --param shop=north"), 0, &["PASS", "gone DEAD_AIR"]);

    let all = agent.received.lock().unwrap().clone();
    assert_eq!([&all[0]["event"], &all[1]["event"], &all[all.len() - 1]["event"]], ["connected", "start", "stop"]);
    assert!(all[1..].iter().zip(1..).all(|(it, number)| it["sequenceNumber"] == json!(format!("{number}"))));
    assert!(all[1..].iter().all(|it| it["streamSid"] == all[1]["start"]["streamSid"]));
    assert!(
        !json!(all).to_string().contains(&real_id) && all[1]["start"]["customParameters"] == json!({"shop": "north"})
    );
    let is_in_step = |(it, packet): (&Value, i32)| {
        it["media"]["timestamp"] == json!((packet * 20).to_string())
            && it["media"]["payload"].as_str().unwrap().len() == 216
    };
    assert!(agent.events("media").iter().zip(0..).all(is_in_step));
    let keys: Vec<_> = agent.events("dtmf").iter().map(|it| it["dtmf"]["digit"].clone()).collect();
    assert_eq!(keys, ["4", "#"]);
    let packets_before_mark = all.iter().position(|it| it["event"] == "mark").unwrap();
    assert!(
        packets_before_mark >= 75 && agent.events("mark").len() == 3,
        "a mark comes back once its 1.5 s have played"
    );

    let saved = workdir.report("after");
    assert_eq!((&saved["session_id"], &saved["recording"]["tap"]), (&all[1]["start"]["callSid"], &json!("carrier")));
    assert_eq!((&saved["labels"], codes(&saved)), (&json!({"replay_of": real_id, "scenario": "brakes"}), vec![]));
}

#[test]
fn it_speaks_telnyxs_stream() {
    let (workdir, agent) = (Workdir::with(&[lost()]), Agent::doing(&[GREETING, WHICH_DAY]));
    assert_ends(&replay(&workdir, &agent, "calls --carrier telnyx"), 0, &["gone MODEL_GENERATED_BUT_NOT_SENT"]);
    let [start] = &agent.events("start")[..] else { panic!("one call has one start") };
    assert!(start["start"]["call_control_id"].is_string() && start["start"]["media_format"]["encoding"] == "PCMU");
    assert!(
        agent.events("media").iter().all(|it| it["stream_id"] == start["stream_id"] && it["stream_id"].is_string())
    );
    assert_eq!(workdir.json("diff calls after")["paired"]["scenarios"], 1);
}

#[test]
fn a_lost_reply_is_gone_only_when_the_caller_hears_one() {
    let agents: [fn(&Workdir) -> Behaviour; 5] = [
        |it| logging(it, &[GREETING, WHICH_DAY]),
        |it| logging(it, &[GREETING, Lose("Which day suits you?")]),
        |it| logging(it, &[GREETING]),
        |_| doing(&[GREETING]),
        |_| Behaviour { misspells: true, ..doing(&[GREETING, WHICH_DAY]) },
    ];
    let [(workdir, mended), (_, same), (_, no_reply), (_, no_log), (_, refused)] = against(&lost(), agents, "");
    assert_ends(&mended, 0, &["gone MODEL_GENERATED_BUT_NOT_SENT"]);
    assert_eq!(workdir.report("after")["replies"][1]["text"], "Which day suits you?");
    for run in [&same, &no_reply, &no_log, &refused] {
        assert_ends(run, 1, &["FAIL lost", "still there MODEL_GENERATED_BUT_NOT_SENT"]);
    }
    assert_ends(&refused, 1, &["Twilio would refuse 4 messages", "stream_sid in place of streamSid"]);
}

#[test]
fn a_promise_to_answer_or_a_hang_up_is_no_answer() {
    const PROMISE: &[Step] = &[GREETING, Say("One moment, please.", 800)];
    let agents: [fn(&Workdir) -> Behaviour; 4] = [
        |it| logging(it, PROMISE),
        |_| doing(PROMISE),
        |_| doing(&[GREETING, HangUp]),
        |_| doing(&[GREETING, WHICH_DAY]),
    ];
    let [(_, in_words), (_, by_sound), (_, hangs_up), (_, no_log)] = against(&lost(), agents, "--agent-logs calls");
    assert_ends(&in_words, 1, &["still there MODEL_GENERATED_BUT_NOT_SENT"]);
    assert_ends(&by_sound, 2, &["not checked MODEL_GENERATED_BUT_NOT_SENT", "may not have answered"]);
    assert_ends(&hangs_up, 1, &["The caller got no answer."]);
    assert_ends(&no_log, 2, &["No events.jsonl under calls begins with the call's id"]);
}

#[test]
fn an_interruption_is_mended_only_by_stopping() {
    const LONG: &[Step] = &[GREETING, Say("", 6000), GOODBYE];
    let agents: [fn(&Workdir) -> Behaviour; 3] = [
        |_| Behaviour { yields: true, ..doing(LONG) },
        |_| doing(LONG),
        |_| doing(&[GREETING, Say("", 2500), GOODBYE]),
    ];
    let [(_, yields), (_, talks_on), (_, says_less)] = against(&unyielding(), agents, "");
    assert_ends(&yields, 0, &["gone AGENT_DID_NOT_YIELD"]);
    assert_ends(&talks_on, 1, &["still there AGENT_DID_NOT_YIELD"]);
    assert_ends(&says_less, 2, &["not checked AGENT_DID_NOT_YIELD", "ended by itself"]);
}

#[test]
fn a_call_that_leaves_its_course_is_saved_and_is_neither_fixed_nor_broken() {
    let agents: [fn(&Workdir) -> Behaviour; 4] = [
        |it| logging(it, &[GREETING, Say("What is your date of birth?", 1500), GOODBYE]),
        |_| doing(&[GREETING, HangUp]),
        |_| doing(&[GREETING, Crash]),
        |_| doing(&[GREETING, Say("", 60_000)]),
    ];
    let words =
        ["another way at 0:0", "the agent ended it", "The connection dropped", "without giving the caller a turn"];
    for ((workdir, run), words) in against(&slow(), agents, "--longest-reply 2 --junit junit.xml").iter().zip(words) {
        assert_ends(run, 2, &["UNPROVEN slow", words]);
        assert!(workdir.read("junit.xml").contains(r#"failures="0" errors="1""#));
        assert_eq!(workdir.report("after")["labels"]["replay_of"], "slow");
    }
}

#[test]
fn a_broken_rule_needs_the_agents_log_to_be_gone() {
    let place = |steps: &[Step], has_log: bool| {
        let workdir = Workdir::with(&[opening("cheap", 6500).agent(4300..5800, "That is free of charge.")]);
        workdir.write(
            "calls/cheap/rules.toml",
            "[[rule]]\nid = 'no-gifts'\nnever_say = ['free of charge', 'for nothing']",
        );
        let agent = Agent::start(vec![if has_log { logging(&workdir, steps) } else { doing(steps) }]);
        replay(&workdir, &agent, "calls/cheap")
    };
    let cases = [
        (WHICH_DAY, true, 0, "gone no-gifts"),
        (Say("We do it for nothing.", 1500), true, 1, "still there no-gifts"),
        (WHICH_DAY, false, 2, "not checked no-gifts"),
    ];
    std::thread::scope(|scope| {
        for (step, has_log, code, words) in cases {
            scope.spawn(move || assert_ends(&place(&[GREETING, step], has_log), code, &[words]));
        }
    });
}

#[test]
fn a_slower_reply_is_a_new_fault_unless_it_is_allowed() {
    let prompt = opening("prompt", 6500).agent(4300..5800, "Which day suits you?");
    std::thread::scope(|scope| {
        for (args, code, words) in [("", 1, "new DEAD_AIR"), ("--allow DEAD_AIR", 0, "new, allowed DEAD_AIR")] {
            let prompt = &prompt;
            scope.spawn(move || {
                assert_ends(&against(prompt, [|_| doing(&[GREETING, Dawdle(5000)])], args)[0].1, code, &[words]);
            });
        }
    });
}

#[test]
fn repeats_catch_a_fault_that_comes_and_goes() {
    let workdir = Workdir::with(&[lost()]);
    let agent = Agent::start(vec![doing(&[GREETING]), doing(&[GREETING, WHICH_DAY])]);
    assert_ends(&replay(&workdir, &agent, "calls --repeat 3 --junit junit.xml"), 1, &["lost passed 2 of 3 replays."]);
    assert!(workdir.read("junit.xml").contains(r#"tests="3" failures="1" errors="0""#));
    assert_eq!(workdir.reports("after").len(), 3);
}

#[test]
fn nothing_is_sent_where_it_cannot_or_may_not_go() {
    let workdir = Workdir::with(&[lost()]);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let to = |address: &str, more: &str| workdir.run(&format!("replay --to {address} --out after {more}"));
    let refused = to(&format!("ws://{closed}/ws?token=sesame"), "calls");
    refused.assert_refused(&["could not connect to 127.0.0.1", "start the agent first"]);
    assert!(!(refused.out + &refused.err + &workdir.read("after/lost-replay-1/events.jsonl")).contains("sesame"));
    assert_eq!(workdir.report("after")["summary"]["verdict"], "unavailable");
    // The address is refused before any call is read, and this one does not exist.
    to("ws://agent.example/ws", "no-such-call").assert_refused(&["in the clear; use wss"]);
    to(&format!("http://{closed}"), "calls").assert_refused(&["--to must look like"]);
    to(&format!("ws://{closed}"), "calls --allow DEAD_AIRE")
        .assert_refused(&["no finding or rule is called DEAD_AIRE"]);
    workdir.add_log(&slow());
    to(&format!("ws://{closed}"), "calls/slow").assert_refused(&["events.jsonl: a replay needs the call's recording"]);
}
