//! Whether a tool's own answer says that it failed. Platforms call any answer that arrived a success.

use earwitness_model::text::plain;
use serde_json::Value;

use super::json::{Json, embedded, unquoted};

/// A failed tool's answer, with the code that it gave.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub code: Option<String>,
}

/// An answer of "no" (nothing free, nobody found) is a tool that worked.
pub fn failure(body: &Value) -> Option<Failure> {
    if let Some(text) = unquoted(body).as_str() {
        return opens_with_failure(text).then_some(Failure { code: None });
    }
    if let Some(text) = wrapped_text(body) {
        return failure(&embedded(text));
    }
    // Deeper down, a status of "failed" is more likely that of a payment that was looked up.
    let gave_up =
        status(body).is_some_and(|status| status == "failed" || status == "failure") && success(body).is_none();
    envelope_failure(body).or_else(|| gave_up.then(|| coded(body)))
}

/// Text that was put in an object only because the model's API wants one: Google's `value`, or MCP's text block.
fn wrapped_text(body: &Value) -> Option<&Value> {
    let block = body.get(0).or_else(|| body.at("content").get(0)).unwrap_or(body);
    let is_only_a_value = body.as_object().is_some_and(|fields| fields.len() == 1) && body.has("value");
    let text = if is_only_a_value {
        body.at("value")
    } else if block.at("type") == "text" && !body.is_true("is_error") {
        block.at("text")
    } else {
        return None;
    };
    text.is_string().then_some(text)
}

fn envelope_failure(body: &Value) -> Option<Failure> {
    let http_error =
        ["status", "status_code"].iter().filter_map(|key| body.number(key)).any(|n| (400.0..600.0).contains(&n));
    let errors_only = !body.list("errors").is_empty() && success(body).is_none() && !body.has("data");
    let answers_no = ["available", "found", "exists"].iter().any(|key| body.at(key) == false);
    let failed = says_something(body.either(&["error", "error_message"]))
        || body.is_true("is_error")
        || status(body).is_some_and(|status| status == "error")
        || http_error
        || errors_only
        || (success(body) == Some(false) && !answers_no);
    if failed {
        return Some(coded(body));
    }
    let inner = ["data", "result", "body", "response", "output"].iter().map(|key| embedded(body.at(key)));
    inner
        .filter(|inner| !inner.is_null())
        .find_map(|inner| if inner.is_string() { failure(&inner) } else { envelope_failure(&inner) })
}

fn success(body: &Value) -> Option<bool> {
    body.either(&["success", "ok", "successful"]).as_bool()
}

fn status(body: &Value) -> Option<String> {
    body.text("status").map(str::to_lowercase)
}

fn says_something(error: &Value) -> bool {
    match error {
        Value::Bool(failed) => *failed,
        Value::String(text) => {
            !["", "none", "null", "false", "0", "ok", "no error"].contains(&&*text.trim().to_lowercase())
        }
        Value::Number(code) => code.as_i64() != Some(0),
        Value::Array(parts) => parts.iter().any(says_something),
        Value::Object(parts) => parts.values().any(says_something),
        Value::Null => false,
    }
}

fn coded(body: &Value) -> Failure {
    let code = body.either(&["error.code", "error_code", "code", "status_code"]);
    Failure { code: (code.is_string() || code.is_number()).then(|| plain(code)) }
}

fn opens_with_failure(text: &str) -> bool {
    const OPENINGS: [&str; 13] = [
        "error:",
        "error calling",
        "error executing",
        "error while",
        "exception:",
        "traceback (most recent",
        "failed to ",
        "an error occurred",
        "an internal error occurred",
        "internal server error",
        "request failed",
        "your server rejected",
        "no result returned",
    ];
    let opening = text.trim().chars().take(40).collect::<String>().to_lowercase();
    opening == "error" || OPENINGS.iter().any(|start| opening.starts_with(start))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn error_bodies_are_failures_however_they_are_wrapped() {
        let bodies = json!([
            {"success": false, "message": "The calendar is down."},
            {"success": true, "data": {"success": false, "error": "No context"}},
            {"status": "ERROR"}, {"status": "failed"}, {"statusCode": 503}, {"isError": true},
            {"errors": [{"message": "bad date"}]}, {"body": "{\"error\": true}"}, {"result": "Error: refused"},
            "Error: timed out", "An internal error occurred", "\"Error: quoted\"", {"value": "Error: wrapped"},
            {"content": [{"type": "text", "text": "{\"error\": \"down\"}"}]}, [{"type": "text", "text": "Error: down"}],
            {"content": [{"type": "text", "text": "No luck"}], "isError": true},
        ]);
        for body in bodies.as_array().unwrap() {
            assert!(failure(body).is_some(), "{body}");
        }
        assert_eq!(failure(&json!({"error": {"code": 409}})).unwrap().code.as_deref(), Some("409"));
    }

    #[test]
    fn a_negative_answer_is_not_a_failure() {
        let bodies = json!([
            "No slots available.", "Error code E4 means that the filter is blocked.", "", null, [],
            {"error": null, "slots": []}, {"error": ""}, {"error": false}, {"error": {"code": 0}}, {"errors": []},
            {"success": false, "available": false, "message": "No slots available"},
            {"success": true, "data": {"status": "failed", "amount": 20}}, {"ok": true, "status": "failed"},
            {"status": 200, "order": {"error": "misprint on the label"}}, "\"Booked.\"", {"value": "Booked."},
            {"field": "last_fault", "value": "Error: E4"},
        ]);
        for body in bodies.as_array().unwrap() {
            assert_eq!(failure(body), None, "{body}");
        }
    }
}
