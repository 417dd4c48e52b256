//! A recursive-descent parser. Only parentheses recurse, so chains of `&&` and runs of `!` need no stack.

use std::str::FromStr;

use compact_str::CompactString;

use super::error::{Expected, SelectorError};
use super::tokens::{MAX_DEPTH, MAX_KEY_LENGTH, leading_word};
use super::tree::{Operator, Selector};

impl Selector {
    /// Parses `text` as Calico does, and stops at the first error. See libcalico-go/lib/selector/parser.
    pub fn parse(text: &str) -> Result<Self, SelectorError> {
        let mut parser = Parser { text, at: 0, depth: 0 };
        if parser.at_end() {
            return Ok(Self::All);
        }
        let selector = parser.or()?;
        if parser.at_end() { Ok(selector) } else { Err(parser.expected(Expected::Connective)) }
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text)
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn or(&mut self) -> Result<Selector, SelectorError> {
        self.chain("||", Self::and, Selector::Or)
    }

    fn and(&mut self) -> Result<Selector, SelectorError> {
        self.chain("&&", Self::term, Selector::And)
    }

    fn chain(
        &mut self,
        connective: &str,
        part: fn(&mut Self) -> Result<Selector, SelectorError>,
        join: fn(Vec<Selector>) -> Selector,
    ) -> Result<Selector, SelectorError> {
        let first = part(self)?;
        if !self.eat(connective) {
            return Ok(first);
        }
        let mut parts = vec![first, part(self)?];
        while self.eat(connective) {
            parts.push(part(self)?);
        }
        Ok(join(parts))
    }

    fn term(&mut self) -> Result<Selector, SelectorError> {
        let mut negated = false;
        while self.eat("!") {
            negated = !negated;
        }
        let atom = if self.eat("(") { self.group()? } else { self.test()? };
        Ok(if negated { Selector::Not(Box::new(atom)) } else { atom })
    }

    fn group(&mut self) -> Result<Selector, SelectorError> {
        let open = self.at - 1;
        if self.depth == MAX_DEPTH {
            return Err(SelectorError::too_deep(open));
        }
        self.depth += 1;
        let inner = self.or()?;
        self.depth -= 1;
        self.require(")", Expected::GroupEnd { open })?;
        Ok(inner)
    }

    fn test(&mut self) -> Result<Selector, SelectorError> {
        if self.eat("has(") {
            let key = self.key(Expected::HasKey)?;
            self.require(")", Expected::CallEnd("has"))?;
            Ok(Selector::Has(key.into()))
        } else if self.eat("all(") {
            self.require(")", Expected::CallEnd("all")).map(|()| Selector::All)
        } else if self.eat("global(") {
            self.require(")", Expected::CallEnd("global")).map(|()| Selector::Global)
        } else {
            self.comparison()
        }
    }

    fn comparison(&mut self) -> Result<Selector, SelectorError> {
        let key = self.key(Expected::Test)?;
        let start = self.at - key.len();
        if let Some(operator) = self.operator() {
            let value = self.string()?.ok_or_else(|| self.expected(Expected::Value))?;
            return Ok(Selector::Compare { key: key.into(), operator, value });
        }
        let negated = self.eat_words(&["not", "in"]);
        if negated || self.eat_words(&["in"]) {
            return Ok(Selector::In { key: key.into(), values: self.set()?, negated });
        }
        Err(self.expected(Expected::Operator { key, start }))
    }

    fn operator(&mut self) -> Option<Operator> {
        if self.eat("==") {
            Some(Operator::Equals)
        } else if self.eat("!=") {
            Some(Operator::NotEquals)
        } else if self.eat_words(&["contains"]) {
            Some(Operator::Contains)
        } else if self.eat_words(&["starts", "with"]) {
            Some(Operator::StartsWith)
        } else if self.eat_words(&["ends", "with"]) {
            Some(Operator::EndsWith)
        } else {
            None
        }
    }

    fn set(&mut self) -> Result<Vec<CompactString>, SelectorError> {
        self.require("{", Expected::Set)?;
        let mut values = Vec::new();
        while !self.eat("}") {
            values.push(self.string()?.ok_or_else(|| self.expected(Expected::Value))?);
            if !self.eat(",") {
                self.require("}", Expected::SetEnd)?;
                break;
            }
        }
        Ok(values)
    }

    fn string(&mut self) -> Result<Option<CompactString>, SelectorError> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) else { return Ok(None) };
        let Some((value, _)) = self.rest().split_once(quote) else {
            return Err(SelectorError::unclosed_quote(self.text, self.at - 1));
        };
        self.at += value.len() + 1;
        Ok(Some(value.into()))
    }

    fn key(&mut self, expected: Expected<'_>) -> Result<&'a str, SelectorError> {
        self.skip_blanks();
        let key = leading_word(self.rest());
        if key.is_empty() {
            return Err(self.expected(expected));
        }
        if key.len() > MAX_KEY_LENGTH {
            return Err(SelectorError::long_key(self.at..self.at + key.len()));
        }
        self.at += key.len();
        Ok(key)
    }

    /// Takes a word operator. Calico makes the blank between its words optional: `notin` is `not in`.
    fn eat_words(&mut self, words: &[&str]) -> bool {
        let start = self.at;
        let found = words.iter().all(|word| self.eat(word)) && leading_word(self.rest()).is_empty();
        if !found {
            self.at = start;
        }
        found
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn require(&mut self, token: &str, expected: Expected<'_>) -> Result<(), SelectorError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(expected)) }
    }

    fn at_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest().is_empty()
    }

    fn skip_blanks(&mut self) {
        self.at += self.rest().bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn expected(&mut self, expected: Expected<'_>) -> SelectorError {
        self.skip_blanks();
        SelectorError::expected(self.text, self.at, expected)
    }
}
