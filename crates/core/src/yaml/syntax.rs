//! Names the cause of a syntax error in the user's terms.

use saphyr_parser::ScanError;

use crate::diagnostic::{Diagnostic, Place};
use crate::rules::input;
use crate::source::{Source, Span};
use crate::wording::quoted;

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

const SLIPS: &[Slip] = &[
    Slip {
        find: |line| line.find('\t').filter(|&at| line[..at].trim_start_matches([' ', '-']).is_empty()),
        message: "a tab indents this line, and YAML allows only spaces",
        help: "replace the tab with spaces",
    },
    Slip {
        find: |line| line.find(HARD_SPACES),
        message: "this is a non-breaking space, which YAML does not count as a space",
        help: "type an ordinary space; such characters come from pasted web pages and documents",
    },
    Slip {
        find: |line| line.find(CURLY_QUOTES),
        message: "this is a curly quote, which YAML does not count as a quote",
        help: "type a straight \" or '",
    },
    Slip {
        find: |line| line.find("[::").map(|at| at + 1).or_else(|| line.find(", ::").map(|at| at + 2)),
        message: "an address that starts with `::` cannot stand unquoted between `[` and `]`",
        help: "put it in quotes, as in [\"::/0\"]",
    },
    Slip {
        find: |line| line.find(": !").map(|at| at + 2),
        message: "a value that starts with `!` is read as a YAML tag",
        help: "put the whole value in quotes",
    },
    Slip {
        find: |line| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)).then_some(0),
        message: "this is the marker of an unresolved merge conflict",
        help: "resolve the conflict",
    },
];

fn place(source: &Source, line: u32, text: &str, offset: usize, length: u32) -> Place {
    let column = u32::try_from(text[..offset].chars().count() + 1).unwrap_or(u32::MAX);
    Place::of_span(Some(source), Span { source: 0, line, column, length })
}

/// The part of a line before its comment.
fn code_of(line: &str) -> &str {
    if line.trim_start().starts_with('#') { "" } else { line.split(" #").next().unwrap_or_default() }
}

fn template_in(source: &Source, line: u32) -> Option<Diagnostic> {
    let text = code_of(source.line(line)?);
    let opens = |(open, close): (&str, &str)| text.find(open).filter(|&at| text[at..].contains(close));
    let offset = [("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("%{", "}"), ("${", "}")].into_iter().find_map(opens)?;
    let diagnostic = Diagnostic::new(&input::UNRENDERED_TEMPLATE, "this is a template that has not been filled in");
    let help = "render it first and pipe the result in, for example `helm template CHART | calicogen validate -`";
    Some(diagnostic.at(place(source, line, text, offset, 2)).help(help))
}

fn slip_in(source: &Source, line: u32) -> Option<Diagnostic> {
    let text = code_of(source.line(line)?);
    SLIPS.iter().find_map(|slip| {
        let place = place(source, line, text, (slip.find)(text)?, 1);
        Some(Diagnostic::new(&input::YAML_SYNTAX, slip.message).at(place).help(slip.help))
    })
}

pub(super) fn explain(source: &Source, error: &ScanError, lines_above: usize) -> Diagnostic {
    let small = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
    let span = Span {
        source: 0,
        line: small(error.marker().line() + lines_above),
        column: small(error.marker().col() + 1),
        length: 1,
    };
    let here = Place::of_span(Some(source), span);
    if error.info().contains("recursion limit") {
        return Diagnostic::new(&input::LIMIT_EXCEEDED, TOO_DEEP).at(here);
    }
    // The parser names a tab by the start of the scalar before it.
    let below = error.info().contains("tab").then_some(span.line + 1);
    let mut near = (span.line.saturating_sub(LOOK_BACK)..=span.line).rev().chain(below);
    near.find_map(|line| template_in(source, line).or_else(|| slip_in(source, line))).unwrap_or_else(|| {
        let diagnostic = Diagnostic::new(&input::YAML_SYNTAX, format!("this is not valid YAML: {}", error.info()));
        Diagnostic { help: general_help(error.info()).map(str::to_owned), ..diagnostic.at(here) }
    })
}

/// Finds the slips that still leave valid YAML: a non-breaking space that was meant to indent or to follow a colon,
/// and curly quotes around a value.
pub(super) fn typography(source: &Source, plain: &str, span: Span, is_key: bool) -> Option<Diagnostic> {
    if plain.is_ascii() {
        return None;
    }
    let curly = plain.starts_with(CURLY_QUOTES) && plain.ends_with(CURLY_QUOTES);
    let misplaced = |(at, _)| is_key || at == 0 || plain[..at].ends_with([':', '-']);
    if !curly && !plain.match_indices(HARD_SPACES).any(misplaced) {
        return None;
    }
    slip_in(source, span.line).or_else(|| slip_in(source, span.line + 1))
}

fn general_help(complaint: &str) -> Option<&'static str> {
    let helps = [
        ("mapping values are not allowed", "check the indentation, and quote a value that holds `: `"),
        ("did not find expected key", "check the indentation, and that no text follows a closing quote"),
        ("expected ',' or", "a bracket is still open, or a comma is missing"),
        ("quoted scalar", "check that each quote is closed"),
        ("unknown anchor", "define the anchor earlier in the same document, or quote a value that starts with `*`"),
        ("anchor or alias", "quote a value that starts with `*` or `&`"),
    ];
    helps.into_iter().find(|(words, _)| complaint.contains(words)).map(|(_, help)| help)
}

/// `{{ name }}` is valid YAML: a map whose key is a map.
pub(super) fn collection_as_key(source: &Source, span: Span) -> Diagnostic {
    template_in(source, span.line).unwrap_or_else(|| {
        Diagnostic::new(&input::YAML_SYNTAX, "a list or a map cannot be a key").at(Place::of_span(Some(source), span))
    })
}

pub(super) fn stray_tag(source: &Source, span: Span, tag: &str, rest: &str) -> Diagnostic {
    // A lone `!` has the empty handle and `!` as its suffix.
    let tag = if tag == "!!" { "!" } else { tag };
    let left = if rest.is_empty() { "empty".to_owned() } else { quoted(rest) };
    let message = if source.holds_secret() {
        "YAML reads a word that starts with `!` as a tag and drops it".to_owned()
    } else {
        format!("YAML reads {} as a tag and drops it, so the value is {left}", quoted(tag))
    };
    // The span is that of the value, and an empty value has the span of whatever follows it.
    let written = (span.line.saturating_sub(20)..=span.line).rev().find_map(|line| {
        let text = source.line(line).filter(|text| text.len() < 4096)?;
        Some(place(source, line, text, text.find(tag)?, u32::try_from(tag.chars().count()).ok()?))
    });
    let help = match tag {
        "!vault" => "only Ansible can decrypt this value: pass the inventory through the collection's filters",
        _ => "put the whole value in quotes",
    };
    let place = written.unwrap_or_else(|| Place::of_span(Some(source), span));
    Diagnostic::new(&input::YAML_TAG, message).at(place).help(help)
}
