//! The two ways in which JSON that programs write is not YAML.

use serde::de::IgnoredAny;

/// One of several JSON values that follow each other in a file.
pub(super) struct Piece<'a> {
    pub(super) text: &'a str,
    pub(super) lines_above: usize,
}

fn looks_like_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// The values of a stream such as `jq` prints and kubectl reads. For any other text there are none.
pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    if !looks_like_json(text) || !(text.contains("\n{") || text.contains("}{")) {
        return Vec::new();
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut pieces, mut start, mut lines_above) = (Vec::new(), 0, 0);
    while let Some(value) = stream.next() {
        let Some(piece) = value.ok().and_then(|_| text.get(start..stream.byte_offset())) else { return Vec::new() };
        pieces.push(Piece { text: piece, lines_above });
        lines_above += piece.matches('\n').count();
        start = stream.byte_offset();
    }
    pieces
}

/// JSON escapes a character beyond U+FFFF as two halves, which YAML refuses. This writes the character itself.
pub(crate) fn join_surrogates(text: String) -> String {
    let has_halves = looks_like_json(&text) && (text.contains("\\ud") || text.contains("\\uD"));
    if !has_halves || serde_json::from_str::<IgnoredAny>(&text).is_err() {
        return text;
    }
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut joined, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        joined.push_str(before);
        let halves = unit(escape).zip(escape.get(6..).and_then(unit));
        let pair =
            halves.and_then(|(high, low)| char::decode_utf16([high, low]).next()?.ok()).filter(|c| c.len_utf16() == 2);
        match pair {
            Some(c) => joined.push(c),
            None => joined.push_str(&escape[..2]),
        }
        rest = &escape[if pair.is_some() { 12 } else { 2 }..];
    }
    joined + rest
}
