//! Names the cause of a syntax error in the user's terms.

use granit_parser::ErrorKind;

use crate::codes::input;
use crate::text::diagnostic::{Diagnostic, Place};
use crate::text::node::Span;
use crate::text::placeholder;
use crate::text::source::{Dialect, Source};

const HARD_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{3000}'];
const CURLY_QUOTES: [char; 4] = ['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}'];

/// How many lines above the parser's error its cause may stand.
const LOOK_BACK: u32 = 2;

/// A common typo: where it stands in a line, and what to say about it.
struct Typo {
    find: fn(&str) -> Option<usize>,
    message: &'static str,
    help: &'static str,
}

impl Typo {
    fn at(&self, place: Place) -> Diagnostic {
        Diagnostic::new(&input::YAML_SYNTAX, self.message).at(place).help(self.help)
    }

    fn in_line(&self, source: &Source, line: u32) -> Option<Diagnostic> {
        let text = source.line(line)?;
        Some(self.at(place(source, line, text, (self.find)(&code_of(text))?, 1)))
    }
}

const HARD_SPACE: Typo = Typo {
    find: |line| line.find(HARD_SPACES),
    message: "this is a non-breaking space, which YAML does not count as a space",
    help: "type an ordinary space; such characters come from pasted web pages and documents",
};

const CURLY_QUOTE: Typo = Typo {
    find: |line| line.find(CURLY_QUOTES),
    message: "this is a curly quote, which YAML does not count as a quote",
    help: "type a straight \" or '",
};

const SLASH_COMMENT: Typo = Typo {
    find: |line| line.trim_start().starts_with("//").then(|| line.find('/')).flatten(),
    message: "neither YAML nor JSON has `//` comments",
    help: "start it with `#`, or remove it",
};

const TAB: Typo = Typo {
    find: |line| line.find('\t').filter(|&at| line[..at].trim_start_matches([' ', '-']).is_empty()),
    message: "a tab indents this line, and YAML allows only spaces",
    help: "replace the tab with spaces",
};

const TYPOS: &[Typo] = &[
    TAB,
    HARD_SPACE,
    CURLY_QUOTE,
    Typo {
        find: |line| line.find(": !").map(|at| at + 2).filter(|&at| !line[at..].starts_with("!!")),
        message: "a value that starts with `!` is read as a YAML tag",
        help: "put the whole value in quotes",
    },
    Typo {
        find: |line| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)).then_some(0),
        message: "this is the marker of an unresolved merge conflict",
        help: "resolve the conflict",
    },
    Typo {
        find: |line| line.trim_start().starts_with("```").then(|| line.find('`')).flatten(),
        message: "this is a Markdown code fence",
        help: "remove the line",
    },
    Typo {
        find: |line| {
            (line.starts_with("--") && line.trim_end() != "---" && line.trim_matches(['-', ' ']).is_empty())
                .then_some(0)
        },
        message: "documents are separated by exactly three dashes",
        help: "write `---`",
    },
    SLASH_COMMENT,
    Typo {
        find: colon_without_space,
        message: "this colon has no space after it, so YAML sees no key here",
        help: "add a space",
    },
];

fn place(source: &Source, line: u32, text: &str, offset: usize, length: u32) -> Place {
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
    let (message, help) = match (source.dialect, &code[offset..offset + 2]) {
        (Some(Dialect::Psych), "%{") | (Some(Dialect::PyYaml), "{{" | "{%") => {
            ("YAML reads this template as its own syntax", "put the whole value in quotes")
        }
        _ => (
            placeholder::UNFILLED,
            "render it first and pipe the result in, for example `helm template CHART | calicogen validate -`",
        ),
    };
    Some(Diagnostic::new(&input::UNRENDERED_TEMPLATE, message).at(place(source, line, text, offset, 2)).help(help))
}

fn typo_in(source: &Source, line: u32) -> Option<Diagnostic> {
    TYPOS.iter().find_map(|typo| typo.in_line(source, line))
}

