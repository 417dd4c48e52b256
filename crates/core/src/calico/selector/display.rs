//! Prints a selector so that it parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use super::tokens::quote_for;
use super::tree::Selector;

impl Display for Selector {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all()"),
            Self::Global => f.write_str("global()"),
            Self::Has(key) => write!(f, "has({key})"),
            Self::Compare { key, operator, value } => write!(f, "{key} {} {}", operator.as_str(), Quoted(value)),
            Self::In { key, values, negated } => {
                write!(f, "{key} {} {{", if *negated { "not in" } else { "in" })?;
                for (index, value) in values.iter().enumerate() {
                    write!(f, "{}{}", if index > 0 { ", " } else { "" }, Quoted(value))?;
                }
                f.write_str("}")
            }
            Self::Not(inner) => match **inner {
                Self::All | Self::Global | Self::Has(_) => write!(f, "!{inner}"),
                _ => write!(f, "!({inner})"),
            },
            Self::And(parts) => join(f, parts, " && ", |part| matches!(part, Self::And(_) | Self::Or(_))),
            Self::Or(parts) => join(f, parts, " || ", |part| matches!(part, Self::Or(_))),
        }
    }
}

fn join(f: &mut Formatter<'_>, parts: &[Selector], connective: &str, grouped: fn(&Selector) -> bool) -> fmt::Result {
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            f.write_str(connective)?;
        }
        if grouped(part) {
            write!(f, "({part})")?;
        } else {
            part.fmt(f)?;
        }
    }
    Ok(())
}

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // A parsed value never holds both quotes.
        let quote = quote_for(self.0).unwrap_or('\'');
        write!(f, "{quote}{}{quote}", self.0)
    }
}
