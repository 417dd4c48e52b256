//! Diagnostics in the style of rustc.

use std::collections::{BTreeMap, BTreeSet};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use calicogen_core::printable::{self, is_unprintable};
use calicogen_core::wording::{counted, first_few, listed};
use calicogen_core::{Diagnostic, Excerpt, Layer, Severity};

/// Nobody reads more than this, and one mistake under an anchor can be reported a hundred thousand times.
const MOST_SHOWN: usize = 200;

/// How many warnings and errors of one code are shown before the rest are only counted.
const WARNINGS_OF_A_CODE: usize = 3;
const ERRORS_OF_A_CODE: usize = 10;

/// Each diagnostic with the user's line, a caret and the fix, and an empty line after it.
///
/// Many of one code are folded into a note. Past 200 in all, warnings give way to errors.
pub fn text(diagnostics: &[Diagnostic], colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    // A snippet whose place is given apart from it gets a header with no name in it.
    let is_empty_header =
        |line: &&str| line.trim_end().trim_end_matches("\u{1b}[0m").ends_with("::: ") || line.trim() == ":::";
    let mut text = String::new();
    let mut counts: BTreeMap<(Severity, &str), usize> = BTreeMap::new();
    let is_among_first = |diagnostic: &&Diagnostic| {
        let count = counts.entry((diagnostic.severity, diagnostic.code)).or_default();
        *count += 1;
        *count <= if diagnostic.is_error() { ERRORS_OF_A_CODE } else { WARNINGS_OF_A_CODE }
    };
    let (first, mut left_out): (Vec<&Diagnostic>, Vec<&Diagnostic>) = diagnostics.iter().partition(is_among_first);
    let errors = first.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let (mut room_for_errors, mut room_for_warnings) = (MOST_SHOWN, MOST_SHOWN.saturating_sub(errors));
    for diagnostic in first {
        let room = if diagnostic.is_error() { &mut room_for_errors } else { &mut room_for_warnings };
        let Some(less) = room.checked_sub(1) else {
            left_out.push(diagnostic);
            continue;
        };
        *room = less;
        let rendered = renderer.render(&[group(&escaped(diagnostic))]);
        text.extend(rendered.lines().filter(|line| !is_empty_header(line)).flat_map(|line| [line, "\n"]));
        text.push('\n');
    }
    text + &folded(left_out)
}

/// The note that counts, by code, the diagnostics that are not shown.
fn folded(mut left_out: Vec<&Diagnostic>) -> String {
    if left_out.is_empty() {
        return String::new();
    }
    left_out.sort_by_key(|diagnostic| (!diagnostic.is_error(), diagnostic.code));
    let line = |same: &[&Diagnostic]| {
        let files: BTreeSet<&str> = same.iter().filter_map(|diagnostic| diagnostic.file.as_deref()).collect();
        let place = if files.is_empty() { String::new() } else { format!(", in {}", first_few(files, 2)) };
        let count = counted(same.len(), &format!("more {}", same[0].severity));
        format!("  {count} of `{}`{}\n", same[0].code, printable::inline(&place))
    };
    let lines: String = left_out.chunk_by(|a, b| (a.severity, a.code) == (b.severity, b.code)).map(line).collect();
    let count = counted(left_out.len(), "more finding");
    format!(
        "note: {count} left out; `calicogen validate -o json` lists all of an input's\n{}\n",
        printable::lines(&lines)
    )
}

