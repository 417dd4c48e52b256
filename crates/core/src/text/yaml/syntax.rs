//! Names the cause of a syntax error in the user's terms.

use crate::codes::input;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::{Data, Node};
use crate::text::placeholder;
use crate::text::source::{Source, Span};

pub(super) const TOO_DEEP: &str = "lists and maps nest more than 128 deep here";

const HARD_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{3000}'];
const CURLY_QUOTES: [char; 4] = ['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}'];

/// How many lines above the parser's complaint its cause may stand.
const LOOK_BACK: u32 = 2;

/// A common slip: where it stands in a line, and what to say about it.
struct Slip {
    find: fn(&str) -> Option<usize>,
    message: &'static str,
    help: &'static str,
}

impl Slip {
    fn at(&self, place: Place) -> Diagnostic {
        Diagnostic::new(&input::YAML_SYNTAX, self.message).at(place).help(self.help)
    }

    fn in_line(&self, source: &Source, line: u32) -> Option<Diagnostic> {
        let text = source.line(line)?;
        Some(self.at(place(source, line, text, (self.find)(&code_of(text))?, 1)))
    }
}

const HARD_SPACE: Slip = Slip {
    find: |line| line.find(HARD_SPACES),
    message: "this is a non-breaking space, which YAML does not count as a space",
    help: "type an ordinary space; such characters come from pasted web pages and documents",
};

const CURLY_QUOTE: Slip = Slip {
    find: |line| line.find(CURLY_QUOTES),
    message: "this is a curly quote, which YAML does not count as a quote",
    help: "type a straight \" or '",
};

const SLASH_COMMENT: Slip = Slip {
    find: |line| line.trim_start().starts_with("//").then(|| line.find('/')).flatten(),
    message: "neither YAML nor JSON has `//` comments",
    help: "start it with `#`, or remove it",
};

const SLIPS: &[Slip] = &[
    Slip {
        find: |line| line.find('\t').filter(|&at| line[..at].trim_start_matches([' ', '-']).is_empty()),
        message: "a tab indents this line, and YAML allows only spaces",
        help: "replace the tab with spaces",
    },
    HARD_SPACE,
    CURLY_QUOTE,
    Slip {
        find: |line| line.find(": !").map(|at| at + 2).filter(|&at| !line[at..].starts_with("!!")),
        message: "a value that starts with `!` is read as a YAML tag",
        help: "put the whole value in quotes",
    },
    Slip {
        find: |line| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)).then_some(0),
        message: "this is the marker of an unresolved merge conflict",
        help: "resolve the conflict",
    },
    Slip {
        find: |line| line.trim_start().starts_with("```").then(|| line.find('`')).flatten(),
        message: "this is a Markdown code fence",
        help: "remove the line",
    },
    Slip {
        find: |line| {
            (line.starts_with("--") && line.trim_end() != "---" && line.trim_matches(['-', ' ']).is_empty())
                .then_some(0)
        },
        message: "documents are separated by exactly three dashes",
        help: "write `---`",
    },
    SLASH_COMMENT,
    Slip {
        find: colon_without_space,
        message: "this colon has no space after it, so YAML sees no key here",
        help: "add a space",
    },
];

pub(super) fn place(source: &Source, line: u32, text: &str, offset: usize, length: u32) -> Place {
    let column = u32::try_from(text[..offset].chars().count() + 1).unwrap_or(u32::MAX);
    Place::of_span(Some(source), Span { source: 0, line, column, length })
}

/// The colon of a line such as `mtu:1400`.
fn colon_without_space(line: &str) -> Option<usize> {
    let (key, value) = line.trim_start().split_once(':')?;
    // An IPv6 address and a URL have such colons too.
    let is_key = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_value = value.starts_with(|c: char| !c.is_whitespace() && c != '/') && !value.contains(':');
    line.find(':').filter(|_| is_key && is_value)
}

