//! The keys and quoted values that a selector's text can hold.

/// How deeply parentheses may nest.
pub const MAX_DEPTH: usize = 128;

/// The longest label key that Calico's tokenizer takes, in bytes.
pub const MAX_KEY_LENGTH: usize = 512;

/// Whether `key` can stand as a label in a selector: 1 to 512 of `A-Z a-z 0-9 _ . / -`.
pub fn is_valid_key(key: &str) -> bool {
    (1..=MAX_KEY_LENGTH).contains(&key.len()) && key.bytes().all(is_key_byte)
}

/// The quote that can enclose `value`, the single one by preference.
///
/// Selectors have no escapes, so a value that holds both kinds of quote gives `None`.
pub fn quote_for(value: &str) -> Option<char> {
    ['\'', '"'].into_iter().find(|&quote| !value.contains(quote))
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'/' | b'-')
}

/// The run of label characters that `text` starts with.
pub(super) fn leading_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|&byte| is_key_byte(byte)).count()]
}
