//! Keeps encoded audio out of the raw view, since a folder's calls are held in memory.

use serde_json::Value;

/// No word, id or key is this long.
const SHORTEST_PAYLOAD_BYTES: usize = 200;

/// Replaces each base64 payload in `entry` with its size.
pub fn drop_payloads(entry: &mut Value) {
    match entry {
        Value::Object(fields) => fields.values_mut().for_each(drop_payloads),
        Value::Array(items) => items.iter_mut().for_each(drop_payloads),
        Value::String(text) if is_payload(text) => *text = format!("[{} bytes of base64]", text.len()),
        _ => {}
    }
}

pub fn is_payload(text: &str) -> bool {
    let is_encoded = |payload: &str| {
        payload.len() >= SHORTEST_PAYLOAD_BYTES
            && payload.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte))
    };
    text.len() >= SHORTEST_PAYLOAD_BYTES && is_encoded(text.split_once(";base64,").map_or(text, |(_, payload)| payload))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn audio_goes_and_long_prose_stays() {
        let mut entry = json!({"parts": [{"delta": "UklG".repeat(60)}], "text": "So it is. ".repeat(30)});
        super::drop_payloads(&mut entry);
        assert_eq!(entry, json!({"parts": [{"delta": "[240 bytes of base64]"}], "text": "So it is. ".repeat(30)}));
    }
}
