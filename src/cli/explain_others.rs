//! `explain` for the IDs of A2A clients, AAEP and AAP. Called by `explain` before it looks among
//! those of A2A agents.

use crate::{
    a2a::{client, spec},
    aaep::{self, rule::Rule},
    aap,
    engine::{Ledger, Requirement},
};

/// Every such ID, for a hint.
pub fn ids<'a>() -> impl Iterator<Item = &'a str> + Clone {
    let ledgers = [client::ledger(), aaep::ledger(), aap::ledger()].into_iter();
    ledgers.flat_map(|ledger| ledger.requirements.iter().map(|each| each.id.as_str()))
}

/// None if none of them has this ID.
pub fn explain(id: &str) -> Option<String> {
    if let Some(requirement) = find(client::ledger(), id) {
        return Some(of_client(requirement));
    }
    if let Some(requirement) = find(aaep::ledger(), id) {
        let mut text = spec::explain(requirement, aaep::ledger(), None, &[]);
        let statements = aaep::statements::behind(&requirement.id);
        if !statements.is_empty() {
            text += &format!(
                "\nStatements, in our words\n  {}\n",
                statements.join("\n  ")
            );
        }
        let rule = Rule::ALL.iter().find(|rule| rule.id() == requirement.id);
        return Some(text + &rule.map_or(String::new(), |rule| aaep_test(*rule)));
    }
    let requirement = find(aap::ledger(), id)?;
    let text = spec::explain(requirement, aap::ledger(), None, &[]);
    Some(match requirement.reason {
        Some(_) => text,
        None => text + "\nCheck it\n  agent-tck aap verify FILE\n",
    })
}

fn find<'a>(ledger: &'a Ledger, id: &str) -> Option<&'a Requirement> {
    let mut all = ledger.requirements.iter();
    all.find(|each| each.id.eq_ignore_ascii_case(id))
}

fn of_client(requirement: &Requirement) -> String {
    let trials = client::list(&client::Settings::default(), false).unwrap_or_default();
    let text = spec::explain(requirement, client::ledger(), None, &trials);
    let text = text.replace("--sut-host URL", "client --command COMMAND");
    let id = &requirement.id;
    match requirement.reason {
        Some(_) => text,
        None => format!(
            "{text}\nSee it fail\n  agent-tck client --command 'agent-tck driver --fault {id}' ::{id}::\n"
        ),
    }
}

fn aaep_test(rule: Rule) -> String {
    let (role, level, name) = (
        rule.role().name(),
        rule.conformance_level(),
        rule.spec().name,
    );
    let target = match rule.role() {
        aaep::rule::Role::Producer => "--endpoint",
        aaep::rule::Role::Subscriber => "--connect",
    };
    format!(
        "\nTest\n  {name}\n\nRun it\n  agent-tck aaep {role} {target} URL --level {level} {rule}\n\n\
         See it fail\n  agent-tck aaep serve {role} --fault {rule}\n"
    )
}
