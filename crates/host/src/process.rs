//! Finds other programs, and runs them for a bounded time.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const FIRST_POLL: Duration = Duration::from_micros(200);
const SLOWEST_POLL: Duration = Duration::from_millis(5);

/// Where a program's standard error goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stderr {
    /// Into [`Output::stderr`].
    Capture,
    /// To this process's own, so that a user can read a prompt.
    Inherit,
}

/// How a program ended, and what it printed.
#[derive(Debug)]
pub struct Output {
    /// `None` if it reached the time limit and was killed.
    pub status: Option<ExitStatus>,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error, if that was captured.
    pub stderr: Vec<u8>,
}

/// Whether `PATH` has an executable file of this name.
pub fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

/// Runs `command` until it ends, and kills it after `limit`.
///
/// Output goes to nameless files. Unlike pipes, they neither fill up nor stay open in a grandchild, such as the browser
/// that a login plugin starts.
pub fn run(mut command: Command, limit: Duration, stderr: Stderr) -> io::Result<Output> {
    let no_room = |error| io::Error::other(format!("its output needs a writable folder in TMPDIR: {error}"));
    let (printed, complained) = (tempfile::tempfile().map_err(no_room)?, tempfile::tempfile().map_err(no_room)?);
    command.stdout(printed.try_clone()?);
    if stderr == Stderr::Capture {
        command.stderr(complained.try_clone()?);
    }
    let status = wait_at_most(limit, command.spawn()?)?;
    Ok(Output { status, stdout: contents(printed)?, stderr: contents(complained)? })
}

/// Like [`run`], but through pipes, and with `input` on the program's standard input.
///
/// It needs no room on any disk, and suits a program that leaves no process behind. A program that stops reading its
/// input is judged by its exit status alone.
pub fn run_piped(mut command: Command, input: Vec<u8>, limit: Duration) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let writer = child.stdin.take().map(|mut pipe| thread::spawn(move || pipe.write_all(&input)));
    let readers = [child.stdout.take().map(read_in_background), child.stderr.take().map(read_in_background)];
    let Some(status) = wait_at_most(limit, child)? else {
        // The threads end when the pipes close. A child of the killed program may hold those open, so nothing waits.
        return Ok(Output { status: None, stdout: Vec::new(), stderr: Vec::new() });
    };
    drop(writer.map(JoinHandle::join));
    let [stdout, stderr] = readers.map(|reader| reader.and_then(|it| it.join().ok()).ok_or(ErrorKind::BrokenPipe)?);
    Ok(Output { status: Some(status), stdout: stdout?, stderr: stderr? })
}

fn read_in_background(mut pipe: impl Read + Send + 'static) -> JoinHandle<io::Result<Vec<u8>>> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes).map(|_| bytes)
    })
}

/// Polls, because the crate `wait-timeout` takes over SIGCHLD, and in the wheel the signal handlers are Python's.
fn wait_at_most(limit: Duration, mut child: Child) -> io::Result<Option<ExitStatus>> {
    let (started, mut pause) = (Instant::now(), FIRST_POLL);
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(pause);
        pause = (pause * 5 / 4).min(SLOWEST_POLL);
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Output {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, limit, Stderr::Capture).unwrap()
    }

    #[test]
    fn keeps_more_output_than_a_pipe_holds() {
        let output = shell("head -c 1000000 /dev/zero; echo no >&2; exit 3", Duration::from_secs(600));
        assert_eq!((output.status.unwrap().code(), output.stdout.len()), (Some(3), 1_000_000));
        assert_eq!(output.stderr, b"no\n");
    }

    #[test]
    fn pipes_more_than_a_pipe_holds_and_gives_up_at_the_limit() {
        let output = run_piped(Command::new("cat"), vec![b'x'; 1_000_000], Duration::from_secs(600)).unwrap();
        assert_eq!((output.status.unwrap().code(), output.stdout.len()), (Some(0), 1_000_000));

        let mut never_reads = Command::new("sleep");
        never_reads.arg("600");
        assert_eq!(run_piped(never_reads, vec![b'x'; 1_000_000], Duration::from_millis(10)).unwrap().status, None);
    }

    #[test]
    fn kills_a_program_at_the_limit() {
        assert_eq!(shell("exec sleep 600", Duration::from_millis(10)).status, None);
    }
}
