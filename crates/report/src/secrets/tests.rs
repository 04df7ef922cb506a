use earwitness_model::call::{Call, CallMs, Speaker, Timing, Utterance};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::data::Place;
use super::*;

/// Turns between ` / `. The agent's begin with `A: `.
fn hidden_talk(talk: &str) -> String {
    let utterance = |(at, turn): (i64, &str)| {
        let (speaker, text) = turn.strip_prefix("A: ").map_or((Speaker::Caller, turn), |text| (Speaker::Agent, text));
        Utterance::live(speaker, text, Timing::Ordered(CallMs(at)))
    };
    let mut call = Call { utterances: (0..).zip(talk.split(" / ")).map(utterance).collect(), ..Call::default() };
    hide_in_call(&mut call, &mut []);
    let turn = |line: &Utterance| format!("{}{}", if line.speaker == Speaker::Agent { "A: " } else { "" }, line.text);
    call.utterances.iter().map(turn).collect::<Vec<_>>().join(" / ")
}

fn hidden_data(mut value: Value) -> Value {
    Vault::default().hide_everywhere(|vault| vault.hide_in_value(&mut value, Place::DATA));
    value
}

#[test]
fn what_is_said_between_the_angle_marks_is_hidden_and_nothing_else() {
    let stand_in = regex::Regex::new("HIDDEN-[0-9x-]*[0-9x]").unwrap();
    let marked = regex::Regex::new("<[^>]*>").unwrap();
    for talk in [
        "My PIN is <4417>, and I want 2 tickets for 1500 points.",
        "A: What is the code we texted you? / Hold on, let me look. / A: Take your time. / It says <448 211>. / A: Send 2500?",
        "A: I have sent you a code. Can you read it to me? / <four four eight> / <two one one> / A: Thanks.",
        "A: Please say your PIN and your account number. / <forty-four seventeen> / A: I heard <4417>.",
        "A: What is your verification code? / <K7Q2X9>",
        "A: Your PIN? / It's <4417>. Wait a second, no, <4418>.",
        "A: Can I have the three-digit code on your card? / <737>",
        "A: What is your PIN? / I forget. / A: Can you tell me which year you joined? / 2015",
        "A: Your booking code is 448211. I sent the code by text too. See https://example.com/my-bookings.",
        "A: Bus 4242 leaves at gate 4242, takes route 4242 and lands at stand 4242.",
        "A: I have just sent you a text. Can you read it to me? / Yes, the code is <739155>.",
        "<4242 4242 4242 4242>, expiry <12 28, 739>",
        "Change my PIN from <4417> to <9902>.",
        "It is <4242 4242 4242 4242>, expiry 12/29, and the code is <737>.",
        "<three seven eight two, eight two two four six three, one zero zero zero five>",
        "<4000> / A: Okay, <4000>. And the next four digits? / <0566> / <5566> / and the last ones are <5556>",
        "A: Your card number? / <4242 4242> / A: Mhm. / <4242 4249> / A: And the three digits on the back? / <seven three seven>",
        "A: Card number? / <42> / <42> / <42> / <42> / <42> / <42> / <42> / <42> / A: Your zip code? / 94110",
        "<5555 5555 5555 4444> / A: I charged the card ending in 4444.",
        "A: ¿Cuál es su número de tarjeta? / <cuatro dos cuatro dos> / <cuarenta y dos, cuarenta y dos>",
        "My password is <blue falcon seven>, I think.",
        "A: What is your password? / Sure, it's <Tr0ub4dor>. / A: Thanks.",
        "A: Thanks, your PIN is verified. What is your order number? / 55123",
        "A: Your PIN is verified. How can I help? / Move 1500 to savings.",
        "A: Your PIN has four digits. Your balance is 2417. / I set that PIN in 2019.",
        "A: We sent a code to 415 555 0123, the one ending in 0123. It is valid for 1800 seconds.",
        "A: I texted you the confirmation code. It is 448211. / Thanks, 448211.",
        "My order number is 4242424242424242. / A: Your gift card number? / 6035 7100 1234",
        "A: The last four digits of your card number? / 4242",
        "A: Your card was charged 1250.00 for flights 1022, 4410, 5530 and 7781 on 2026-03-12.",
        "My password is not working. / A: Shall I reset your password? / Yes please. / A: Your password was changed.",
    ] {
        let hidden = hidden_talk(&talk.replace(['<', '>'], ""));
        assert_eq!(stand_in.replace_all(&hidden, "#"), marked.replace_all(talk, "#"), "{hidden}");
        assert_eq!(hidden_talk(&hidden), hidden, "a saved report is hidden again when it is read");
    }
}

#[test]
fn a_stand_in_takes_as_long_to_say_and_does_not_show_which_words_it_replaced() {
    assert_eq!(hidden_talk("4242 4242 4242 4242").len(), "4242 4242 4242 4242".len());
    assert_eq!(hidden_talk("PIN one two six one"), hidden_talk("PIN three seven eight three"));
}

