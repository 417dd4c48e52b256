//! Ports, as Calico's policies write them.

use std::fmt;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::text::scalar::is_digits;

/// The longest name that Calico decodes as a port.
const MAX_DECODED_NAME: usize = 128;
/// The longest name that Kubernetes lets a port have.
const MAX_NAME: usize = 15;

/// One entry of a list of ports.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Port {
    /// `80` or `"80"`. Port 0 decodes, though no rule may use it.
    Number(u16),
    /// `"8000:8080"`, both ends included and in order.
    Range(u16, u16),
    /// A port that a workload declares. It may still fail [`check_port_name`].
    Name(String),
}

/// Why a value does not decode as a port. Reads well after "`TEXT` is not a port: ".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PortError {
    /// A number that does not fit 16 bits.
    #[error("port numbers go from 1 to 65535")]
    OutOfRange,
    /// `90:80`.
    #[error("the range ends before it starts")]
    Backwards,
    /// Anything else.
    #[error("it is not a number, a range such as `8000:8080`, or a name")]
    Malformed,
}

impl Port {
    /// Decodes a JSON number or string as Calico does.
    pub fn from_value(value: &Value) -> Result<Self, PortError> {
        match value {
            Value::String(text) => Self::parse(text),
            Value::Number(number) => match number.as_f64() {
                Some(float) if float.fract() == 0.0 => {
                    u16::try_from(float as i64).map(Self::Number).map_err(|_| PortError::OutOfRange)
                }
                _ => Err(PortError::Malformed),
            },
            _ => Err(PortError::Malformed),
        }
    }

    /// Decodes a text as Calico does: digits, `low:high`, or else a name.
    pub fn parse(text: &str) -> Result<Self, PortError> {
        let number = |digits: &str| digits.parse::<u16>().map_err(|_| PortError::OutOfRange);
        if is_digits(text) {
            return number(text).map(Self::Number);
        }
        if let Some((low, high)) = text.split_once(':')
            && is_digits(low)
            && is_digits(high)
        {
            let (low, high) = (number(low)?, number(high)?);
            return if low <= high { Ok(Self::Range(low, high)) } else { Err(PortError::Backwards) };
        }
        let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if (1..=MAX_DECODED_NAME).contains(&text.len()) && text.bytes().all(is_name_byte) {
            Ok(Self::Name(text.to_owned()))
        } else {
            Err(PortError::Malformed)
        }
    }

    /// The numbers that this entry covers, unless it is a name.
    pub fn numbers(&self) -> Option<RangeInclusive<u16>> {
        match *self {
            Self::Number(number) => Some(number..=number),
            Self::Range(low, high) => Some(low..=high),
            Self::Name(_) => None,
        }
    }

    /// The name, if this entry is one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Range(low, high) => write!(formatter, "{low}:{high}"),
            Self::Name(name) => formatter.write_str(name),
        }
    }
}

/// Why a text cannot name a port. Reads well after "`TEXT` is not a port name: ".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PortNameError {
    /// Over 15 characters.
    #[error("it is longer than {MAX_NAME} characters")]
    TooLong,
    /// A capital, a dot, an underscore and so on.
    #[error("it may hold only lower-case letters, digits and dashes")]
    BadCharacter,
    /// Digits and dashes alone, or nothing.
    #[error("it has no letter")]
    NoLetter,
    /// A dash at either end, or two together.
    #[error("a dash may stand only between letters or digits")]
    MisplacedDash,
}

/// Checks a name against Kubernetes' rule for port names (IANA's service names).
pub fn check_port_name(name: &str) -> Result<(), PortNameError> {
    if !name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-') {
        Err(PortNameError::BadCharacter)
    } else if !name.bytes().any(|byte| byte.is_ascii_lowercase()) {
        Err(PortNameError::NoLetter)
    } else if name.split('-').any(str::is_empty) {
        Err(PortNameError::MisplacedDash)
    } else if name.len() > MAX_NAME {
        Err(PortNameError::TooLong)
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn decodes_as_calico_does() {
        for (value, port) in [
            (json!(80), Ok(Port::Number(80))),
            (json!("080"), Ok(Port::Number(80))),
            (json!("20:21"), Ok(Port::Range(20, 21))),
            (json!("20-21"), Ok(Port::Name("20-21".into()))),
            (json!("21:20"), Err(PortError::Backwards)),
            (json!(70000), Err(PortError::OutOfRange)),
            (json!(-1), Err(PortError::OutOfRange)),
            (json!("80,443"), Err(PortError::Malformed)),
            (json!(""), Err(PortError::Malformed)),
        ] {
            assert_eq!(Port::from_value(&value), port, "{value}");
        }
    }

    #[test]
    fn names_follow_kubernetes() {
        assert_eq!(check_port_name("http-2"), Ok(()));
        assert_eq!(check_port_name("20-21"), Err(PortNameError::NoLetter));
        assert_eq!(check_port_name("HTTP"), Err(PortNameError::BadCharacter));
        assert_eq!(check_port_name("a--b"), Err(PortNameError::MisplacedDash));
        assert_eq!(check_port_name("sixteen-letters1"), Err(PortNameError::TooLong));
    }
}
