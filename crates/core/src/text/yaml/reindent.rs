//! Indents the further lines of quoted and bracketed values.
//!
//! YAML 1.2 and our parser want those lines indented more than their key. kubectl, Psych and PyYAML do not, so people
//! write a closing `]` right below the key. Spaces at the start of such a line are no part of the value.

/// How many times its own size a text may grow by. Only a made-up file, indented very deeply, comes near.
const MOST_GROWTH: usize = 8;

/// A text with spaces added at the start of some lines.
#[derive(Debug)]
pub(crate) struct Reindented {
    pub(super) text: String,
    /// Those lines (from 1) in order, each with its number of spaces.
    padding: Vec<(usize, usize)>,
}

impl Reindented {
    /// `None` if no line needs it. What follows a value that is never closed stays as it is, for the parser to refuse.
    pub(crate) fn of(written: &str) -> Option<Self> {
        let (mut text, mut padding) = (String::with_capacity(written.len()), Vec::new());
        let mut block = Block::default();
        let (mut offset, mut number, mut value_end) = (0, 1, 0);
        for line in written.split_inclusive(['\r', '\n']) {
            if offset >= value_end {
                let Some(length) = block.read(line, &written[offset..]) else { break };
                value_end = offset + length;
            } else if indentation(line) < block.least && !line.starts_with(['\r', '\n']) && !is_document_marker(line) {
                let spaces = block.least - indentation(line);
                padding.push((number, spaces));
                text.extend(std::iter::repeat_n(' ', spaces));
            }
            if text.len() / MOST_GROWTH > written.len() {
                return None;
            }
            text.push_str(line);
            offset += line.len();
            number += usize::from(!(line.ends_with('\r') && written[offset..].starts_with('\n')));
        }
        (!padding.is_empty()).then(|| Self { text: text + &written[offset..], padding })
    }

    /// How many spaces were added to a line.
    pub(super) fn padding(&self, line: usize) -> usize {
        self.padding.binary_search_by_key(&line, |&(line, _)| line).map_or(0, |at| self.padding[at].1)
    }
}

/// What has to be known of the lines above to tell where a quote or a bracket opens a value.
#[derive(Default)]
struct Block {
    /// The indentation that the value of the last key or `-` needs.
    least: usize,
    /// Whether that value is unquoted text or a block scalar, in whose lines quotes and brackets mean nothing.
    in_text: bool,
}

impl Block {
    /// Reads `line`, with which `onward` starts. If a quoted or bracketed value runs on past the line, this gives its
    /// end in `onward`, and otherwise 0. It gives `None` if that value is not closed.
    fn read(&mut self, line: &str, onward: &str) -> Option<usize> {
        let mut at = 0;
        if is_document_marker(line) {
            (self.least, at) = (0, "---".len());
        } else if line.trim_ascii().is_empty() || (self.in_text && indentation(line) >= self.least) {
            return Some(0);
        }
        self.in_text = false;
        let mut node_start = None;
        loop {
            let rest = line[at..].trim_ascii_start();
            at = line.len() - rest.len();
            let start = *node_start.get_or_insert(at);
            at += match rest.as_bytes() {
                [] | [b'#', ..] => return Some(0),
                [b'-' | b'?' | b':', after @ ..] if ends_word(after) => {
                    (self.least, node_start) = (start + 1, None);
                    1
                }
                [b'&' | b'!', ..] => rest.find(|c: char| c.is_ascii_whitespace()).unwrap_or(rest.len()),
                [b'[' | b'{' | b'"' | b'\'', ..] => match flow_length(&onward.as_bytes()[at..])? {
                    length if length <= rest.len() => length,
                    length => return ends_line(&onward[at + length..]).then_some(at + length),
                },
                unquoted => {
                    let Some(length) = key_length(unquoted) else {
                        self.in_text = true;
                        return Some(0);
                    };
                    length
                }
            };
        }
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_document_marker(line: &str) -> bool {
    ["---", "..."].iter().any(|marker| line.strip_prefix(marker).is_some_and(|after| ends_word(after.as_bytes())))
}

fn ends_word(after: &[u8]) -> bool {
    after.first().is_none_or(u8::is_ascii_whitespace)
}

/// A quote that was left open is closed by the next one that opens, so then more text follows.
fn ends_line(after: &str) -> bool {
    matches!(after.trim_start_matches([' ', '\t']).bytes().next(), None | Some(b'\r' | b'\n' | b'#'))
}

/// The length of the unquoted key that `rest` starts with, unless it is a value.
fn key_length(rest: &[u8]) -> Option<usize> {
    let starts_comment = |at: usize| rest[at] == b'#' && rest[at - 1].is_ascii_whitespace();
    (1..rest.len()).take_while(|&at| !starts_comment(at)).find(|&at| rest[at] == b':' && ends_word(&rest[at + 1..]))
}

/// The length of the quoted or bracketed value that `text` starts with, if it is closed.
fn flow_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth, mut in_unquoted) = (0, 0_usize, false);
    loop {
        let rest = &text[at..];
        let (length, unquoted) = match *rest.first()? {
            b'"' | b'\'' if !in_unquoted => (quoted_length(rest)?, false),
            b'#' if text[..at].last().is_some_and(u8::is_ascii_whitespace) => {
                (rest.iter().position(|byte| b"\r\n".contains(byte))?, false)
            }
            b'&' | b'!' if !in_unquoted => (rest.iter().position(|byte| b" \t\r\n,[]{}".contains(byte))?, false),
            b'[' | b'{' => {
                depth += 1;
                (1, false)
            }
            b']' | b'}' => {
                depth -= 1;
                (1, false)
            }
            b',' => (1, false),
            b':' | b'?' if !in_unquoted => (1, false),
            b':' if ends_word(&rest[1..]) => (1, false),
            other => (1, in_unquoted || !other.is_ascii_whitespace()),
        };
        (at, in_unquoted) = (at + length, unquoted);
        if depth == 0 {
            return Some(at);
        }
    }
}

/// The length of the quoted text that `text` starts with, both quotes included.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let (quote, mut at) = (*text.first()?, 1);
    loop {
        at += match (quote, text.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (_, [closing, ..]) if *closing == quote => return Some(at + 1),
            _ => 1,
        };
    }
}
