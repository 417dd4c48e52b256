//! A rule as Markdown.

use calicogen_core::Releases;

use crate::Layer;
use crate::rules::{self, Rule};

const WIDTH: usize = 100;

const LAYERS: [(Layer, &str); 5] = [
    (Layer::Input, "calicogen cannot use the input as it is written"),
    (Layer::Crd, "kube-apiserver refuses the object"),
    (Layer::Operator, "the Tigera operator turns Degraded"),
    (Layer::Calico, "Calico's validator refuses the object"),
    (Layer::Lint, "nothing objects, yet it is almost surely not what was meant"),
];

pub(super) fn by_code() -> Vec<&'static Rule> {
    let mut rules = rules::all().to_vec();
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
    page
}

/// The whole rule reference: a table for each layer, then every page.
pub fn reference() -> String {
    let rules = by_code();
    let mut text = "# Rules\n\n<!-- Written by `cargo xtask docs` from the rules themselves. -->\n\n\
                    `calicogen explain CODE` prints a rule's page. `checks:` in the inventory and `--ignore` adjust a \
                    rule.\n[Checking](checking.md) describes the layers.\n"
        .to_owned();
    for (layer, meaning) in LAYERS {
        text += &format!("\n## Layer `{layer}`: {meaning}\n\n| code | severity | fault |\n| --- | --- | --- |\n");
        for rule in rules.iter().filter(|rule| rule.layer == layer) {
            let summary = rule.summary.replace('|', "\\|");
            text += &format!("| [{0}](#{0}) | {1} | {summary} |\n", rule.code, rule.severity);
        }
    }
    text += "\n## Each rule\n";
    text.extend(rules.iter().map(|rule| format!("\n{}", page(rule, "###"))));
    text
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
