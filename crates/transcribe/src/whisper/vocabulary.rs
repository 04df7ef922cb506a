//! A model's tokens: the words, the languages and the markers that steer it.

use std::collections::BTreeMap;

use serde::Deserialize;
use tokenizers::Tokenizer;

#[derive(Deserialize)]
pub struct Generation {
    pub alignment_heads: Option<Vec<(usize, usize)>>,
    lang_to_id: Option<BTreeMap<String, u32>>,
    suppress_tokens: Option<Vec<u32>>,
}

pub struct Vocabulary {
    tokenizer: Tokenizer,
    pub start: u32,
    /// Every token after this one is a marker, not text.
    pub end: u32,
    pub transcribe: u32,
    pub no_timestamps: u32,
    pub no_speech: u32,
    /// Empty in a model that knows only English.
    pub languages: BTreeMap<String, u32>,
    /// Brackets, notes and other signs with which subtitles describe sounds.
    pub unspoken: Vec<u32>,
}

impl Vocabulary {
    pub fn new(tokenizer_json: &[u8], generation: Generation) -> Result<Self, String> {
        let tokenizer = Tokenizer::from_bytes(tokenizer_json).map_err(|error| error.to_string())?;
        let marker = |name| tokenizer.token_to_id(&format!("<|{name}|>")).ok_or_else(|| format!("no <|{name}|> token"));
        Ok(Self {
            start: marker("startoftranscript")?,
            end: marker("endoftext")?,
            transcribe: marker("transcribe")?,
            no_timestamps: marker("notimestamps")?,
            no_speech: marker("nocaptions").or_else(|_| marker("nospeech"))?,
            languages: generation.lang_to_id.unwrap_or_default(),
            unspoken: generation.suppress_tokens.unwrap_or_default(),
            tokenizer,
        })
    }

    /// The token for a tag such as `pt-BR`; `None` when the model needs none.
    pub fn language(&self, tag: &str) -> Result<Option<u32>, String> {
        let code = tag.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        match self.languages.get(&format!("<|{code}|>")) {
            Some(&token) => Ok(Some(token)),
            None if self.languages.is_empty() && code == "en" => Ok(None),
            None => Err(format!("this model has no language \"{tag}\"; give --language a code such as en, es or de")),
        }
    }

    pub fn text(&self, tokens: &[u32]) -> String {
        self.tokenizer.decode(tokens, true).unwrap_or_default()
    }
}
