//! What a key's name says of its value.

use earwitness_analysis::wording::name_words;

use super::is_listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Plain,
    /// A key or a token. It is text, so a number under such a name is a count or a time.
    Credential,
    /// A password, a PIN or a code, which may be logged as a number.
    Code,
    Card,
    /// An id or an order's number, which may pass for a card's by chance.
    Record,
}

/// How a name ends, in lower case and without its marks. The first that fits counts.
const ENDINGS: [(Key, &[&str]); 4] = [
    (
        Key::Code,
        &[
            "password",
            "passwd",
            "passphrase",
            "passcode",
            "pincode",
            "pinnumber",
            "otpcode",
            "securitycode",
            "verificationcode",
            "accesscode",
            "authcode",
            "logincode",
            "smscode",
            "onetimecode",
            "mfacode",
            "2facode",
            "factorcode",
            "resetcode",
            "recoverycode",
            "cardcode",
            "securityanswer",
            "cvv",
            "cvv2",
            "cvc",
            "cvc2",
        ],
    ),
    (
        Key::Credential,
        &[
            "apikey",
            "apikeys",
            "accesskey",
            "accesskeyid",
            "privatekey",
            "secretkey",
            "signingkey",
            "encryptionkey",
            "subscriptionkey",
            "authkey",
            "secret",
            "secrets",
            "passwords",
            "token",
            "credential",
            "credentials",
            "cookie",
            "headers",
            "signature",
            "jwt",
            "bearer",
            "proxyauthorization",
        ],
    ),
    (
        Key::Record,
        &[
            "ordernumber",
            "trackingnumber",
            "confirmationnumber",
            "invoicenumber",
            "serialnumber",
            "reference",
            "giftcard",
            "giftcardnumber",
            "loyaltycardnumber",
            "insurancecardnumber",
            "imei",
            "iccid",
            "barcode",
            "timestamp",
            "identity",
            "idempotencykey",
        ],
    ),
    (Key::Card, &["cardnumber", "cardnum", "cardno", "ccnumber", "ccnum", "card"]),
];
/// These end many other words, so each counts only as a word of its own.
const LAST_WORDS: [(Key, &[&str]); 3] =
    [(Key::Code, &["pin", "otp", "totp", "pwd"]), (Key::Card, &["pan"]), (Key::Record, &["id", "ids", "sid", "ref"])];
/// These count only as the whole name: a `prior_authorization` or a `boarding_pass` is ordinary data.
const WHOLE_NAMES: [&str; 5] = ["authorization", "auth", "pass", "userpass", "dbpass"];

/// What is said of a secret, in place of the secret itself.
const STATUSES: &str = "ok yes no true false none null nil n/a set unset sent pass passed fail failed valid invalid \
    correct incorrect wrong expired missing required optional verified unverified provided matched match mismatch \
    accepted rejected locked reset changed updated pending unknown redacted string";

impl Key {
    pub fn named(name: &str) -> Self {
        let squeezed: String =
            name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        if WHOLE_NAMES.contains(&squeezed.as_str()) {
            return Self::Credential;
        }
        let ends = |ending: &&str| squeezed.ends_with(ending);
        let is_last_word = |word: &&str| ends(word) && name_words(name).rsplit(' ').next() == Some(word);
        let by_ending = ENDINGS.iter().find(|(_, endings)| endings.iter().any(ends));
        let found = by_ending.or_else(|| LAST_WORDS.iter().find(|(_, words)| words.iter().any(is_last_word)));
        found.map_or(Self::Plain, |(key, _)| *key)
    }

    pub fn is_secret(self) -> bool {
        matches!(self, Self::Credential | Self::Code)
    }
}

/// Whether `value`, under a secret's name, may be the secret. It may also be a status, or already masked.
pub fn may_be_secret(value: &str) -> bool {
    let is_masked = value.chars().all(|c| "*xX•#- ".contains(c))
        || earwitness_model::stand_in::is_in(value)
        || is_listed(value, "[redacted] [phone] [card] [email]");
    !is_masked && !is_listed(value.trim(), STATUSES)
}

/// Whether a tool of this name checks a code, so that its argument is one whatever it is called.
pub fn takes_a_code(tool: &str) -> bool {
    let name = name_words(tool);
    let has = |list| name.split(' ').any(|word| is_listed(word, list));
    has("pin otp mfa passcode password cvv")
        || (has("code") && name.split(' ').all(|word| is_listed(word, "verify validate check verification sms code")))
}

/// Whether a key of this name holds whatever was entered.
pub fn holds_entry(name: &str) -> bool {
    is_listed(name, "code value digits input entered answer number")
}

/// Whether a log's own entries hold words or key presses under this name.
pub fn holds_talk(name: &str) -> bool {
    let names = "text word words transcript content message delta token digit digits dtmf key keys input utterance \
        chars characters whisper human headline";
    name.rsplit(['_', '.']).next().is_some_and(|last| is_listed(last, names))
}
