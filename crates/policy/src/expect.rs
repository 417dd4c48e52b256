//! An inventory's `expect`: connections that must be allowed or denied.

use std::fmt::Display;
use std::str::FromStr;

use calicogen_core::codes::input::INVALID_VALUE;
use calicogen_core::codes::verdicts::{EXPECTATION_FAILED, EXPECTATION_UNDECIDED, UNKNOWN_WORKLOAD};
use calicogen_core::net::Family;
use calicogen_core::wording::{did_you_mean, quoted};
use calicogen_core::{Diagnostic, Document, Origin, Path, Project, Report};

use crate::model::Model;
use crate::objects::State;
use crate::reach::{Answer, Oracle, Question, ReachError, Side, Target, Verdict};
use crate::read::{Keys, text_of};
use crate::text::escaped;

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
    let from = required(entry, "from", report, Target::parse_source);
    let to = required(entry, "to", report, Target::from_str);
    let port = required(entry, "port", report, str::parse);
    let verdict = required(entry, "verdict", report, verdict);
    let source_port = optional(entry, "source_port", report, port_number);
    let family = optional(entry, "ip_version", report, family);
    Some((Question { from: from?, to: to?, port: port?, source_port: source_port?, family: family? }, verdict?))
}

/// The outer `None` is a fault, the inner one an absent key.
fn optional<T, E: Display>(
    entry: &Origin,
    key: &str,
    report: &mut Report,
    parse: fn(&str) -> Result<T, E>,
) -> Option<Option<T>> {
    entry.get(key).map_or(Some(None), |origin| value(&origin, report, parse).map(Some))
}

fn required<T, E: Display>(
    entry: &Origin,
    key: &str,
    report: &mut Report,
    parse: fn(&str) -> Result<T, E>,
) -> Option<T> {
    if let Some(origin) = entry.get(key) {
        return value(&origin, report, parse);
    }
    // A misspelt key has been reported already.
    let is_misspelt =
        |(written, _): (&str, Origin)| !KEYS.0.contains(&written) && did_you_mean(written, [key]).is_some();
    if !entry.entries().any(is_misspelt) {
        let finding = report.raise_at(&INVALID_VALUE, entry, key, format!("the entry has no `{key}`"));
        finding.help("an entry needs `from`, `to`, `port` and `verdict`");
    }
    None
}

fn value<T, E: Display>(origin: &Origin, report: &mut Report, parse: fn(&str) -> Result<T, E>) -> Option<T> {
    let parsed = parse(&text_of(origin, report)?);
    if let Err(error) = &parsed {
        report.raise_at(&INVALID_VALUE, origin, Path::root(), error.to_string());
    }
    parsed.ok()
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
    let explain = |(title, side): (&str, &Side)| {
        let reason = side.deciding_reason().filter(|_| side.verdict == answer.verdict)?;
        Some(format!("{title}: {}", reason.text))
    };
    let reasons = [("on egress", &answer.egress), ("on ingress", &answer.ingress)].into_iter().filter_map(explain);
    let help = reasons.chain(answer.notes.iter().map(escaped)).collect::<Vec<_>>().join("; ");
    report.raise_at(rule, entry, Path::root(), format!("{connection} {must}, but {outcome}")).help(help);
}
