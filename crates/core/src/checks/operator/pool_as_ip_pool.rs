//! Each of an Installation's pools becomes an IPPool, whose rules the Installation's schema does not have.

use crate::calico::operator::Installation;
use crate::calico::selector::Selector;
use crate::calico::{Pool, names};
use crate::checks::check::{Check, Reporter};
use crate::checks::pool_limits;
use crate::codes::{Release, installation_pools as codes};
use crate::text::wording::{did_you_mean, listed, quoted};

pub(super) const CHECKS: &[Check] = &[
    Check::pool(&codes::NOT_AN_IP_POOL, not_an_ip_pool),
    Check::pool(&codes::INVALID_SELECTOR, invalid_selector),
    Check::pool(&codes::HOST_BITS, host_bits),
    Check::pool(&codes::UNUSUAL_SPELLING, unusual_spelling),
];

fn not_an_ip_pool(installation: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    check_name(pool, report);
    pool_limits::link_local(pool, report);
    check_uses(installation.release(), pool, report);

    let field = pool.field.get("assignmentMode");
    if let Some(mode) = field.as_str().filter(|mode| !matches!(*mode, "" | "Automatic" | "Manual")) {
        report
            .add(field, format!("a pool's mode is `Automatic` or `Manual`, not {}", quoted(mode)))
            .help_if(did_you_mean(mode, ["Automatic", "Manual"]));
    }
}

fn check_name(pool: &Pool<'_>, report: &mut Reporter) {
    let field = pool.field.get("name");
    if let Some(name) = field.non_empty_str()
        && let Err(fault) = names::check_subdomain(name)
    {
        report.add(field, format!("an IPPool cannot be named {}: {fault}", quoted(name)));
    }
}

fn check_uses(release: Release, pool: &Pool<'_>, report: &mut Reporter) {
    let mut seen = [false; Pool::USES.len()];
    for field in pool.field.get("allowedUses").items() {
        let Some(usage) = field.as_str() else { continue };
        match Pool::USES.iter().position(|known| *known == usage) {
            None => {
                let help =
                    did_you_mean(usage, Pool::USES).unwrap_or_else(|| format!("use {}", listed(Pool::USES, "or")));
                report.add(field, format!("{} is not a use of a pool", quoted(usage))).help(help);
            }
            Some(_) if usage == "LoadBalancer" && release < Release::V3_30 => {
                report.add(field, "Calico has pools for load balancers only from 3.30 on");
            }
            Some(position) if seen[position] && release >= Release::V3_32 => {
                report.add(field, format!("an IPPool cannot list the use `{usage}` twice"));
            }
            Some(position) => seen[position] = true,
        }
    }
}

fn invalid_selector(installation: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    const LONGEST: usize = 1024;
    let field = pool.field.get("nodeSelector");
    let Some(text) = field.as_str() else { return };
    match Selector::parse(text) {
        Err(error) => {
            report.add(field, error.message).within(text, error.range).help_if(error.help);
        }
        Ok(_) if installation.release() >= Release::V3_31 && text.contains("global(") => {
            report.add(field, "`global()` cannot select nodes").help("use `all()` for every node");
        }
        Ok(_) if installation.release() >= Release::V3_33 && text.chars().count() > LONGEST => {
            report.add(field, format!("an IPPool's selector has at most {LONGEST} characters"));
        }
        Ok(_) => {}
    }
}

fn host_bits(_: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    let Some(cidr) = pool.cidr.filter(|cidr| cidr.has_host_bits()) else { return };
    let message = format!("{cidr} has host bits set: the range runs from {} to {}", cidr.first(), cidr.last());
    let help = format!("write `{}`, or correct the prefix length", cidr.masked());
    report.add(pool.path("cidr"), message).help(help);
}

fn unusual_spelling(_: &Installation<'_>, pool: &Pool<'_>, report: &mut Reporter) {
    if let (Some(cidr), Some(text)) = (pool.cidr, pool.field.get("cidr").as_str())
        && cidr.to_string() != text
    {
        report
            .add(pool.path("cidr"), "the operator will not recognise the pool that it makes from this text")
            .help(format!("write `{cidr}`"));
    }
}
