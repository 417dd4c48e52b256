//! A rule as Markdown.

use calicogen_core::Releases;

use crate::rules::Rule;
use crate::wording::listed;

const WIDTH: usize = 100;

pub(super) fn by_code(rules: &[&'static Rule]) -> Vec<&'static Rule> {
    let mut rules = rules.to_vec();
    rules.sort_by_key(|rule| rule.code);
    rules
}

/// `heading` is the run of `#` before the code.
pub(super) fn page(rule: &Rule, heading: &str) -> String {
    let releases = if rule.releases == Releases::ALL { String::new() } else { format!(" Calico {}.", rule.releases) };
    let mut page = format!(
        "{heading} {}\n\n{}\n\nSeverity: {}. Layer: {}.{releases}\n\n{}\n",
        rule.code,
        wrap(rule.summary),
        rule.severity,
        rule.layer,
        wrap(rule.explanation.trim()),
    );
    for (title, example) in [("This has the fault:", rule.fires), ("This does not:", rule.passes)] {
        if !example.is_empty() {
            page += &format!("\n{title}\n\n```yaml\n{}\n```\n", example.trim_matches('\n'));
        }
    }
    if !rule.check.is_empty() {
        page += &format!("\n{}\n", wrap(&format!("Mirrors {}.", listed(rule.check, "and"))));
    }
    page
}

/// Breaks long lines between words, but not inside backticks. A break is never put before a word that would start a
/// Markdown list or heading.
fn wrap(text: &str) -> String {
    let mut wrapped = String::new();
    for (position, line) in text.lines().enumerate() {
        wrapped.extend((position > 0).then_some('\n'));
        let (mut width, mut in_code) = (0, false);
        for (position, word) in line.split(' ').enumerate() {
            let starts_prose = word.starts_with(|c: char| c.is_alphabetic() || c == '`');
            let breaks = width + 1 + word.len() > WIDTH && !in_code && starts_prose;
            if position > 0 {
                wrapped.push(if breaks { '\n' } else { ' ' });
                width = if breaks { 0 } else { width + 1 };
            }
            wrapped.push_str(word);
            width += word.len();
            in_code ^= word.matches('`').count() % 2 == 1;
        }
    }
    wrapped
}
