//! Every rule's examples are its tests: one that fires, and a near miss that does not.

use std::collections::HashSet;

use calicogen::load::Purpose;
use calicogen::rules::{self, Rule};
use calicogen::{Checked, Inputs, Layer, Overrides, Release, explain, report};

use crate::check_files;

/// The rules about inventories and manifests. Those about other files are tested by the crates that read them.
fn with_examples() -> impl Iterator<Item = &'static Rule> {
    rules::about_resources().filter(|rule| !rule.fires.is_empty())
}

fn run(rule: &Rule, example: &str) -> Checked {
    let names_version = example.lines().any(|line| line.starts_with("version:"));
    let version = (!names_version && rule.releases.last != Release::NEWEST).then(|| rule.releases.last.into());
    let mut inputs = Inputs::read_for(Purpose::Check);
    inputs.add_file("example.yml", example.into());
    calicogen::check(inputs, &Overrides { version, ..Overrides::default() })
}

fn assert_none(failures: impl Iterator<Item = String>) {
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_fault_is_found_and_has_a_place() {
    assert_none(with_examples().filter_map(|rule| {
        let found = run(rule, rule.fires).diagnostics;
        let fired = found.iter().any(|diagnostic| diagnostic.code == rule.code && diagnostic.file.is_some());
        (!fired).then(|| format!("{} did not fire:\n{}", rule.code, report::text(&found, false)))
    }));
}

#[test]
fn each_near_miss_passes() {
    assert_none(with_examples().filter_map(|rule| {
        let found = run(rule, rule.passes).diagnostics;
        let is_flagged = found.iter().any(|diagnostic| diagnostic.code == rule.code || diagnostic.is_error());
        is_flagged.then(|| format!("the near miss of {} did not pass:\n{}", rule.code, report::text(&found, false)))
    }));
}

#[test]
fn only_faults_that_no_text_can_show_lack_examples() {
    let lacking: Vec<&str> =
        rules::about_resources().filter(|rule| rule.fires.is_empty()).map(|rule| rule.code).collect();
    assert_eq!(lacking, ["bad-encoding", "limit-exceeded", "ambiguous-file"]);
}

#[test]
fn codes_are_distinct_and_rules_are_explained() {
    let mut codes = HashSet::new();
    for rule in rules::all() {
        assert!(codes.insert(rule.code), "{} is defined twice", rule.code);
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
        assert!(rule.code.split('-').all(is_word), "{} is badly named", rule.code);
        assert!(rule.summary.ends_with('.') && !rule.explanation.is_empty(), "{} is not explained", rule.code);
    }
}

#[test]
fn each_refusal_by_another_program_names_its_upstream_file() {
    let is_refusal = |rule: &&Rule| matches!(rule.layer, Layer::Crd | Layer::Operator | Layer::Calico);
    let unsourced = rules::about_resources().filter(is_refusal).filter(|rule| rule.check.is_empty());
    assert_none(unsourced.map(|rule| format!("{} names no upstream file", rule.code)));
}

#[test]
fn the_index_of_the_reference_has_an_anchor_for_each_code_that_leads_to_its_page() {
    let pages = explain::reference_pages();
    for code in rules::all().iter().map(|rule| rule.code) {
        let (_, link) = pages[0].content.split_once(&format!("<a name=\"{code}\"></a>[{code}](")).unwrap();
        let page = pages.iter().find(|page| link.starts_with(&format!("{}#{code})", page.path))).unwrap();
        assert!(page.content.contains(&format!("\n## {code}\n")), "{code} is not on {}", page.path);
    }
}

#[test]
fn checks_and_ignore_adjust_a_rule() {
    let severities = |settings: &str, ignore: &[&str]| {
        let overrides = Overrides { ignore: ignore.iter().map(|&code| code.into()).collect(), ..Overrides::default() };
        let text = format!("{settings}\ntiers:\n  security: {{order: \"200\"}}\n");
        let found = check_files(&[("in.yml", &text)], &overrides).diagnostics;
        found.iter().map(|found| format!("{} {}", found.severity, found.code)).collect::<Vec<_>>()
    };
    assert_eq!(severities("", &[]), ["error wrong-type"]);
    assert_eq!(severities("checks: {wrong-type: warning}", &[]), ["warning wrong-type"]);
    assert!(severities("checks: {wrong-type: off}", &[]).is_empty());
    assert!(severities("checks: {wrong-type: false}", &[]).is_empty());
    assert!(severities("checks: {wrong-type: error}", &["wrong-type"]).is_empty());
    assert_eq!(severities("checks: {wrong-typ: off}", &[]), ["error unknown-key", "error wrong-type"]);
    assert_eq!(severities("checks: {yaml-syntax: off}", &[]), ["error invalid-value", "error wrong-type"]);
}