/// Whether the rest of a line is only white space and a comment.
pub(super) fn is_blank(rest: &str) -> bool {
    matches!(rest.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

/// The error for a line that starts with a tab and is not blank.
pub(super) fn leading_tab(source: &Source, line: u32) -> Option<Box<Diagnostic>> {
    source.line(line).filter(|text| text.starts_with('\t') && !is_blank(text))?;
    TAB.in_line(source, line).map(Box::new)
}

pub(super) fn too_deep(source: &Source, span: Span) -> Diagnostic {
    let message = "lists and maps nest more than 128 deep here";
    Diagnostic::new(&input::LIMIT_EXCEEDED, message).at(Place::of_span(Some(source), span))
}

/// The parser's `error` at `span`, or the typo near it that is the likelier cause.
pub(super) fn explain(source: &Source, error: &ErrorKind, span: Span) -> Diagnostic {
    let open_quote = match error {
        ErrorKind::RecursionLimitExceeded => return too_deep(source, span),
        ErrorKind::InvalidTrailingSingleQuotedScalar => quote_left_open(source, span, '\''),
        ErrorKind::InvalidTrailingDoubleQuotedScalar => quote_left_open(source, span, '"'),
        _ => None,
    };
    let (error, span) = open_quote.map_or((error, span), |span| (&ErrorKind::UnclosedQuotedScalar, span));
    // The parser places this tab at the start of the scalar before it.
    let below = (*error == ErrorKind::TabInPlainScalar).then_some(span.line + 1);
    let mut near = (span.line.saturating_sub(LOOK_BACK)..=span.line).rev().chain(below);
    near.find_map(|line| template_in(source, line).or_else(|| typo_in(source, line))).unwrap_or_else(|| {
        let (cause, help) = cause_and_help(error).unzip();
        let cause = cause.map_or_else(|| error.to_string(), str::to_owned);
        let diagnostic = Diagnostic::new(&input::YAML_SYNTAX, format!("this is not valid YAML: {cause}"));
        Diagnostic { help: help.map(str::to_owned), ..diagnostic }.at(Place::of_span(Some(source), span))
    })
}

/// A quote that is left open runs on to the next one that was meant to open, and the parser stops after that, at
/// `span`. This finds the first of the two, if it stands on an earlier line.
fn quote_left_open(source: &Source, span: Span, quote: char) -> Option<Span> {
    let before = source.line(span.line)?.chars().take((span.column as usize).saturating_sub(1));
    if before.filter(|&c| c == quote).count() % 2 == 0 {
        return None;
    }
    (1..span.line).rev().find_map(|line| {
        let text = source.line(line).filter(|text| text.matches(quote).count() % 2 == 1)?;
        Some(Span::new(span.source, line as usize, text.chars().position(|c| c == quote)? + 1, 1))
    })
}

/// Finds the typos that still leave a valid key: a comment before it, curly quotes, or a non-breaking space.
pub(super) fn typography_of_key(source: &Source, plain: &str, span: Span) -> Option<Diagnostic> {
    if plain.starts_with("// ") || plain.starts_with("/* ") {
        return Some(SLASH_COMMENT.at(Place::of_span(Some(source), Span { length: 2, ..span })));
    }
    if plain.is_ascii() { None } else { typography(source, plain, span, plain.find(HARD_SPACES)) }
}

/// The same for a value, where a non-breaking space is a typo if it was meant to indent or to follow `:` or `-`.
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

/// What the parser's commoner errors mean, and the fix.
fn cause_and_help(error: &ErrorKind) -> Option<(&'static str, &'static str)> {
    use ErrorKind::*;
    Some(match error {
        MappingValueNotAllowed => {
            ("a key cannot start here", "check the indentation, and quote a value that holds `: `")
        }
        ExpectedBlockMappingKey => (
            "this does not line up with the keys above it",
            "check the indentation, and that no text follows a closing quote",
        ),
        ExpectedBlockSequenceEntry => (
            "this lines up with neither the list above it nor the keys of its last item",
            "put a key right below the item's first key, or start a new item with `- `",
        ),
        SimpleKeyExpected | InvalidSimpleKey => {
            ("a line here or just above is neither `key: value` nor `- item`", "check for a missing colon")
        }
        ExpectedFlowMappingSeparator | ExpectedFlowSequenceSeparator => {
            ("a `,` or a closing bracket is missing before this", "check that each bracket is closed")
        }
        InvalidColonPlacement | BlockEntryInFlowCollection => {
            ("a bracket before this is still open", "close it at the end of its list or map")
        }
        UnclosedFlowCollection { .. } => ("this bracket is not closed", "close it at the end of its list or map"),
        MismatchedFlowCollectionEnd { .. } => {
            ("this bracket is closed by one of the other kind", "look after it for a bracket that is missing or extra")
        }
        ExpectedNodeContent
        | UnexpectedEofBlockMapping
        | UnexpectedEofBlockSequence
        | UnexpectedEofFlowMapping
        | UnexpectedEofFlowSequence
        | UnexpectedEofImplicitFlowMapping => ("a value is missing here", "remove a stray `,`, or quote the value"),
        UnclosedQuotedScalar => ("this quote is not closed", "close it at the end of the value"),
        DocumentIndicatorInQuotedScalar => ("a quote is still open here", "check that each quote is closed"),
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => {
            ("text follows a closing quote", "quote the whole value, with the kind of quote that it does not hold")
        }
        UnknownQuotedScalarEscape => {
            ("between double quotes a `\\` starts an escape, and this is none", "use single quotes, or write `\\\\`")
        }
        CommentNotSeparated => ("a comment needs a space before its `#`", "add one"),
        UnknownAnchor => (
            "no anchor has this name",
            "define the anchor earlier in the same document, or quote a value that starts with `*`",
        ),
        UnexpectedCharacter { character } if character.is_control() => (
            "the text holds a control character",
            "remove it, or write it between double quotes as an escape such as `\\e`",
        ),
        UnexpectedCharacter { .. } => {
            ("no unquoted value can start with this character", "put the whole value in quotes")
        }
        MissingAnchorOrAliasName => {
            ("this is read as an anchor or an alias", "quote a value that starts with `*` or `&`")
        }
        _ => return None,
    })
}

/// YAML 1.2 takes `[::/0]`, and kubectl does not.
pub(super) fn leading_colon(source: &Source, item: Span) -> Diagnostic {
    let message = "kubectl cannot read an unquoted value that starts with `:` between `[` and `]`";
    let diagnostic = Diagnostic::new(&input::YAML_SYNTAX, message).at(Place::of_span(Some(source), item));
    diagnostic.help("put it in quotes, as in [\"::/0\"]")
}

/// `{{ name }}` is valid YAML: a map whose key is a map.
pub(super) fn collection_as_key(source: &Source, span: Span) -> Diagnostic {
    template_in(source, span.line).unwrap_or_else(|| {
        Diagnostic::new(&input::YAML_SYNTAX, "a list or a map cannot be a key").at(Place::of_span(Some(source), span))
    })
}