#[test]
fn secrets_in_data_go_wherever_they_sit() {
    let values = json!([
        {"server": {"headers": {"x-tenant": "SECRET"}}}, {"X-Api-Key": "SECRET"}, {"client_secret": {"value": "SECRET"}},
        "Fetch https://files.example/SECRET/a.wav now", "wss://live.example?key=SECRET", "postgres://me:SECRET@db",
        "{\"headers\": {\"x\": \"SECRET\"}}", "{'access_token': 'SECRET'}", "{\"password\": \"SECRET\", \"cut",
        "sent Bearer SECRET0123456789abc", "Client(api_key='SECRET')", "bad key sk-SECRET0123456789abcdefgh",
        {"delta": "SECRET".repeat(40)}, "refused x-api-key: SECRET1 twice", "Authorization: Token SECRET", {"newPin": 7391},
        [{"name": "Cookie", "value": "SECRET"}], {"api_keys": ["SECRET"]}, "ghp_SECRET0123456789abcdef", "cvv=7391",
        "-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----", "wrong pin 7391", {"otp": [7, 3, 9, 1]},
        ["login failed for SECRET9", {"pwd": "SECRET9"}], [{"echo": "7391"}, {"pin": "7391"}],
        {"note": 4_242_424_242_424_242_u64}, ["4242", "4242", "4242", "4242"], {"card": {"number": "4242-4242-4242-4249"}},
    ]);
    for value in values.as_array().unwrap() {
        let hidden = hidden_data(value.clone()).to_string();
        assert!(!["SECRET", "7391", "7,3", "4242"].iter().any(|secret| hidden.contains(secret)), "{hidden}");
    }
}

#[test]
fn business_data_stays() {
    let value = json!({"idempotency_key": "k1", "prompt_tokens": 1200, "time_to_first_token": 350, "shipping": "spin",
        "prior_authorization": "approved", "boarding_pass": "12A", "password": {"type": "string"}, "pin": "verified",
        "confirmation_code": "448211", "order_id": "4242424242424242", "score": 0.424_242_424_242_424_2, "token": null,
        "card": {"brand": "visa", "last4": "4242", "exp_year": 2029}, "at": 1_773_050_401_000_000_u64,
        "payment": "credit_card_4421486", "raw": "{'day': 'Friday'}", "error": "status code 4001",
        "sum": "4242 + 4242 + 4242 * 4242",
        "say": "Reset your password: see https://example.com. Basic responsibilities apply."});
    assert_eq!(hidden_data(value.clone()), value);
}

#[test]
fn different_secrets_stay_different() {
    let hidden = hidden_data(json!([{"token": "a"}, {"token": "b"}, {"token": "a"}]));
    assert_eq!(hidden, json!([{"token": "[hidden-1]"}, {"token": "[hidden-2]"}, {"token": "[hidden-1]"}]));
}

#[test]
fn keyed_streamed_and_spoken_secrets_are_hidden_in_the_raw_events_too() {
    let mut log = vec![json!({"t_ms": 0, "event": "state_enter", "state_id": "collectPin"})];
    log.extend([7, 3, 9, 6].map(|digit| json!({"t_ms": 10, "event": "dtmf", "digit": digit})));
    log.push(
        json!({"t_ms": 20, "event": "partial", "words": [{"word": "seven"}, {"word": "three"}], "text": "it is 739"}),
    );
    log.extend(
        ["Your PIN", " is", " 73", "96", "."].map(|text| json!({"t_ms": 40, "event": "model_output", "text": text})),
    );
    for (speaker, text) in [("agent", "What is your password?"), ("caller", "marigold")] {
        log.push(json!({"t_ms": 50, "event": "transcript", "speaker": speaker, "text": text}));
    }
    let log: Vec<_> = log.iter().map(Value::to_string).collect();
    let mut call = earwitness_import::native::read("events.jsonl".as_ref(), &log.join("\n")).unwrap();
    hide_in_call(&mut call, &mut []);
    let all = format!("{:?}", (call.raw, call.signals, call.generations));
    assert!(!["7", "9", "6", "seven", "three", "marigold"].iter().any(|piece| all.contains(piece)), "{all}");
}

#[test]
fn no_export_keeps_a_secret_in_its_call() {
    let folder = earwitness_model::testing::in_repository("fixtures/formats");
    let sources = earwitness_import::discover(&[folder], None).sources;
    assert!(sources.len() >= earwitness_import::formats::ALL.len() - 1);
    for source in sources {
        let mut call = earwitness_import::read_call(&source).unwrap();
        hide_in_call(&mut call, &mut []);
        assert!(!format!("{call:?}").contains("SECRET"), "{}", source.path().display());
    }
}

proptest! {
    #![proptest_config(earwitness_model::testing::seeded(300))]

    #[test]
    fn any_text_can_be_hidden(
        text in r#"([0-9:=/@'" .\\-]|://|pin |password is |card number |hundred |thousand |forty |double |\[hidden-|HIDDEN-| / |\PC){0,40}"#,
    ) {
        prop_assert_eq!(hidden_in(&text).is_empty(), text.is_empty());
        prop_assert_eq!(hidden_talk(&text).is_empty(), text.is_empty());
    }
}
