//! The map for Graphviz. The mesh is one vertex with a line to each of its nodes.

use std::collections::BTreeSet;
use std::io::{self, Write};

use calicogen_core::calico::bgp::{LinkState, Routes, Topology};

use crate::printable;

/// No node can have this name.
const MESH: &str = "full mesh";

pub(crate) fn write_dot(topology: &Topology<'_>, out: &mut impl Write) -> io::Result<()> {
    let routes = Routes::of(topology);
    let name = |node: usize| dot_text(&topology.nodes[node].name);
    writeln!(out, "digraph bgp {{\n  node [shape=box, style=rounded];\n  edge [dir=none];")?;
    for (position, group) in topology.groups.iter().enumerate() {
        let border = if group.reflects() { ", peripheries=2" } else { "" };
        let colour = if routes.lacked_by(position).next().is_some() { ", color=red" } else { "" };
        for &node in &group.members {
            let label = format!("\"\\N\\nAS {}\"", topology.as_number(position));
            writeln!(out, "  {} [label={label}{border}{colour}];", name(node))?;
        }
    }
    let mesh = topology.names(topology.mesh.iter().copied());
    if mesh.len() > 1 {
        writeln!(out, "  \"{MESH}\" [shape=diamond, style=solid];")?;
        mesh.into_iter().try_for_each(|node| writeln!(out, "  {} -> \"{MESH}\";", dot_text(node)))?;
    }
    for (position, group) in topology.groups.iter().enumerate() {
        let links: BTreeSet<_> = topology.links(position, false).iter().map(|link| (link.peer, link.state)).collect();
        for (peer, state) in links {
            let style = match state {
                LinkState::Mutual => "",
                LinkState::Mismatched => " [color=red, label=\"AS mismatch\"]",
                LinkState::OneSided => " [color=red, dir=forward, label=\"one-sided\"]",
            };
            for &node in &group.members {
                let is_drawn = |&&other: &&usize| other > node || (other < node && state == LinkState::OneSided);
                for &other in topology.groups[peer].members.iter().filter(is_drawn) {
                    writeln!(out, "  {} -> {}{style};", name(node), name(other))?;
                }
            }
        }
    }
    let mut routers = BTreeSet::new();
    for node in 0..topology.nodes.len() {
        for (router, end) in topology.outside_sessions(node) {
            if routers.insert(router) {
                writeln!(out, "  \"{router}\" [label=\"\\N\\nAS {}\", shape=ellipse];", end.remote_as)?;
            }
            writeln!(out, "  {} -> \"{router}\" [style=dashed];", name(node))?;
        }
    }
    writeln!(out, "}}")
}

fn dot_text(text: &str) -> String {
    format!("\"{}\"", printable::inline(text).replace('\\', "\\\\").replace('"', "\\\""))
}
