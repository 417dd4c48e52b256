//! The rule reference: an index, and a page for each subject.

use calicogen_core::codes::{OTHER_SUBJECTS, RESOURCE_SUBJECTS, Subject};

use super::rule::{by_code, page};
use crate::Layer;
use crate::files::File;
use crate::rules;

const NOTICE: &str = "<!-- Written by `cargo xtask docs` from the rules themselves. -->";

const LAYERS: [(Layer, &str); 5] = [
    (Layer::Input, "calicogen cannot use the input as it is written"),
    (Layer::Crd, "kube-apiserver refuses the object"),
    (Layer::Operator, "the Tigera operator turns Degraded"),
    (Layer::Calico, "Calico's validator refuses the object"),
    (Layer::Lint, "nothing objects, yet it is almost surely not what was meant"),
];

/// The pages of the rule reference, with their paths under `docs/`. The index is the first.
pub fn reference_pages() -> Vec<File> {
    let pages = subjects().map(|subject| (path_of(subject), subject_page(subject)));
    let file = |(path, content)| File { path, content, secret: false };
    [("rules.md".to_owned(), index())].into_iter().chain(pages).map(file).collect()
}

/// The whole rule reference as one text.
pub fn reference() -> String {
    reference_pages().into_iter().map(|page| page.content).collect::<Vec<_>>().join("\n")
}

fn subjects() -> impl Iterator<Item = &'static Subject> {
    RESOURCE_SUBJECTS.iter().chain(OTHER_SUBJECTS)
}

fn path_of(subject: &Subject) -> String {
    format!("rules/{}.md", subject.name)
}

fn subject_page(subject: &Subject) -> String {
    let pages: String = subject.rules.iter().map(|rule| format!("\n{}", page(rule, "##"))).collect();
    format!("# {}\n\n{NOTICE}\n\n[All rules](../rules.md)\n{pages}", subject.title)
}

/// Each code has an anchor here, so a link to `rules.md#CODE` holds whichever subject the rule is under.
fn index() -> String {
    let mut text = format!(
        "# Rules\n\n{NOTICE}\n\n`calicogen explain CODE` prints a rule's page. `checks:` in the inventory and \
         `--ignore` adjust a rule.\n[Checking](checking.md) describes the layers.\n\n"
    );
    text.extend(subjects().map(|subject| format!("- [{}]({})\n", subject.title, path_of(subject))));
    text += "\n## Each rule\n";
    for subject in subjects() {
        text += &format!("\n### {}\n\n| code | severity | fault |\n| --- | --- | --- |\n", subject.title);
        for rule in subject.rules {
            let (code, path, summary) = (rule.code, path_of(subject), rule.summary.replace('|', "\\|"));
            text += &format!("| <a name=\"{code}\"></a>[{code}]({path}#{code}) | {} | {summary} |\n", rule.severity);
        }
    }
    for (layer, meaning) in LAYERS {
        text += &format!("\n## Layer `{layer}`: {meaning}\n\n");
        let of_layer = by_code(rules::all()).into_iter().filter(|rule| rule.layer == layer);
        text.extend(of_layer.map(|rule| format!("[{0}](#{0})\n", rule.code)));
    }
    text
}
