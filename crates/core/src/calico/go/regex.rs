//! Whether `regexp.Compile` takes a pattern, and the same pattern for the regex crate.
//!
//! That crate refuses patterns that Go takes (`eth{`, `\Q.\E`), takes some that Go refuses (`a**`), and reads others
//! differently: its `\d` and `\w` match beyond ASCII.

use std::ops::Range;

const MAX_REPEAT: u32 = 1000;
const DIGIT: &str = "0-9";
const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t\n\x0C\r ";
const BEYOND_ASCII: &str = "\u{80}-\u{10FFFF}";

/// The classes that Go takes inside brackets: the name, its characters, and the rest of ASCII.
const POSIX_CLASSES: [(&str, &str, &str); 14] = [
    ("alnum", "0-9A-Za-z", r"\x00-/:-@\[-`\{-\x7F"),
    ("alpha", "A-Za-z", r"\x00-@\[-`\{-\x7F"),
    ("ascii", r"\x00-\x7F", ""),
    ("blank", r"\t ", r"\x00-\x08\n-\x1F!-\x7F"),
    ("cntrl", r"\x00-\x1F\x7F", " -~"),
    ("digit", DIGIT, r"\x00-/:-\x7F"),
    ("graph", "!-~", r"\x00- \x7F"),
    ("lower", "a-z", r"\x00-`\{-\x7F"),
    ("print", " -~", r"\x00-\x1F\x7F"),
    ("punct", r"!-/:-@\[-`\{-~", r"\x00- 0-9A-Za-z\x7F"),
    ("space", r"\t-\r ", r"\x00-\x08\x0E-\x1F!-\x7F"),
    ("upper", "A-Z", r"\x00-@\[-\x7F"),
    ("word", WORD, r"\x00-/:-@\[-\^`\{-\x7F"),
    ("xdigit", "0-9A-Fa-f", r"\x00-/:-@G-`g-\x7F"),
];

/// Why Go does not take a pattern.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct RegexError {
    /// The bytes at fault.
    pub range: Range<usize>,
    /// The fault, in lower case and without a full stop.
    pub cause: &'static str,
}

/// Checks the syntax of a Go (RE2) regular expression. The names of Unicode classes are not looked up.
pub fn check_regex(pattern: &str) -> Result<(), RegexError> {
    translate_regex(pattern).map(drop)
}

/// A Go pattern for the regex crate: its classes spelled out in ASCII, and escapes on just what would be an operator.
pub fn translate_regex(pattern: &str) -> Result<String, RegexError> {
    let mut scanner = Scanner { pattern, start: 0, at: 0, translated: String::new(), copied: 0 };
    scanner.expression()?;
    Ok(scanner.translated + &pattern[scanner.copied..])
}

/// What stands before the place where a repetition could be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous {
    Nothing,
    Operand,
    Repetition,
}

struct Scanner<'a> {
    pattern: &'a str,
    /// Where the construct that is being read began.
    start: usize,
    at: usize,
    /// The translation of the first `copied` bytes of the pattern.
    translated: String,
    copied: usize,
}

impl<'a> Scanner<'a> {
    fn expression(&mut self) -> Result<(), RegexError> {
        let mut open_groups = Vec::new();
        let mut previous = Previous::Nothing;
        while let Some(c) = self.next() {
            self.start = self.at - c.len_utf8();
            previous = match c {
                '(' if self.opens_group()? => {
                    open_groups.push(self.start);
                    Previous::Nothing
                }
                '(' if previous == Previous::Nothing => Previous::Nothing,
                ')' if open_groups.pop().is_none() => return self.fail("`)` closes nothing"),
                '|' => Previous::Nothing,
                '*' | '+' | '?' => self.repetition(previous)?,
                '{' if self.is_count()? => self.repetition(previous)?,
                '[' => self.class().map(|()| Previous::Operand)?,
                '\\' => self.escape().map(|()| Previous::Operand)?,
                _ => Previous::Operand,
            };
        }
        open_groups.pop().map_or(Ok(()), |open| Err(RegexError { range: open..open + 1, cause: "`(` is not closed" }))
    }

    /// Reads what follows `(`. A bare flag setting such as `(?i)` opens no group.
    fn opens_group(&mut self) -> Result<bool, RegexError> {
        if !self.eat("?") {
            return Ok(true);
        }
        if ["=", "!", "<=", "<!"].into_iter().any(|mark| self.eat(mark)) {
            return self.fail("Go has no lookahead or lookbehind");
        }
        if self.eat("P<") || self.eat("<") {
            let named = !self.take_while(|c| c.is_ascii_alphanumeric() || c == '_').is_empty() && self.eat(">");
            return if named { Ok(true) } else { self.fail("a group's name is letters, digits and `_` before `>`") };
        }
        let is_flag = |c| "imsU".contains(c);
        self.take_while(is_flag);
        let dangling_dash = self.eat("-") && self.take_while(is_flag).is_empty();
        match self.next() {
            Some(end @ (':' | ')')) if !dangling_dash => Ok(end == ':'),
            _ => self.fail("the flags are i, m, s and U"),
        }
    }

