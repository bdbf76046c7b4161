//! Puts a scenario's actions in the order in which they run, and refuses what no agent could do.
//! The feature reader calls it.

use super::{
    model::{Artifact, Part, Step},
    phrase::{Action, Piece},
};
use crate::a2a::model::state;

#[derive(Default)]
pub struct Script {
    steps: Vec<Step>,
    at_end: Option<Step>,
    artifacts: usize,
    /// The number and name of the artifact whose final chunk is still to come.
    unfinished: Option<(usize, Option<String>)>,
}

impl Script {
    pub fn push(&mut self, action: Action) -> Result<(), String> {
        let step = match action {
            Action::AtEnd(step) => {
                if self.at_end.is_some() || self.steps.last().is_some_and(is_last) {
                    return Err("another step of this scenario already ends the turn".into());
                }
                self.at_end = Some(step);
                return Ok(());
            }
            Action::InOrder(step) => step,
            Action::Burst(count, text) => {
                return (1..=count).try_for_each(|number| {
                    self.push(Action::Artifact {
                        name: None,
                        part: Part::Text(format!("{text}{number} ")),
                        piece: match number == count {
                            true => Piece::FinalChunk,
                            false => Piece::Chunk,
                        },
                    })
                });
            }
            Action::Artifact {
                name,
                part,
                piece: Piece::Replacement,
            } => {
                let latest = self.steps.iter().rev().find_map(|step| match step {
                    Step::Artifact(artifact) => Some(artifact),
                    _ => None,
                });
                let latest = latest.ok_or("no earlier step of this scenario makes an artifact")?;
                self.unfinished
                    .take_if(|(number, _)| *number == latest.number);
                Step::Artifact(Artifact {
                    number: latest.number,
                    name: name.or(latest.name.clone()),
                    part,
                    append: false,
                    last_chunk: false,
                })
            }
            Action::Artifact { name, part, piece } => {
                let continued = self.unfinished.take_if(|_| piece != Piece::Whole);
                let append = continued.is_some();
                let (number, first_name) = continued.unwrap_or((self.artifacts, name.clone()));
                if name.is_some() && name != first_name {
                    return Err("an artifact keeps the name that its first chunk has".into());
                }
                self.artifacts += usize::from(!append);
                if piece == Piece::Chunk {
                    self.unfinished = Some((number, first_name.clone()));
                }
                Step::Artifact(Artifact {
                    number,
                    name: first_name,
                    part,
                    append,
                    last_chunk: piece == Piece::FinalChunk,
                })
            }
        };
        if self.steps.last().is_some_and(is_last) || (is_last(&step) && self.at_end.is_some()) {
            return Err("another step of this scenario already ends the turn".into());
        }
        if matches!(step, Step::Reply(_)) && !self.steps.is_empty() {
            return Err("a message is returned in place of a task, so it must stand alone".into());
        }
        self.steps.push(step);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Step>, String> {
        self.steps.extend(self.at_end);
        match self.steps.last() {
            None => return Err("this scenario has no Then step".into()),
            Some(Step::Status { state, .. }) if state::is_interrupted(state) => {}
            Some(step) if is_last(step) => {}
            Some(_) => self.steps.push(Step::AwaitCancel),
        }
        Ok(self.steps)
    }
}

fn is_last(step: &Step) -> bool {
    match step {
        Step::Status { state, .. } => state::is_terminal(state),
        Step::Reply(_) | Step::Raise { .. } | Step::AwaitCancel | Step::AwaitQuietCancel => true,
        Step::Artifact(_) | Step::Pause(_) | Step::Progress(_) => false,
    }
}
