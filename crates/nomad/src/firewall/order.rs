//! Rule numbers, which puppetlabs-firewall sorts as text.

use calicogen_core::wording::quoted;

/// The numbers of our rules. All have the width of the first, so that they sort as they count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleOrder {
    /// N: the jumps into our chains, and NAT.
    pub jump: String,
    /// N+1: tunnel traffic from members, and connected networks.
    pub accept: String,
    /// N+10: the drops.
    pub drop: String,
}

impl RuleOrder {
    /// Reads N.
    ///
    /// # Errors
    /// Says why N cannot be used.
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_digits = text.chars().all(|digit| digit.is_ascii_digit());
        let Some(first) = text.parse::<u16>().ok().filter(|number| is_digits && *number > 0) else {
            return Err(format!("{} is not a rule number above 0", quoted(text)));
        };
        let order = Self::new(first.into(), text.len());
        if first >= 8990 {
            return Err(format!("the drops would be rule {}, and puppetlabs-firewall ends at 8999", order.drop));
        }
        if order.drop.len() > text.len() {
            return Err(format!("the drops would be rule {}, which has more digits and so sorts wrongly", order.drop));
        }
        Ok(order)
    }

    fn new(first: u32, width: usize) -> Self {
        let number = |offset: u32| format!("{:0width$}", first + offset);
        Self { jump: number(0), accept: number(1), drop: number(10) }
    }
}

impl Default for RuleOrder {
    fn default() -> Self {
        Self::new(50, 3)
    }
}
