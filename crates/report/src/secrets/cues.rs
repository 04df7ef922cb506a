//! The words that say what a number is, in English, Spanish and Romanian.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A PIN, a password or a one-time code.
    Code,
    /// A card's security code, or any other that may have only three digits.
    CardCode,
    /// "Code", with nothing before it to say which kind.
    SomeCode,
    CardNumber,
    /// A card, though not its number.
    Card,
    /// A number that may pass for a card's by chance.
    Record,
    /// Any other number that a call asks for.
    Ordinary,
}

impl Topic {
    pub fn is_secret(self) -> bool {
        !matches!(self, Self::Record | Self::Ordinary)
    }
}

/// Phrases in lower case, between commas. Number words and fillers are not among the words that they are matched with.
const PHRASES: [(Topic, &str); 7] = [
    (
        Topic::Code,
        "pin, p i n, pin code, passcode, pass code, password, otp, o t p, verification code, verification number, \
         time code, access code, authentication code, login code, sign in code, factor code, sms code, reset code, \
         secret code, secret number, nip, contraseña, clave, código de verificación, \
         codigo de verificacion, parola, parolă, de verificare",
    ),
    (
        Topic::CardCode,
        "cvv, cvc, c v v, c v c, cvv2, cvc2, security code, security number, security digits, card code, on the back, \
         digit code, code on the card, code on your card, \
         back of the card, back of your card, de seguridad, de securitate",
    ),
    (Topic::SomeCode, "code, código, codigo, cod, codul"),
    (
        Topic::CardNumber,
        "card number, card details, card digits, long number, number on the card, number on your card, \
         front of the card, front of your card, número de tarjeta, numero de tarjeta, número de la tarjeta, \
         número de su tarjeta, numărul cardului, numarul cardului",
    ),
    (Topic::Card, "card, visa, mastercard, amex, tarjeta, cardul"),
    (
        Topic::Record,
        "order number, order id, tracking number, tracking code, reference, confirmation number, confirmation code, \
         invoice number, serial number, imei, iccid, barcode, gift card, gift card number, loyalty card, \
         loyalty card number, insurance card, insurance card number, membership card, membership card number, \
         library card, library card number, sim card, sim card number, de pedido, de confirmación, \
         promo code, promotion code, promotional code, discount code, coupon code, voucher code, credit code, \
         booking code, reservation code, reference code, error code, status code, product code, referral code",
    ),
    (
        Topic::Ordinary,
        "phone number, telephone number, mobile number, cell number, callback number, account number, \
         member number, membership number, customer number, policy number, ticket number, booking number, \
         reservation number, flight number, routing number, case number, claim number, id, zip, zip code, postcode, \
         post code, postal code, area code, country code, sort code, airport code, social security number, \
         birth, birthday, born, expiry, \
         expiration, expires, address, amount, balance, total, de teléfono, de telefono, código postal, de telefon",
    ),
];

/// Beside "code", these make it a secret one.
pub const DELIVERED: &str = "text texted texts sms sent send received emailed authenticator verify enviamos enviado \
    recibió mensaje trimis primit";
pub const REQUESTS: &str = "what enter say tell read provide give need key type confirm repeat spell cuál cual diga \
    dígame ingrese introduzca care spuneți introduceți";
/// A sentence that begins with one of these asks for something new, unless it has a word that [`POINTS_BACK`].
pub const OPEN_QUESTIONS: &str = "what how which when where who cuál cuánto cuándo";
/// So does a question with one of these.
pub const NEW_REQUESTS: &str = "tell give provide confirm";
pub const POINTS_BACK: &str = "it that them those digits next rest";
/// What may come before an answer in its sentence.
pub const LEAD_INS: &str = "it is s was that the my your new code number i m think believe got have ve get see says \
    reads said heard let me should be no not sure well here just actually wait to next last first ones digits are \
    a second moment es el mi este e";
/// The number after one of these is a year, a card's last digits or a thing's name.
pub const BEFORE_ORDINARY: &str = "in since until ending ends order flight room invoice ticket extension suite error \
    status http";
/// The number before one of these is a measure.
pub const UNITS: &str = "digit digits number numbers character characters dollar dollars euro euros pound pounds bucks \
    cent cents percent points miles second seconds sec minute minutes moment hour hours day days time times more \
    am pm attempts tries dígitos dólares pesos lei cifre";

type ByLastWord = HashMap<&'static str, Vec<(Vec<&'static str>, Topic)>>;

static BY_LAST_WORD: LazyLock<ByLastWord> = LazyLock::new(|| {
    let mut by_last_word = ByLastWord::new();
    for (topic, phrases) in PHRASES {
        for words in phrases.split(", ").map(|phrase| phrase.split(' ').collect::<Vec<_>>()) {
            by_last_word.entry(words[words.len() - 1]).or_default().push((words, topic));
        }
    }
    by_last_word
});

/// The topic of the longest phrase that `words` end with.
pub fn ending(words: &[String]) -> Option<Topic> {
    let fits = |phrase: &[&str]| words.len().checked_sub(phrase.len()).is_some_and(|start| words[start..] == *phrase);
    let phrases = BY_LAST_WORD.get(words.last()?.as_str())?.iter();
    phrases.filter(|(phrase, _)| fits(phrase)).max_by_key(|(phrase, _)| phrase.len()).map(|(_, topic)| *topic)
}
