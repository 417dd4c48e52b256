//! The answer to a question, as data and as text.

use std::fmt;

use calicogen_core::wording::escaped;
use serde::Serialize;

use crate::model::{Outcome, Reason};

/// What becomes of a connection. The order makes the lower of two ends' verdicts that of the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is dropped.
    Deny,
    /// It depends on something that the input does not show.
    Undecided,
    /// It gets through.
    Allow,
}

impl Verdict {
    pub(super) fn of(Outcome { maybe_allowed, maybe_denied }: &Outcome) -> Self {
        match (maybe_allowed.is_empty(), maybe_denied.is_empty()) {
            (true, _) => Self::Deny,
            (false, true) => Self::Allow,
            (false, false) => Self::Undecided,
        }
    }
}

/// What happens at one end of a connection.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Side {
    /// This end's verdict.
    pub verdict: Verdict,
    /// The rules that matched and the tiers that ended, in order.
    pub reasons: Vec<Reason>,
}

impl Side {
    /// The reason that settled the verdict, or the first that left it open.
    pub fn deciding_reason(&self) -> Option<&Reason> {
        let doubtful = self.reasons.iter().find(|reason| reason.doubt.is_some());
        doubtful.filter(|_| self.verdict == Verdict::Undecided).or(self.reasons.last())
    }
}

/// A verdict and its reasons.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Answer {
    /// Allow if both ends allow, deny if either denies.
    pub verdict: Verdict,
    /// Who connects.
    pub from: String,
    /// To whom.
    pub to: String,
    /// The protocol and port.
    pub port: String,
    /// 4 or 6.
    pub ip_version: u8,
    /// What happens until the connection has left its source and the source's node.
    pub egress: Side,
    /// What happens from there on.
    pub ingress: Side,
    /// What else the verdict rests on.
    pub notes: Vec<String>,
}

impl Answer {
    /// The reasons that settled the verdict, and the notes, in one line.
    pub(crate) fn explanation(&self) -> String {
        let sides = [("on egress", &self.egress), ("on ingress", &self.ingress)];
        let deciding = sides.into_iter().filter(|(_, side)| side.verdict == self.verdict);
        let reasons = deciding.filter_map(|(title, side)| Some(format!("{title}: {}", side.deciding_reason()?.text)));
        reasons.chain(self.notes.iter().cloned()).collect::<Vec<_>>().join("; ")
    }

    pub(super) fn headline(&self) -> String {
        let family = if self.ip_version == 6 { " over IPv6" } else { "" };
        escaped(format!("{}: {} -> {} on {}{family}", self.verdict, self.from, self.to, self.port))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for (title, name, side) in [("egress from", &self.from, &self.egress), ("ingress to", &self.to, &self.ingress)]
        {
            write_reasons(f, &format!("{title} {}", escaped(name)), side.verdict, &side.reasons)?;
        }
        write_notes(f, &self.notes)
    }
}

pub(super) fn write_reasons(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    verdict: Verdict,
    reasons: &[Reason],
) -> fmt::Result {
    writeln!(f, "\n{title}: {verdict}")?;
    reasons.iter().try_for_each(|reason| {
        let action = format!("{}{}", reason.action, if reason.doubt.is_some() { "?" } else { "" });
        writeln!(f, "  {action:<6} {}", reason.text)
    })
}

pub(super) fn write_notes(f: &mut fmt::Formatter<'_>, notes: &[String]) -> fmt::Result {
    if !notes.is_empty() {
        writeln!(f)?;
    }
    notes.iter().try_for_each(|note| writeln!(f, "note: {}", escaped(note)))
}
