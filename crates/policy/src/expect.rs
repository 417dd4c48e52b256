//! An inventory's `expect`: connections that must be allowed or denied.

use std::fmt::Display;
use std::str::FromStr;

use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::codes::verdicts::{EXPECTATION_FAILED, EXPECTATION_UNDECIDED, UNKNOWN_WORKLOAD};
use calicogen_core::net::Family;
use calicogen_core::wording::{did_you_mean, escaped, quoted};
use calicogen_core::{Diagnostic, Document, Origin, Path, Project, Report};

use crate::model::Model;
use crate::objects::State;
use crate::reach::{Answer, Oracle, Question, ReachError, Target, Verdict};
use crate::read::{Keys, text_of};

/// How many unknown names get a suggestion. Finding one compares the name with every workload's.
const MOST_SUGGESTIONS: usize = 20;

const KEYS: Keys = Keys(&["from", "to", "port", "verdict", "source_port", "ip_version"]);

/// Checks a project's `expect` over the objects of a `live` cluster, with the project's own in place of theirs.
///
/// [`crate::LIVE_KINDS`] says what to fetch. Faults of the input itself are left out, since the checks report them.
pub fn check(project: &Project, live: &[Document]) -> Vec<Diagnostic> {
    let Some(section) = project.section("expect") else { return Vec::new() };
    let mut report = Report::default();
    check_section(&section, &State::read(project, live, &mut Report::default()), &mut report);
    report.finish(&project.settings.checks)
}

pub(crate) fn check_section(section: &Origin, state: &State, report: &mut Report) {
    if section.node().as_list().is_none() {
        let message = format!("expected a list, found {}", section.node().describe());
        let finding = report.raise_at(&INVALID_VALUE, section, Path::root(), message);
        finding.help("write each entry as `- {from: shop/web, to: shop/api, port: tcp/80, verdict: allow}`");
        return;
    }
    let model = Model::new(state);
    let oracle = Oracle::new(&model);
    let mut unknown_names = 0;
    for entry in section.items() {
        let Some((question, expected)) = read(&entry, report) else { continue };
        // Only a finding needs the reasons, which cost far more than the verdict.
        let unexpected = oracle
            .verdict(&question)
            .and_then(|verdict| (verdict != expected).then(|| oracle.ask(&question)).transpose());
        match unexpected {
            Ok(None) => {}
            Ok(Some(answer)) => report_verdict(&entry, &answer, expected, report),
            Err(error @ ReachError::NoCommonFamily) => {
                report.raise_at(&INVALID_VALUE, &entry, Path::root(), error.to_string()).help_if(error.help());
            }
            Err(_) => {
                for (key, target) in [("from", &question.from), ("to", &question.to)] {
                    let Err(error) = oracle.find(target) else { continue };
                    unknown_names += 1;
                    let error = if unknown_names <= MOST_SUGGESTIONS { oracle.with_suggestion(error) } else { error };
                    report.raise_at(&UNKNOWN_WORKLOAD, &entry, key, error.to_string()).help_if(error.help());
                }
            }
        }
    }
}

fn read(entry: &Origin, report: &mut Report) -> Option<(Question, Verdict)> {
    if !KEYS.check(entry, report) {
        return None;
    }
    // Every key is read before the first `?`, so that all faults show in one run.
    let mut fields = Fields { entry, report };
    let from = fields.required("from", Target::parse_source);
    let to = fields.required("to", Target::from_str);
    let port = fields.required("port", str::parse);
    let verdict = fields.required("verdict", verdict);
    let source_port = fields.optional("source_port", port_number);
    let family = fields.optional("ip_version", family);
    Some((Question { from: from?, to: to?, port: port?, source_port: source_port?, family: family? }, verdict?))
}

/// Reads the fields of one entry, and reports their faults.
struct Fields<'a> {
    entry: &'a Origin,
    report: &'a mut Report,
}

impl Fields<'_> {
    /// The outer `None` is a fault, the inner one an absent key.
    fn optional<T, E: Display>(&mut self, key: &str, parse: fn(&str) -> Result<T, E>) -> Option<Option<T>> {
        let Some(origin) = self.entry.get(key) else { return Some(None) };
        let parsed = parse(&text_of(&origin, self.report)?);
        if let Err(error) = &parsed {
            self.report.raise_at(&INVALID_VALUE, &origin, Path::root(), error.to_string());
        }
        parsed.ok().map(Some)
    }

    fn required<T, E: Display>(&mut self, key: &str, parse: fn(&str) -> Result<T, E>) -> Option<T> {
        let value = self.optional(key, parse)?;
        // A misspelt key has been reported already.
        let is_misspelt =
            |(written, _): (&str, Origin)| !KEYS.0.contains(&written) && did_you_mean(written, [key]).is_some();
        if value.is_none() && !self.entry.entries().any(is_misspelt) {
            let finding = self.report.raise_at(&INVALID_VALUE, self.entry, key, format!("the entry has no `{key}`"));
            finding.help("an entry needs `from`, `to`, `port` and `verdict`");
        }
        value
    }
}

fn verdict(text: &str) -> Result<Verdict, String> {
    match text.to_ascii_lowercase().as_str() {
        "allow" => Ok(Verdict::Allow),
        "deny" => Ok(Verdict::Deny),
        _ => Err(format!("{} is neither `allow` nor `deny`", quoted(text))),
    }
}

fn port_number(text: &str) -> Result<u16, String> {
    text.parse().ok().filter(|&port| port != 0).ok_or_else(|| format!("{} is not a port from 1 to 65535", quoted(text)))
}

fn family(text: &str) -> Result<Family, String> {
    text.parse().ok().and_then(Family::from_version).ok_or_else(|| format!("{} is neither 4 nor 6", quoted(text)))
}

fn report_verdict(entry: &Origin, answer: &Answer, expected: Verdict, report: &mut Report) {
    let connection = escaped(format!("{} -> {} on {}", answer.from, answer.to, answer.port));
    let must = if expected == Verdict::Allow { "must be allowed" } else { "must be denied" };
    let (rule, outcome) = match answer.verdict {
        Verdict::Allow => (&EXPECTATION_FAILED, "it is allowed"),
        Verdict::Deny => (&EXPECTATION_FAILED, "it is denied"),
        Verdict::Undecided => (&EXPECTATION_UNDECIDED, "the input does not decide it"),
    };
    let message = format!("{connection} {must}, but {outcome}");
    report.raise_at(rule, entry, Path::root(), message).help(escaped(answer.explanation()));
}
