//! Durations, as `time.ParseDuration` reads them.

const UNITS: [(&str, f64); 8] =
    [("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("μs", 1e-6), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

/// Go counts nanoseconds in 63 bits.
const MAX_SECONDS: f64 = i64::MAX as f64 / 1e9;

/// Why a text is not a duration. Reads well after "`TEXT` is not a duration: ".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DurationError {
    /// No text, or a unit with no number before it.
    #[error("a number is missing")]
    NoNumber,
    /// `30`.
    #[error("a number has no unit")]
    NoUnit,
    /// `1d`.
    #[error("the units are h, m, s, ms, us and ns")]
    UnknownUnit,
    /// More than about 292 years.
    #[error("it is too long")]
    TooLong,
}

/// The seconds in a text such as `1m30s` or `-1.5h`.
pub fn parse_duration(text: &str) -> Result<f64, DurationError> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Ok(0.0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut seconds = 0.0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let number: f64 = number.parse().map_err(|_| DurationError::NoNumber)?;
        let unknown = if unit.is_empty() { DurationError::NoUnit } else { DurationError::UnknownUnit };
        let (_, length) = UNITS.iter().find(|(name, _)| *name == unit).ok_or(unknown)?;
        seconds += number * length;
        rest = after;
        if rest.is_empty() {
            return if seconds > MAX_SECONDS { Err(DurationError::TooLong) } else { Ok(sign * seconds) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_reads() {
        for (text, seconds) in [
            ("0", Ok(0.0)),
            ("1m30s", Ok(90.0)),
            ("-.5h", Ok(-1800.0)),
            ("1.s", Ok(1.0)),
            ("", Err(DurationError::NoNumber)),
            ("1.2.3s", Err(DurationError::NoNumber)),
            ("30", Err(DurationError::NoUnit)),
            ("1d", Err(DurationError::UnknownUnit)),
            ("1 s", Err(DurationError::UnknownUnit)),
            ("9999999h", Err(DurationError::TooLong)),
        ] {
            assert_eq!(parse_duration(text), seconds, "{text}");
        }
    }
}
