//! Results go to stdout; diagnostics and notes go to stderr, in colour on terminals only.
//!
//! All output leaves here, and is escaped on its way: see [`printable`].

mod escaping;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, IsTerminal, StdoutLock, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use calicogen::{Diagnostic, printable, report};
use escaping::Escaping;
use serde::Serialize;
use serde_json::Value;

/// Writes a result. A reader that has closed the pipe wants no more, which is no error.
pub(crate) fn print(text: &str) -> io::Result<()> {
    stream(|stdout| stdout.write_all(text.as_bytes()))
}

/// Like [`print`], for lines with names or messages in them, whose own line breaks must not start a line.
pub(crate) fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
    stream(|stdout| lines.into_iter().try_for_each(|line| writeln!(stdout, "{}", printable::inline(line.as_ref()))))
}

/// Like [`print`], for a result in JSON.
pub(crate) fn print_json(result: &impl Serialize) -> io::Result<()> {
    print(&(serde_json::to_string_pretty(result)? + "\n"))
}

/// Like [`print`], with each line in its style where there is colour.
pub(crate) fn print_styled(text: &str, style_of: impl Fn(&str) -> Style) -> io::Result<()> {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        return print(text);
    }
    let styled = |line: &str| format!("{style}{line}{style:#}\n", style = style_of(line));
    print_unescaped(printable::lines(text).lines().map(styled).collect::<String>().as_bytes())
}

/// Like [`print`], for the user's own file in its own encoding. Only on a terminal is it escaped.
pub(crate) fn print_bytes(bytes: &[u8]) -> io::Result<()> {
    if io::stdout().is_terminal() { print(&String::from_utf8_lossy(bytes)) } else { print_unescaped(bytes) }
}

/// Writes diagnostics as GitHub's workflow commands.
pub(crate) fn print_annotations(diagnostics: &[Diagnostic]) -> io::Result<()> {
    print_unescaped(report::github(diagnostics).as_bytes())
}

/// Like [`print`], for a result that is written as it is made.
pub(crate) fn stream(write: impl FnOnce(&mut Escaping<StdoutLock<'_>>) -> io::Result<()>) -> io::Result<()> {
    let mut stdout = Escaping::new(io::stdout().lock());
    unless_closed(write(&mut stdout).and_then(|()| stdout.finish()))
}

fn print_unescaped(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    unless_closed(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(io::Error::new(error.kind(), format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn stderr_has_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// With stderr gone there is nowhere left to complain.
fn eprint(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

fn headed(head: &str, colour: AnsiColor, message: &dyn Display) {
    let style = if stderr_has_colour() { colour.on_default().bold() } else { Style::new() };
    eprint(&format!("{style}{head}{style:#}: {}\n", printable::inline(&message.to_string())));
}

/// Shows help, or what is wrong with the command line. clap repeats an argument as it is, and a glob may have made one.
pub(crate) fn usage(usage: &clap::Error, arguments: &[OsString]) {
    let text = usage.render().ansi().to_string();
    let arguments = arguments.iter().map(|argument| argument.to_string_lossy());
    let mut unsafe_ones = arguments.filter(|argument| printable::inline(argument) != *argument).peekable();
    if usage.use_stderr() && unsafe_ones.peek().is_some() {
        let text = unsafe_ones.fold(text, |text, argument| text.replace(&*argument, &printable::inline(&argument)));
        eprint(&printable::lines(&anstream::adapter::strip_str(&text).to_string()));
    } else {
        // Help that meets a closed pipe has been read as far as it was wanted.
        let _ = usage.print();
    }
}

/// Says why a command could not run.
pub(crate) fn error(message: &dyn Display) {
    headed("error", AnsiColor::BrightRed, message);
}

/// Says something that is neither a result nor an error.
pub(crate) fn note(message: impl Display) {
    headed("note", AnsiColor::BrightGreen, &message);
}

/// Like [`note`], with an indented line for each item.
pub(crate) fn note_with_items(message: impl Display, items: impl IntoIterator<Item = impl Display>) {
    note(message);
    let line = |item: &dyn Display| format!("  {}\n", printable::inline(&item.to_string()));
    eprint(&printable::lines(&items.into_iter().map(|item| line(&item)).collect::<String>()));
}

/// A note for programs, on one line.
pub(crate) fn note_json(note: &Value) {
    eprint(&printable::lines(&format!("{note}\n")));
}

/// Shows diagnostics and their tally, if there are any.
pub(crate) fn diagnostics(diagnostics: &[Diagnostic]) {
    let Some(tally) = report::tally(diagnostics) else { return };
    eprint(&report::text(diagnostics, stderr_has_colour()));
    let first = diagnostics.iter().find(|diagnostic| diagnostic.is_error()).or(diagnostics.first());
    eprint(&format!("{tally}; `calicogen explain {}` says more\n", first.map_or("CODE", |first| first.code)));
}
