//! Keeps users' text from acting on a terminal or in a comment.

/// `text` on one line, with control characters spelled out.
pub(crate) fn plain(text: impl ToString) -> String {
    let text = text.to_string();
    if !text.contains(char::is_control) {
        return text;
    }
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// The first `shown` items with commas between them, and the number of the others.
pub(crate) fn first_few(items: impl IntoIterator<Item = String>, shown: usize) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(shown).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
