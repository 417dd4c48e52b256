//! A writer that lets no control sequence and no CI command through.

use std::io::{self, Write};

use calicogen::printable;

const BUFFER_SIZE: usize = 1 << 16;

/// Buffers output, and passes it on in whole lines through [`printable::lines`].
pub(crate) struct Escaping<W> {
    out: W,
    pending: Vec<u8>,
}

impl<W: Write> Escaping<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, pending: Vec::with_capacity(BUFFER_SIZE) }
    }

    /// Writes the rest, whether or not it ends a line.
    pub(super) fn finish(mut self) -> io::Result<()> {
        self.pass_on()?;
        self.out.flush()
    }

    fn pass_on(&mut self) -> io::Result<()> {
        let text = str::from_utf8(&self.pending).map_err(io::Error::other)?;
        self.out.write_all(printable::lines(text).as_bytes())?;
        self.pending.clear();
        Ok(())
    }
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(BUFFER_SIZE)];
        let is_full = self.pending.len() + bytes.len() >= BUFFER_SIZE;
        match is_full.then(|| bytes.iter().rposition(|&byte| byte == b'\n')).flatten() {
            Some(line_end) => {
                self.pending.extend_from_slice(&bytes[..=line_end]);
                self.pass_on()?;
                Ok(line_end + 1)
            }
            None => {
                self.pending.extend_from_slice(bytes);
                Ok(bytes.len())
            }
        }
    }

    /// What is pending may end inside a character or a command, so it waits for [`Escaping::finish`].
    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_the_writes_makes_no_difference() {
        let text = "é\u{202e}\n::warning::x\n".repeat(10_000) + &"é".repeat(BUFFER_SIZE) + "\u{1b}";
        for size in [1, 7, text.len()] {
            let mut written = Vec::new();
            let mut out = Escaping::new(&mut written);
            text.as_bytes().chunks(size).for_each(|chunk| out.write_all(chunk).unwrap());
            out.finish().unwrap();
            assert_eq!(written, printable::lines(&text).as_bytes());
        }
    }
}