    fn repetition(&mut self, previous: Previous) -> Result<Previous, RegexError> {
        self.eat("?");
        match previous {
            Previous::Operand => Ok(Previous::Repetition),
            Previous::Nothing => self.fail("there is nothing before it to repeat"),
            Previous::Repetition => self.fail("a repetition cannot be repeated"),
        }
    }

    /// Reads the rest of `{n}`, `{n,}` or `{n,m}`. Any other brace stands for itself.
    fn is_count(&mut self) -> Result<bool, RegexError> {
        let min = self.number();
        let max = if self.eat(",") && !self.rest().starts_with('}') { self.number() } else { min };
        match min.zip(max).filter(|_| self.eat("}")) {
            Some((min, max)) if min <= max && max <= MAX_REPEAT => Ok(true),
            Some(_) => self.fail("counts go in order and up to 1000"),
            None => {
                self.at = self.start + 1;
                self.replace_with_literal(self.start, "{");
                Ok(false)
            }
        }
    }

    fn number(&mut self) -> Option<u32> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        let is_plain = digits == "0" || digits.starts_with(|c| c != '0');
        is_plain.then(|| digits.parse().unwrap_or(u32::MAX))
    }

    fn class(&mut self) -> Result<(), RegexError> {
        self.eat("^");
        loop {
            if self.posix_class()? || self.escaped_class(true)? {
                // No range starts at a class, so Go takes the `-` of `[\w-.]` for itself.
                if self.rest().starts_with('-') {
                    self.replace(self.at, "\\");
                }
            } else {
                let low = self.class_character()?;
                if !self.rest().starts_with("-]") && self.eat("-") && self.class_character()? < low {
                    return self.fail("a range ends before it starts");
                }
            }
            if self.eat("]") {
                return Ok(());
            }
        }
    }

    fn posix_class(&mut self) -> Result<bool, RegexError> {
        let Some((name, _)) = self.rest().strip_prefix("[:").and_then(|rest| rest.split_once(":]")) else {
            return Ok(false);
        };
        let from = self.at;
        self.at += name.len() + "[::]".len();
        let positive = name.strip_prefix('^').unwrap_or(name);
        match POSIX_CLASSES.iter().find(|(known, ..)| *known == positive) {
            Some((_, members, _)) if positive == name => self.replace(from, members),
            Some((_, _, others)) => self.replace(from, &format!("{others}{BEYOND_ASCII}")),
            None => return self.fail("no class of characters has this name"),
        }
        Ok(true)
    }

    /// Reads a class such as `\d` or `\pL`, if one follows.
    fn escaped_class(&mut self, in_brackets: bool) -> Result<bool, RegexError> {
        let from = self.at;
        if let Some((_, members)) =
            [(r"\d", DIGIT), (r"\w", WORD), (r"\s", SPACE)].iter().find(|(name, _)| self.eat(name))
        {
            self.replace(from, &if in_brackets { (*members).to_owned() } else { format!("[{members}]") });
            return Ok(true);
        }
        if !self.eat(r"\p") && !self.eat(r"\P") {
            return Ok([r"\D", r"\S", r"\W"].into_iter().any(|name| self.eat(name)));
        }
        let is_whole = match self.next() {
            Some('{') => !self.take_while(|c| c != '}').is_empty() && self.eat("}"),
            letter => letter.is_some_and(|letter| letter.is_ascii_alphabetic()),
        };
        if is_whole { Ok(true) } else { self.fail("the Unicode class has no name") }
    }

    fn class_character(&mut self) -> Result<u32, RegexError> {
        match self.next() {
            Some('\\') => self.escaped_character(),
            Some(c) if "[]&~".contains(c) => Ok(self.literal(self.at - 1, c)),
            Some(c) => Ok(c.into()),
            None => self.fail("`[` is not closed"),
        }
    }

    fn escape(&mut self) -> Result<(), RegexError> {
        self.at = self.start;
        if self.eat(r"\Q") {
            let quoted = self.rest().split(r"\E").next().unwrap_or_default();
            self.at += quoted.len();
            self.eat(r"\E");
            self.replace_with_literal(self.start, quoted);
        } else if ![r"\A", r"\b", r"\B", r"\z"].into_iter().any(|anchor| self.eat(anchor))
            && !self.escaped_class(false)?
        {
            self.eat("\\");
            self.escaped_character()?;
        }
        Ok(())
    }

    fn escaped_character(&mut self) -> Result<u32, RegexError> {
        let is_octal = |c: char| c.is_digit(8);
        let code = match self.next() {
            Some(first @ '0'..='7') if first == '0' || self.rest().starts_with(is_octal) => {
                let more = self.rest().chars().take(2).take_while(|&c| is_octal(c)).count();
                self.at += more;
                u32::from_str_radix(&self.pattern[self.at - more - 1..self.at], 8).ok()
            }
            Some('1'..='9') => return self.fail("Go has no backreferences"),
            Some('x') => self.hexadecimal(),
            Some(c) if c.is_ascii_punctuation() => Some(self.literal(self.at - 2, c)),
            Some(c) if c.is_ascii() && !c.is_ascii_alphanumeric() => Some(c.into()),
            Some(c) => "atnvfr".find(c).map(|index| [7, 9, 10, 11, 12, 13][index]),
            None => None,
        };
        code.map_or_else(|| self.fail("Go does not know this escape"), Ok)
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if !self.eat("{") {
            return Some(self.next()?.to_digit(16)? * 16 + self.next()?.to_digit(16)?);
        }
        let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
        (self.eat("}") && code <= char::MAX.into()).then_some(code)
    }

    /// Translates what was read since `from` as `text`.
    fn replace(&mut self, from: usize, text: &str) {
        self.translated.extend([&self.pattern[self.copied..from], text]);
        self.copied = self.at;
    }

    /// Translates what was read since `from` as a pattern that matches just `text`.
    fn replace_with_literal(&mut self, from: usize, text: &str) {
        self.replace(from, "");
        for c in text.chars() {
            match c {
                // Doubled, these are operators on classes.
                '&' | '~' if self.translated.ends_with(c) => self.translated += &format!(r"\x{:X}", u32::from(c)),
                _ if r"\.+*?()|[]{}^$-".contains(c) => self.translated.extend(['\\', c]),
                _ => self.translated.push(c),
            }
        }
    }

    fn literal(&mut self, from: usize, c: char) -> u32 {
        self.replace_with_literal(from, c.encode_utf8(&mut [0; 4]));
        c.into()
    }

    fn rest(&self) -> &'a str {
        &self.pattern[self.at..]
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn fail<T>(&self, cause: &'static str) -> Result<T, RegexError> {
        Err(RegexError { range: self.start..self.at, cause })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_what_go_takes() {
        let patterns = r"^((en|wl|ww)[a-z]+\d*|eth.*?)$ eth{ a{,2} a{01} \Q(\E []a] [^]-] [[:alpha:]\d-] (?i)a (?P<n>a) \pL \x{1F} \012 \_";
        for pattern in patterns.split(' ') {
            assert_eq!(check_regex(pattern), Ok(()), "{pattern}");
        }
    }

    #[test]
    fn points_at_what_go_refuses() {
        for (pattern, fault) in [
            ("^(?!docker).*", "(?!"),
            ("*eth", "*"),
            ("a**", "*"),
            ("(a", "("),
            ("a)", ")"),
            ("[a", "[a"),
            ("[z-a]", "[z-a"),
            ("a{1001}", "{1001}"),
            (r"(a)\1", r"\1"),
            (r"\é", r"\é"),
            ("a\\", "\\"),
            ("(?x)a", "(?x"),
        ] {
            assert_eq!(check_regex(pattern).map_err(|error| &pattern[error.range]), Err(fault), "{pattern}");
        }
    }

    #[test]
    fn translates_what_the_regex_crate_reads_otherwise() {
        for (go, translated) in [
            (r"^\d+\D[\w-.]", r"^[0-9]+\D[0-9A-Za-z_\-.]"),
            (r"a{,2}b{2}\Q(.\E\_\p{Greek}", r"a\{,2}b{2}\(\._\p{Greek}"),
            ("[]a[&&][[:upper:]]", r"[\]a\[&\x26][A-Z]"),
        ] {
            assert_eq!(translate_regex(go).as_deref(), Ok(translated));
        }
    }

    proptest::proptest! {
        #[test]
        fn a_fault_lies_inside_the_pattern(pattern in r"[a1é(){}\[\]\\?*|^:,<>PpQEx-]{0,12}") {
            if let Err(error) = check_regex(&pattern) {
                proptest::prop_assert!(pattern.get(error.range).is_some());
            }
        }
    }
}