/// "2 errors and 1 warning", or nothing if there are none.
pub fn tally(diagnostics: &[Diagnostic]) -> Option<String> {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let counts =
        [(errors, "error"), (diagnostics.len() - errors, "warning")].into_iter().filter(|&(count, _)| count > 0);
    (!diagnostics.is_empty()).then(|| listed(counts.map(|(count, noun)| counted(count, noun)), "and"))
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code));
    let at = Position {
        file: &diagnostic.file,
        line: diagnostic.line,
        column: diagnostic.column,
        excerpt: &diagnostic.excerpt,
    };
    let mut notes = Vec::new();
    match at.snippet(AnnotationKind::Primary, diagnostic.path.as_deref()) {
        Some((header, snippet)) => group = group.elements(header).element(snippet),
        None => {
            group = group.elements(at.origin());
            notes.extend(diagnostic.path.iter().map(|path| format!("at {path}")));
        }
    }
    for label in &diagnostic.labels {
        let place = &label.place;
        let at = Position { file: &place.file, line: place.line, column: place.column, excerpt: &place.excerpt };
        match at.snippet(AnnotationKind::Context, Some(&label.message)) {
            Some((header, snippet)) => group = group.elements(header).element(snippet),
            None => notes.push(format!("{place}: {}", label.message)),
        }
    }
    notes.extend(consequence(diagnostic));
    let notes = notes.into_iter().map(|note| Level::NOTE.message(printable::inline(&note).into_owned()));
    group.elements(notes).elements(diagnostic.help.as_deref().map(|help| Level::HELP.message(help)))
}

/// Any part may come from the input or from a server, and must not reach a terminal as a control sequence or a new line.
fn escaped(diagnostic: &Diagnostic) -> Diagnostic {
    let mut shown = diagnostic.clone();
    let mut texts = vec![&mut shown.message];
    texts.extend([&mut shown.help, &mut shown.path, &mut shown.file].into_iter().flatten());
    let mut excerpts = vec![&mut shown.excerpt];
    for label in &mut shown.labels {
        texts.extend([&mut label.message].into_iter().chain(&mut label.place.file));
        excerpts.push(&mut label.place.excerpt);
    }
    texts.into_iter().for_each(|text| *text = printable::inline(text).into_owned());
    excerpts.into_iter().flatten().for_each(escape_excerpt);
    shown
}

/// One character stands in for another, so that the columns stay.
fn escape_excerpt(excerpt: &mut Excerpt) {
    let replaced = |text: &str| text.replace(|c| is_unprintable(c) && c != '\t', "\u{fffd}");
    let moved = |offset: usize| excerpt.text.get(..offset).map_or(offset, |before| replaced(before).len());
    let highlight = moved(excerpt.highlight.start)..moved(excerpt.highlight.end);
    // A CI runner takes `##[` for a command anywhere in a line.
    let text = replaced(&excerpt.text).replace("##[", "# [").replace("##vso[", "# vso[");
    *excerpt = Excerpt { text, highlight };
}

/// What would happen to the resource.
fn consequence(diagnostic: &Diagnostic) -> Option<String> {
    let resource = diagnostic.resource.as_ref()?;
    Some(match (diagnostic.severity, diagnostic.layer) {
        (Severity::Error, Layer::Crd) => format!("the API server would refuse {resource}"),
        (Severity::Error, Layer::Operator) => format!("the operator would turn Degraded over {resource}"),
        (Severity::Error, Layer::Calico) => format!("Calico would refuse {resource}"),
        _ => format!("in {resource}"),
    })
}

/// Where a diagnostic or one of its labels points.
struct Position<'a> {
    file: &'a Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    excerpt: &'a Option<Excerpt>,
}

type Shown<'a> = (Option<Origin<'a>>, Snippet<'a, annotate_snippets::Annotation<'a>>);

impl<'a> Position<'a> {
    fn origin(&self) -> Option<Origin<'a>> {
        let mut origin = Origin::path(self.file.as_deref()?);
        if let (Some(line), Some(column)) = (self.line, self.column) {
            origin = origin.line(line as usize).char_column(column as usize);
        }
        Some(origin)
    }

    fn snippet(&self, kind: AnnotationKind, label: Option<&str>) -> Option<Shown<'a>> {
        let (excerpt, line) = (self.excerpt.as_ref()?, self.line?);
        let annotation = kind.span(excerpt.highlight.clone()).label(label.map(str::to_owned));
        let snippet = Snippet::source(&excerpt.text).line_start(line as usize).annotation(annotation);
        // A snippet works out its own column, which is wrong where the start of a long line was cut.
        let shown_column = excerpt.text.get(..excerpt.highlight.start)?.chars().count() + 1;
        if self.column.is_some_and(|column| column as usize > shown_column) {
            return Some((self.origin(), snippet));
        }
        Some((None, snippet.path(self.file.as_deref())))
    }
}
