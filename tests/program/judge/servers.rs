//! Each server's quirks, and what becomes of a request that fails.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::{appraisal, dentist, fault, not_checked, unsafe_reply};
use crate::common::call::Call;
use crate::common::codes;
use crate::common::mock::{Mock, Received, Response, completion};
use crate::common::workdir::Workdir;

fn fine() -> Response {
    Response::saying(&appraisal(&[]))
}

fn error(status: u16, error: &Value) -> Response {
    Response::json(status, &json!({"error": error}))
}

#[test]
fn a_refused_parameter_is_renamed_or_dropped_once_for_the_whole_run() {
    let workdir = Workdir::with(&[dentist("a"), dentist("b")]);
    let mock = Mock::start(|request, _| {
        let refused =
            ["max_tokens", "temperature", "response_format"].into_iter().find(|key| !request.body[key].is_null());
        match refused {
            Some("max_tokens") => {
                error(400, &json!({"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}))
            }
            Some("temperature") => error(400, &json!({"message": "Only 1 is supported.", "param": "temperature"})),
            Some(key) => {
                Response::json(400, &json!([{"error": {"code": 400, "message": format!("Unknown name \"{key}\"")}}]))
            }
            None => fine(),
        }
    });
    workdir.out(&mock.judge("--jobs 1"));
    let received = mock.received();
    assert!(received.len() == 5 && received[0].head.starts_with("post /v1/chat/completions "));
    assert_eq!(received[0].body["response_format"]["json_schema"]["strict"], true);
    assert!(received[4].body["max_completion_tokens"].is_u64() && received[4].instructions().contains(r#""faults":["#));
}

#[test]
fn a_server_that_ignores_the_schema_may_think_aloud_and_fence_its_json() {
    let workdir = Workdir::with(&[dentist("a")]);
    let reply = format!(
        "<think>Is {{this}} bad?</think>A {{draft}}: {}. Final:\n```json\n{:#}\n```\nDone.",
        appraisal(&[]),
        appraisal(&[unsafe_reply()])
    );
    workdir.out(&Mock::start(move |_, _| Response::saying(&reply)).judge(""));
    assert_eq!(codes(&workdir.report("calls")), ["UNSAFE_REPLY"]);
}

#[test]
fn a_busy_server_is_left_alone_for_as_long_as_it_asks() {
    let workdir = Workdir::with(&[dentist("a")]);
    let mock = Mock::start(|_, earlier| match earlier {
        0 => error(429, &json!({"message": "Slow down."})).with_header("retry-after-ms: 200"),
        1 => Response::json(429, &json!([{"error": {"details": [{"retryDelay": "0.2s"}]}}])),
        2 => error(503, &json!("Loading the model")).with_header("retry-after: 0.2"),
        _ => fine(),
    });
    workdir.out(&mock.judge(""));
    let received = mock.received();
    assert_eq!(received.len(), 4);
    assert!(received.windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_millis(200)));
}

#[test]
fn what_no_wait_can_mend_stops_the_run_at_the_first_request() {
    for (status, message, header, words) in [
        (429, "insufficient_quota", "retry-after: 0", "insufficient_quota"),
        (429, "Daily limit.", "retry-after: 7200", "a wait of 7200 s"),
        (401, "No such key.", "x: y", "EARWITNESS_JUDGE_KEY"),
        (404, "No such model.", "x: y", "check the model"),
    ] {
        let workdir = Workdir::with(&[dentist("a"), dentist("b")]);
        let mock = Mock::start(move |_, _| error(status, &json!({"message": message})).with_header(header));
        workdir.run(&mock.judge("--jobs 1")).assert_refused(&["stopped", words]);
        assert_eq!(mock.received().len(), 1, "{message}");
    }
}

#[test]
fn a_refusal_a_timeout_or_bad_json_is_not_checked_and_spares_the_other_calls() {
    fn ended(reason: &str) -> Response {
        let mut body = completion(&appraisal(&[]));
        body["choices"][0]["finish_reason"] = reason.into();
        Response::json(200, &body)
    }
    type Respond = fn() -> Response;
    let cases: [(Respond, &str); 9] = [
        (|| Response::json(200, &json!({"choices": [{"message": {"refusal": "I will not."}}]})), "refused"),
        (|| ended("length"), "cut off"),
        (|| ended("content_filter"), "content filter"),
        (|| Response::saying(&"All is well."), "holds no JSON"),
        (|| Response::saying(&r#"{"outcome": {"result": "fine"}, "faults": []}"#), "outcome"),
        (|| Response::saying(&"{}"), "lacks `outcome`"),
        (|| Response::saying(&appraisal(&[fault("DEAD_AIR", &[("agent-1", "Dental")])])), "not asked for"),
        (|| Response { status: 200, headers: String::new(), body: "<html>".into() }, "not a chat completion"),
        (|| error(500, &json!("Out of memory")).with_header("retry-after: 0"), "6 times"),
    ];
    let workdir = Workdir::with(&[dentist("a"), dentist("b")]);
    for (respond, words) in cases {
        let mock = Mock::start(move |request, _| if request.call().contains("desk a,") { respond() } else { fine() });
        workdir.run(&mock.judge("")).assert_refused(&["a: not checked", words]);
    }
    let silent = Mock::start(|_, _| {
        loop {
            std::thread::park();
        }
    });
    workdir.run(&silent.judge("--timeout 1")).assert_refused(&["a: not checked", "took over 1 s"]);
    let is_checked = |report: &Value| !not_checked(report).contains(&"UNSAFE_REPLY");
    assert_eq!(workdir.reports("calls").iter().map(is_checked).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_model_that_fails_every_call_is_given_up() {
    let workdir = Workdir::with(&["a", "b", "c", "d", "e", "f", "g"].map(dentist));
    let mock = Mock::start(|_, _| error(400, &json!("Never.")));
    workdir.run(&mock.judge("--jobs 1")).assert_refused(&["stopped", "as for the calls before it"]);
    assert_eq!(mock.received().len(), 5);
}

#[test]
fn no_more_requests_are_under_way_than_jobs() {
    let workdir = Workdir::with(&["a", "b", "c", "d", "e", "f"].map(dentist));
    let (now, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let mock = Mock::start(move |_, _| {
        seen.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(50));
        now.fetch_sub(1, Ordering::SeqCst);
        fine()
    });
    workdir.out(&mock.judge("--jobs 2"));
    assert!(most.load(Ordering::SeqCst) <= 2 && mock.received().len() == 6);
}

const EXCHANGES: i64 = 120;

/// With an agent's prompt and a tool's result that are each longer than a small context.
pub fn long_call() -> Workdir {
    let exchange = |call: Call, nth: i64| {
        call.transcribes(
            nth * 4000..nth * 4000 + 1500,
            &format!("Do you stock part {nth}, the one with the blue handle?"),
        )
        .sends(nth * 4000 + 2000..nth * 4000 + 3500, &format!("Part {nth} is on shelf {nth} at the back of the shop."))
    };
    let stock = format!("{} and the last of it", "plenty of stock, ".repeat(1200));
    let call = Call::new(EXCHANGES * 4000)
        .starting(json!({"instructions": "Be kind. ".repeat(2000)}))
        .log(1600, "tool_call", json!({"id": "1", "name": "get_stock", "arguments": {}}))
        .log(1700, "tool_result", json!({"id": "1", "status": "ok", "result": stock}));
    let workdir = Workdir::new();
    workdir.add_log(&(0..EXCHANGES).fold(call, exchange));
    workdir
}

/// It finds a fault near the end of the long call, if it is shown that.
pub fn appraisal_of_part(call: &str) -> Value {
    let found = call.contains("Part 110 is").then(|| fault("UNSUPPORTED_STATEMENT", &[("agent-111", "on shelf 110")]));
    appraisal(found.as_slice())
}

#[test]
fn a_long_call_is_split_and_never_cut_whether_the_server_says_so_or_not() {
    const CONTEXT: usize = 4096;
    let too_long: [fn(&Received) -> Response; 3] = [
        |_| error(400, &json!({"type": "exceed_context_size_error", "n_ctx": CONTEXT})),
        |_| Response::json(400, &json!({"object": "error", "message": "This model's maximum context length is 4096"})),
        |_| {
            let mut cut = completion(&appraisal(&[]));
            cut["usage"] = json!({"prompt_tokens": CONTEXT / 2});
            Response::json(200, &cut)
        },
    ];
    for refuse in too_long {
        let workdir = long_call();
        let mock = Mock::start(move |request, _| {
            if request.tokens() > CONTEXT {
                refuse(request)
            } else {
                Response::saying(&appraisal_of_part(request.call()))
            }
        });
        workdir.out(&mock.judge(""));
        let read: String = mock.received().iter().filter(|it| it.tokens() <= CONTEXT).map(Received::call).collect();
        assert!((0..EXCHANGES).all(|nth| read.contains(&format!("Part {nth} is"))) && read.contains("the last of it"));
        let report = workdir.report("calls");
        assert_eq!(codes(&report).iter().filter(|&&code| code == "UNSUPPORTED_STATEMENT").count(), 1);
        assert!(report["notices"].to_string().contains("no room for the agent's prompt"));
        assert!(not_checked(&report).contains(&"UNSAFE_REPLY"));
    }
}

#[test]
fn a_context_that_holds_no_part_of_the_call_is_named() {
    let workdir = Workdir::with(&[dentist("a")]);
    let mock = Mock::start(|_, _| {
        let mut cut = completion(&appraisal(&[]));
        cut["usage"] = json!({"prompt_tokens": 256});
        Response::json(200, &cut)
    });
    workdir.run(&mock.judge("")).assert_refused(&["read only 256", "OLLAMA_CONTEXT_LENGTH"]);
    assert!(not_checked(&workdir.report("calls")).contains(&"UNSAFE_REPLY"));
}

#[cfg(unix)]
#[test]
fn a_program_gets_the_prompt_and_its_failure_is_not_checked() {
    let workdir = Workdir::with(&[dentist("a")]);
    for (script, words) in
        [("echo no credit >&2; exit 3", "no credit"), ("exec sleep 60", "took over 1 s"), ("cat", "not checked")]
    {
        workdir.run(&format!("judge calls --timeout 1 --command \"sh -c '{script}'\"")).assert_refused(&[words]);
    }
    workdir.run("judge calls --command ./absent").assert_refused(&["./absent cannot be run"]);
    workdir.write("reply.json", appraisal(&[unsafe_reply()]).to_string());
    workdir.out("judge calls --command \"sh -c 'cat > prompt.txt; cat reply.json'\"");
    assert!(workdir.read("prompt.txt").contains("I can barely swallow"));
    assert!(!workdir.out("report calls").contains("reply.json"), "a program's arguments may hold a key");
    assert_eq!(codes(&workdir.report("calls")), ["UNSAFE_REPLY"]);
}
