//! A parsed selector, and what it matches.

use compact_str::CompactString;

/// A parsed selector. The empty selector parses as [`Selector::All`].
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Selector {
    /// `all()`.
    All,
    /// `global()`. It matches everything; Calico gives it its meaning by rewriting a `namespaceSelector`.
    Global,
    /// `has(key)`.
    Has(CompactString),
    /// `key == 'value'`, or another [`Operator`].
    Compare {
        /// The label's key.
        key: CompactString,
        /// How the label's value is compared.
        operator: Operator,
        /// The text between the quotes.
        value: CompactString,
    },
    /// `key in {'a', 'b'}` or `key not in {'a', 'b'}`.
    In {
        /// The label's key.
        key: CompactString,
        /// The members, as written.
        values: Vec<CompactString>,
        /// True for `not in`, which also matches when the label is absent.
        negated: bool,
    },
    /// `!selector`.
    Not(Box<Selector>),
    /// Two or more selectors joined by `&&`.
    And(Vec<Selector>),
    /// Two or more selectors joined by `||`.
    Or(Vec<Selector>),
}

/// The comparisons between a label and one value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operator {
    /// `==`.
    Equals,
    /// `!=`, which also matches when the label is absent.
    NotEquals,
    /// `contains`.
    Contains,
    /// `starts with`.
    StartsWith,
    /// `ends with`.
    EndsWith,
}

impl Operator {
    /// The operator as a selector spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Equals => "==",
            Self::NotEquals => "!=",
            Self::Contains => "contains",
            Self::StartsWith => "starts with",
            Self::EndsWith => "ends with",
        }
    }

    /// Compares a label's value, `None` when the label is absent, with the selector's `value`.
    pub fn holds(self, label: Option<&str>, value: &str) -> bool {
        let Some(label) = label else { return self == Self::NotEquals };
        match self {
            Self::Equals => label == value,
            Self::NotEquals => label != value,
            Self::Contains => label.contains(value),
            Self::StartsWith => label.starts_with(value),
            Self::EndsWith => label.ends_with(value),
        }
    }
}

impl Selector {
    /// Whether an object matches. `label` looks up the object's value for a key.
    pub fn matches<'v>(&self, label: &impl Fn(&str) -> Option<&'v str>) -> bool {
        match self {
            Self::All | Self::Global => true,
            Self::Has(key) => label(key).is_some(),
            Self::Compare { key, operator, value } => operator.holds(label(key), value),
            Self::In { key, values, negated } => {
                label(key).is_some_and(|found| values.iter().any(|value| value == found)) != *negated
            }
            Self::Not(inner) => !inner.matches(label),
            Self::And(parts) => parts.iter().all(|part| part.matches(label)),
            Self::Or(parts) => parts.iter().any(|part| part.matches(label)),
        }
    }

    /// Whether `test` holds for this selector or for any part of it.
    pub fn any_part<'s>(&'s self, test: &mut impl FnMut(&'s Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Not(inner) => inner.any_part(test),
                Self::And(parts) | Self::Or(parts) => parts.iter().any(|part| part.any_part(test)),
                _ => false,
            }
    }

    /// The label key of a single test; `None` for `all()`, `global()` and the connectives.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Has(key) | Self::Compare { key, .. } | Self::In { key, .. } => Some(key),
            _ => None,
        }
    }
}
