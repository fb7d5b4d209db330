//! Makes a linear Book check its ownership facts as it runs.

use crate::{Agent, Book, Def, Net, Op, Port, Scalar};

pub fn sanitize(book: &mut Book) {
    book.checks_facts = true;
    for def in &mut book.defs {
        let mut net = std::mem::take(&mut def.net);
        let site = Port::Number(Scalar::U32, book.sites.len() as u64 + 1);
        if watch_forks(&mut net, def, site) {
            book.sites.push(format!("a parallel let of `{}`", def.name));
        }
        def.net = net;
    }
}

/// Says whether there was a fork or a `par`.
fn watch_forks(net: &mut Net, def: &Def, site: Port) -> bool {
    let mut found = false;
    for mut agent in std::mem::take(&mut net.agents) {
        match &mut agent.op {
            Op::Switch(switch) => switch.arms_mut().for_each(|arm| found |= watch_forks(arm, def, site)),
            Op::Fork(_) | Op::Par(_) => {
                let watched = agent.inputs.iter().copied().filter(|&port| !def.type_of(port).is_scalar());
                net.agents.push(Agent::new(Op::Watch, [site].into_iter().chain(watched).collect(), vec![]));
                found = true;
            }
            _ => {}
        }
        net.agents.push(agent);
    }
    found
}