/// The part of a line that can break the syntax: without its comment, and with blanks for what is between quotes.
fn code_of(line: &str) -> String {
    let (mut code, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(c) = rest.chars().next() {
        let starts_word = code.is_empty() || code.ends_with([' ', '\t', '[', '{', ',']);
        if c == '#' && starts_word {
            break;
        }
        code.push(c);
        rest = &rest[c.len_utf8()..];
        if starts_word
            && matches!(c, '"' | '\'')
            && let Some(length) = rest.find(c)
        {
            code.extend(std::iter::repeat_n(' ', length).chain([c]));
            rest = &rest[length + 1..];
        }
    }
    code
}

fn template_in(source: &Source, line: u32) -> Option<Diagnostic> {
    let text = source.line(line)?;
    let code = code_of(text);
    // `${name}` is plain text, except between brackets.
    let breaks = |at: usize| !code[at..].starts_with('$') || code[..at].contains('[') || code[..at].contains(" {");
    let opens = |(open, close): (&str, &str)| code.find(open).filter(|&at| code[at..].contains(close) && breaks(at));
    let offset = [("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("%{", "}"), ("${", "}")].into_iter().find_map(opens)?;
    let diagnostic = Diagnostic::new(&input::UNRENDERED_TEMPLATE, placeholder::UNFILLED);
    let help = "render it first and pipe the result in, for example `helm template CHART | calicogen validate -`";
    Some(diagnostic.at(place(source, line, text, offset, 2)).help(help))
}

fn slip_in(source: &Source, line: u32) -> Option<Diagnostic> {
    SLIPS.iter().find_map(|slip| slip.in_line(source, line))
}

/// The parser's `complaint` about `span`, or the slip near it that is the likelier cause.
pub(super) fn explain(source: &Source, complaint: &str, span: Span) -> Diagnostic {
    let here = Place::of_span(Some(source), span);
    if complaint.contains("recursion limit") {
        return Diagnostic::new(&input::LIMIT_EXCEEDED, TOO_DEEP).at(here);
    }
    // The parser names a tab by the start of the scalar before it.
    let below = complaint.contains("tab").then_some(span.line + 1);
    let mut near = (span.line.saturating_sub(LOOK_BACK)..=span.line).rev().chain(below);
    near.find_map(|line| template_in(source, line).or_else(|| slip_in(source, line)))
        .unwrap_or_else(|| reword(complaint).at(here))
}

/// Finds the slips that still leave a valid key: a comment before it, curly quotes, or a non-breaking space.
pub(super) fn typography_of_key(source: &Source, plain: &str, span: Span) -> Option<Diagnostic> {
    if plain.starts_with("// ") || plain.starts_with("/* ") {
        return Some(SLASH_COMMENT.at(Place::of_span(Some(source), Span { length: 2, ..span })));
    }
    if plain.is_ascii() { None } else { typography(source, plain, span, plain.find(HARD_SPACES)) }
}

/// The same for a value, where a non-breaking space is a slip if it was meant to indent or to follow `:` or `-`.
pub(super) fn typography_of_value(source: &Source, plain: &str, span: Span) -> Option<Diagnostic> {
    if plain.is_ascii() {
        return None;
    }
    let is_misplaced = |&offset: &usize| offset == 0 || plain[..offset].ends_with([':', '-']);
    typography(source, plain, span, plain.match_indices(HARD_SPACES).map(|(offset, _)| offset).find(is_misplaced))
}

fn typography(source: &Source, plain: &str, span: Span, hard_space: Option<usize>) -> Option<Diagnostic> {
    let at = |offset: usize| {
        let before = u32::try_from(plain[..offset].chars().count()).unwrap_or(u32::MAX);
        Place::of_span(Some(source), Span { column: span.column.saturating_add(before), length: 1, ..span })
    };
    if plain.starts_with(CURLY_QUOTES) && plain.ends_with(CURLY_QUOTES) {
        return Some(CURLY_QUOTE.at(at(0)));
    }
    let offset = hard_space?;
    let on_one_line = span.length < u32::MAX;
    if on_one_line {
        return Some(HARD_SPACE.at(at(offset)));
    }
    HARD_SPACE.in_line(source, span.line).or_else(|| HARD_SPACE.in_line(source, span.line + 1))
}

/// Some words of the parser's complaint, what it means, and the fix.
const COMPLAINTS: &[(&str, &str, &str)] = &[
    (
        "mapping values are not allowed",
        "a key cannot start here",
        "check the indentation, and quote a value that holds `: `",
    ),
    (
        "did not find expected key",
        "this does not line up with the keys above it",
        "check the indentation, and that no text follows a closing quote",
    ),
    (
        "expected '-' indicator",
        "this lines up with neither the list above it nor the keys of its last item",
        "put a key right below the item's first key, or start a new item with `- `",
    ),
    ("simple key", "a line here or just above is neither `key: value` nor `- item`", "check for a missing colon"),
    ("expected ',' or", "a `,` or a closing bracket is missing before this", "check that each bracket is closed"),
    ("indentation in quoted scalar", "this quote is not closed", "close it at the end of the value"),
    (
        "trailing content after",
        "text follows a closing quote",
        "quote the whole value, with the kind of quote that it does not hold",
    ),
    (
        "unknown escape",
        "between double quotes a `\\` starts an escape, and this is none",
        "use single quotes, or write `\\\\`",
    ),
    ("quoted scalar", "a quote is still open here", "check that each quote is closed"),
    ("indentation for anchor", "this anchor is not indented", "indent it below its key"),
    ("invalid indentation", "a bracket above this line is still open", "close it at the end of its list or map"),
    ("comments must be separated", "a comment needs a space before its `#`", "add one"),
    (
        "unknown anchor",
        "no anchor has this name",
        "define the anchor earlier in the same document, or quote a value that starts with `*`",
    ),
    ("unexpected character", "no unquoted value can start with this character", "put the whole value in quotes"),
    ("anchor or alias", "this is read as an anchor or an alias", "quote a value that starts with `*` or `&`"),
];

fn reword(complaint: &str) -> Diagnostic {
    let invalid = |cause: &str| Diagnostic::new(&input::YAML_SYNTAX, format!("this is not valid YAML: {cause}"));
    match COMPLAINTS.iter().find(|(words, ..)| complaint.contains(words)) {
        Some(&(_, cause, help)) => invalid(cause).help(help),
        None => invalid(complaint),
    }
}

/// YAML 1.2 takes `[::/0]`, and kubectl does not. `list` is where the item's list starts.
pub(super) fn leading_colon(source: &Source, item: &Node, list: Span) -> Option<Diagnostic> {
    if !matches!(&item.data, Data::Plain(text) if text.starts_with(':')) {
        return None;
    }
    source.around(list).filter(|opening| opening.text[opening.highlight.start..].starts_with('['))?;
    let message = "kubectl cannot read an unquoted value that starts with `:` between `[` and `]`";
    let diagnostic = Diagnostic::new(&input::YAML_SYNTAX, message).at(Place::of_span(Some(source), item.span));
    Some(diagnostic.help("put it in quotes, as in [\"::/0\"]"))
}

/// `{{ name }}` is valid YAML: a map whose key is a map.
pub(super) fn collection_as_key(source: &Source, span: Span) -> Diagnostic {
    template_in(source, span.line).unwrap_or_else(|| {
        Diagnostic::new(&input::YAML_SYNTAX, "a list or a map cannot be a key").at(Place::of_span(Some(source), span))
    })
}
