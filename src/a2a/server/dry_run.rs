//! Says what a run would send, after reading the card and making first contact. The CLI calls it.

use std::fmt::Write;

use serde_json::json;
use tokio::runtime::Runtime;

use super::{connect, plan, scenarios, selected, spending::Forecast, standard_interfaces};
use crate::{
    a2a::{Settings, model::view::brief, session::Intent},
    engine::{
        Fatal,
        runner::RunOptions,
        stop::Stop,
        text::{count, printable},
    },
};

/// About how many messages the selected trials send to an agent with all three bindings.
pub fn messages_for_list(settings: &Settings, options: &RunOptions) -> Result<usize, Fatal> {
    let interfaces: Vec<_> = standard_interfaces(settings).collect();
    let entries = plan::entries(&scenarios(settings)?, &interfaces);
    let entries = plan::select(entries, &options.selection);
    Ok(Forecast::of(entries.iter().map(|(entry, _)| entry), None).total())
}

pub fn dry_run(
    runtime: &Runtime,
    settings: Settings,
    options: &RunOptions,
) -> Result<String, Fatal> {
    let scenarios = scenarios(&settings)?;
    let context = runtime.block_on(connect(settings, &Stop::default()))?;
    let (entries, _) = selected(&context, &scenarios, options);
    let settings = &context.settings;
    let sending = entries.iter().map(|(entry, _)| entry).filter(|entry| {
        let interface = entry
            .interface
            .and_then(|index| context.interfaces.get(index));
        !settings.read_only && interface.is_some_and(|interface| interface.trouble.is_none())
    });
    let forecast = Forecast::of(sending, Some(&context.target.common_card));

    let mut text = String::new();
    for (name, messages) in &forecast.trials {
        let _ = writeln!(text, "{messages:>4}  {}", printable(name));
    }
    let _ = writeln!(
        text,
        "{:>4}  for tasks that trials share\n",
        forecast.shared
    );
    let labels: Vec<_> = context.interfaces.iter().map(|it| it.label()).collect();
    let _ = writeln!(
        text,
        "A run of {} on {} would send about {}, and fewer to an agent that lacks the kit's behaviours.",
        count(
            entries.iter().filter(|(_, reported)| *reported).count(),
            "trial"
        ),
        labels.join(", "),
        count(forecast.total(), "message"),
    );
    if let Some(most) = settings.max_messages {
        let _ = writeln!(text, "With --max-messages it sends at most {most}.");
    }
    let mut plain = json!({});
    context.prompts.fill(Intent::COMPLETE, &mut plain);
    let part = printable(&brief(&plain["message"]["parts"][0]));
    let _ = writeln!(text, "A plain message carries {part}.");
    text += "This dry run read the card and made a read or two on each interface. It sent no message.\n";
    Ok(context.target.net.redactor().text(&text))
}
