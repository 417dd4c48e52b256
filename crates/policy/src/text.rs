//! Keeps users' text from acting on a terminal or in a comment.

use calicogen_core::printable;

/// YAML refuses these three even in a comment.
fn is_unprintable(c: char) -> bool {
    printable::is_unprintable(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line, with control characters spelled out.
pub(crate) fn escaped(text: impl ToString) -> String {
    let text = text.to_string();
    if !text.contains(is_unprintable) {
        return text;
    }
    let spell = |c: char| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}
