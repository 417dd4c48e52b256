//! Picks values out of shell scripts and keepalived's configuration. Nothing is ever run.

use std::collections::BTreeMap;
use std::str::FromStr;

/// A text's words without comments and quotes, and the variables that it assigns.
#[derive(Debug, Default, Clone)]
pub(super) struct ShellWords {
    words: Vec<String>,
    variables: BTreeMap<String, String>,
}

impl ShellWords {
    pub(super) fn new(text: &str) -> Self {
        let on_line = |line| str::split_whitespace(line).take_while(|word| !word.starts_with(['#', '!']));
        let words: Vec<String> =
            text.lines().flat_map(on_line).map(|word| word.replace(['"', '\'', ';'], "")).collect();
        let assignments = words.iter().filter_map(|word| word.split_once('='));
        let variables = assignments.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { words, variables }
    }

    /// Adds the variables of a file that this script sources.
    pub(super) fn sourcing(mut self, other: &Self) -> Self {
        for (name, value) in &other.variables {
            self.variables.entry(name.clone()).or_insert_with(|| value.clone());
        }
        self
    }

    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// Every word and assigned value that reads as a `T`.
    pub(super) fn all<T: FromStr>(&self) -> impl Iterator<Item = T> {
        self.words.iter().filter_map(|word| word.rsplit('=').next()?.trim_matches(['(', ')', ',']).parse().ok())
    }

    /// The first word after `keyword` that reads as a `T`, with a variable replaced by its value.
    pub(super) fn after<T: FromStr>(&self, keyword: &str) -> Option<T> {
        let mut pairs = self.words.windows(2).filter(|pair| pair[0] == keyword);
        pairs.find_map(|pair| self.expanded(&pair[1])?.parse().ok())
    }

    /// The words from the first `start` up to the next of `ends`.
    pub(super) fn section(&self, start: &[&str], ends: &[&str]) -> Self {
        let first = self.words.windows(start.len()).position(|window| window == start).unwrap_or(self.words.len());
        let words = self.words[first..].iter().take_while(|word| !ends.contains(&word.as_str()));
        Self { words: words.cloned().collect(), variables: self.variables.clone() }
    }

    pub(super) fn contains(&self, matches: impl Fn(&str) -> bool) -> bool {
        self.words.iter().any(|word| matches(word))
    }

    fn expanded<'a>(&'a self, word: &'a str) -> Option<&'a str> {
        match word.strip_prefix('$') {
            Some(name) => self.variable(name.trim_matches(['{', '}'])),
            None => Some(word).filter(|word| !word.contains('$')),
        }
    }
}
