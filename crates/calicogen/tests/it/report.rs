//! What the user sees.

use calicogen::report;

use crate::check;

const INVENTORY: &str = "\
installation:
  calico_network:
    mtu: \"1440\"
global_network_sets:
  office:
    nets: [192.0.2.0/24, 192.0.2.0/24]
network_policies:
  shop/api:
    selector: {app: api}
    ingress:
      - action: Allow
        ports: [443, 53/HTTP]
        selector: app == 'web'
";

#[test]
fn text() {
    insta::assert_snapshot!(report::text(&check(INVENTORY).diagnostics, false));
}

#[test]
fn github() {
    insta::assert_snapshot!(report::github(&check(INVENTORY).diagnostics));
}

#[test]
fn sarif_has_each_finding_with_its_rule_and_region() {
    let log: serde_json::Value = serde_json::from_str(&report::sarif(&check(INVENTORY).diagnostics)).unwrap();
    let (results, rules) = (&log["runs"][0]["results"], &log["runs"][0]["tool"]["driver"]["rules"]);
    assert_eq!(results[0]["ruleId"], "wrong-type");
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 3);
    assert!(rules.as_array().unwrap().iter().any(|rule| rule["id"] == "wrong-type"));
}

#[test]
fn a_long_line_is_cut_around_the_fault_and_keeps_its_column() {
    let text =
        format!("{{\"tiers\": {{\"a\": {{\"annotations\": {{\"a\": \"{}\"}}, \"order\": true}}}}}}", "é".repeat(500));
    let shown = report::text(&check(&text).diagnostics, false);
    assert!(shown.contains("in.yml:1:553") && shown.lines().all(|line| line.chars().count() < 200), "{shown}");
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let shown = report::text(&check("tiers: {\"\\e[2J\": {\"\\e[2J\": 1}}").diagnostics, false);
    assert!(shown.contains("error") && !shown.contains('\u{1b}'), "{shown:?}");
}
