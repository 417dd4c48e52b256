//! Kubernetes' quantities, such as `500m` and `1Gi`.

use crate::calico::field::Field;

const NANOS: i128 = 1_000_000_000;

/// A quantity as Kubernetes compares it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Quantity {
    /// The value in billionths, rounded away from zero. It saturates far beyond any real amount.
    pub(super) nanos: i128,
    /// Whether Kubernetes keeps it as a binary amount: it has a suffix such as `Mi` and is no fraction of one.
    pub(super) is_binary: bool,
}

impl Quantity {
    /// The quantity in a field, which may be a whole number or a text.
    pub(super) fn of(field: &Field<'_>) -> Option<Self> {
        match field.as_i64() {
            Some(number) => Some(Self { nanos: i128::from(number) * NANOS, is_binary: false }),
            None => Self::parse(field.as_str()?),
        }
    }

    /// Whether the value is whole, once rounded up to thousandths as Kubernetes does.
    pub(super) fn is_whole(self) -> bool {
        self.nanos.unsigned_abs().div_ceil(1_000_000).is_multiple_of(1000)
    }

    /// Whether the value is a binary one whose thousandths overflow in the operator's test for whole numbers.
    pub(super) fn overflows_thousandths(self) -> bool {
        let most = i128::from(i64::MAX);
        self.is_binary && self.nanos / 1_000_000 > most && self.nanos / NANOS <= most
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
            return None;
        }

        let fraction = fraction.trim_end_matches('0');
        let append = |value: u128, digit: u8| value.saturating_mul(10).saturating_add(u128::from(digit - b'0'));
        let digits = whole.bytes().chain(fraction.bytes()).fold(0, append);
        let (power_of_two, power_of_ten) = scale(suffix)?;
        let exponent = i64::from(power_of_ten) + 9 - i64::try_from(fraction.len()).ok()?;
        let factor = 10_u128.saturating_pow(u32::try_from(exponent.unsigned_abs()).unwrap_or(u32::MAX));
        let scaled = digits.saturating_mul(1 << power_of_two);
        let size = if exponent < 0 { scaled.div_ceil(factor) } else { scaled.saturating_mul(factor) };

        let size = i128::try_from(size).unwrap_or(i128::MAX);
        let nanos = if text.starts_with('-') { -size } else { size };
        Some(Self { nanos, is_binary: power_of_two > 0 && !(1..NANOS).contains(&size) })
    }
}

/// The powers of two and of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(usize, i32)> {
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    if let Some(position) = BINARY.iter().position(|known| *known == suffix) {
        return Some((10 * (position + 1), 0));
    }
    let decimal = DECIMAL.into_iter().zip((-9..).step_by(3)).find(|(known, _)| *known == suffix);
    match decimal {
        Some((_, power)) => Some((0, power)),
        None => Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nanos(text: &str) -> Option<i128> {
        Quantity::parse(text).map(|quantity| quantity.nanos)
    }

    #[test]
    fn spellings_of_one_amount_are_equal() {
        for (left, right) in [("1024Mi", "1Gi"), ("0.5", "500m"), ("1e3", "1k"), (".5Ki", "+512"), ("1E", "1e18")] {
            assert!(nanos(left).is_some());
            assert_eq!(nanos(left), nanos(right), "{left}");
        }
        assert!(nanos("1Gi") > nanos("1G"));
    }

    #[test]
    fn extremes_do_not_overflow() {
        assert_eq!(nanos("1e-2000000000"), Some(1));
        assert_eq!(nanos("-1e2000000000"), Some(-i128::MAX));
    }

    #[test]
    fn refuses_what_kubernetes_cannot_read() {
        for text in ["", ".", "1GB", "1e1.5", "1.2.3", "Mi"] {
            assert_eq!(nanos(text), None, "{text}");
        }
    }
}
