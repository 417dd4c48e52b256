//! `calicogen doctor`.

use calicogen::cluster::PoolUsage;
use calicogen::ops::doctor::{self, Answer, Request};
use calicogen::{Diagnostic, report, rules};
use serde::Serialize;

use crate::input::{ConnectionArgs, TextOrJson};
use crate::outcome::{Outcome, Status};
use crate::passed_over::Detail;
use crate::{reply, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Make it an error if a pool is fuller than this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_above: Option<f64>,

    /// Switch a rule off; may be repeated
    #[arg(long, value_name = "CODE", value_parser = rules::ignorable, value_delimiter = ',')]
    ignore: Vec<String>,

    /// The format of the result
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = TextOrJson::Text)]
    output: TextOrJson,

    #[command(flatten)]
    connection: ConnectionArgs,
}

/// This is no `serde_json::Value`, whose numbers are too small for the size of an IPv6 pool.
#[derive(Serialize)]
struct Json<'a> {
    diagnostics: &'a [Diagnostic],
    #[serde(flatten)]
    answer: &'a Answer,
}

pub(crate) fn run(Args { fail_above, ignore, output, connection }: Args) -> Outcome {
    let request = Request { connection: connection.into(), fail_above, ignore };
    let mut reply = reply::execute(doctor::run, request, Detail::Summary);
    let answer = reply.answer_or(Status::Failed)?;
    let diagnostics = reply.diagnostics();
    if output == TextOrJson::Json {
        terminal::print_json(&Json { diagnostics, answer: &answer })?;
    } else {
        terminal::print_lines(table(&answer.pools))?;
        answer.not_checked.iter().for_each(|what| terminal::note(format_args!("not checked: {what}")));
        terminal::diagnostics(diagnostics);
        if diagnostics.is_empty() {
            terminal::note(if answer.not_checked.is_empty() { "no findings" } else { "no findings in the rest" });
        }
    }
    Ok(Status::findings_if(reply.has_errors()))
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.strip_suffix('%').unwrap_or(text).parse().map_err(|_| "expected a percentage, such as 90")
}

fn table(pools: &[PoolUsage]) -> Vec<String> {
    let row = |pool: &PoolUsage| {
        [
            format!("{}{}", pool.name, if pool.disabled { " (disabled)" } else { "" }),
            pool.cidr.to_string(),
            number(pool.size),
            format!("{} ({}%)", pool.allocated, pool.percent().floor()),
            number(pool.reserved),
            number(pool.free),
            pool.leaked.map_or_else(|| "?".to_owned(), |leaked| leaked.to_string()),
            format!("{} of {}", pool.blocks_claimed, number(pool.blocks)),
        ]
    };
    let head = ["POOL", "CIDR", "SIZE", "ALLOCATED", "RESERVED", "FREE", "LEAKED", "BLOCKS"];
    if pools.is_empty() { Vec::new() } else { report::table(head, pools.iter().map(row).collect()) }
}

/// A count that only IPv6 reaches is rounded.
fn number(count: u128) -> String {
    if count > 1 << 32 { format!("{:.1e}", count as f64) } else { count.to_string() }
}
