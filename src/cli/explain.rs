//! `explain`: a requirement, its section and its tests.

use crate::{
    a2a::{
        self,
        model::{COMMON, Dialect},
        scenario,
        spec::{self, Accounts},
    },
    engine::{
        Exit, Fatal, Ledger, console,
        text::{printable, some_of},
    },
};

/// How many IDs a hint names.
const SUGGESTED: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// A requirement's ID in any letter case, or the name of a trial
    #[arg(required_unless_present = "all")]
    id: Option<String>,
    /// Print all A2A requirements, as Markdown
    #[arg(long, conflicts_with = "id")]
    all: bool,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let accounts = Accounts::builtin()?;
    let Some(typed) = &args.id else {
        console::out(&spec::page(&accounts));
        return Ok(Exit::Passed);
    };
    let id = typed.split("::").nth(2).unwrap_or(typed).trim();
    if let Some(text) = super::explain_others::explain(id) {
        console::out(&text);
        return Ok(Exit::Passed);
    }
    let dialect = Dialect::of_requirement(&id.to_uppercase());
    let ledger = dialect.ledger();
    let requirement = ledger
        .requirements
        .iter()
        .find(|each| each.id.eq_ignore_ascii_case(id));
    let requirement = requirement.ok_or_else(|| unknown(id, ledger))?;
    let trials = a2a::list(&a2a::Settings::default())?;
    console::out(&spec::explain(
        requirement,
        ledger,
        Some(&accounts).filter(|_| dialect == COMMON),
        &trials,
    ));
    Ok(Exit::Passed)
}

fn unknown(id: &str, ledger: &Ledger) -> Fatal {
    let ids = ledger.requirements.iter().map(|each| each.id.as_str());
    let ids = ids.chain(super::explain_others::ids());
    let upper = id.to_uppercase();
    let family: Vec<&str> = ids
        .clone()
        .filter(|each| !id.is_empty() && each.contains(&upper))
        .collect();
    let hint = match scenario::nearest(id, ids) {
        _ if !family.is_empty() => format!("did you mean {}?", some_of(&family, SUGGESTED)),
        Some(near) => format!("did you mean {near}?"),
        None => "`explain --all` lists them".to_owned(),
    };
    Fatal(format!(
        "no requirement has the ID `{}`; {hint}",
        printable(id)
    ))
}
