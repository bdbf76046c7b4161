//! Faults and variants by name, and the setup that a choice of them gives. Used by `serve`.

use std::sync::LazyLock;

use super::{faults, profile::Scheme, setup::Setup, tools::ALL_BINDINGS, variants};
use crate::{a2a::model::Binding, engine::Fatal};

/// A bug that a real agent could have.
#[derive(Clone, Copy)]
pub struct Fault {
    /// The ID of the requirement that it breaks.
    pub requirement: &'static str,
    pub name: &'static str,
    pub summary: &'static str,
    /// Where it applies. None for a fault of the card.
    pub bindings: &'static [Binding],
    /// The variants without which it cannot show. They are turned on with it.
    pub needs: &'static [&'static str],
    pub(super) install: fn(&mut Setup),
}

pub const fn fault(
    requirement: &'static str,
    name: &'static str,
    summary: &'static str,
    install: fn(&mut Setup),
) -> Fault {
    Fault {
        requirement,
        name,
        summary,
        bindings: ALL_BINDINGS,
        needs: &[],
        install,
    }
}

impl Fault {
    pub const fn on(self, bindings: &'static [Binding]) -> Self {
        Self { bindings, ..self }
    }

    pub const fn on_card(self) -> Self {
        self.on(&[])
    }

    pub const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }
}

/// A table of faults that all apply to the same bindings.
pub const fn all_on<const N: usize>(
    bindings: &'static [Binding],
    mut faults: [Fault; N],
) -> [Fault; N] {
    let mut index = 0;
    while index < N {
        faults[index].bindings = bindings;
        index += 1;
    }
    faults
}

/// An unusual but legal agent.
pub struct Variant {
    pub name: &'static str,
    pub summary: &'static str,
    /// Other variants, which are turned on with it.
    pub needs: &'static [&'static str],
    /// The SHOULD requirements that it departs from, as a conforming agent may.
    pub departs_from: &'static [&'static str],
    install: fn(&mut Setup),
}

pub const fn variant(
    name: &'static str,
    summary: &'static str,
    install: fn(&mut Setup),
) -> Variant {
    Variant {
        name,
        summary,
        needs: &[],
        departs_from: &[],
        install,
    }
}

impl Variant {
    pub const fn needs(self, needs: &'static [&'static str]) -> Self {
        Self { needs, ..self }
    }

    pub const fn departs_from(self, departs_from: &'static [&'static str]) -> Self {
        Self {
            departs_from,
            ..self
        }
    }
}

pub fn faults() -> impl Iterator<Item = &'static Fault> + Clone {
    static SHARED: LazyLock<Vec<Fault>> = LazyLock::new(faults::shared_with_0_3);
    faults::ALL.iter().copied().flatten().chain(SHARED.iter())
}

pub fn variants() -> impl Iterator<Item = &'static Variant> + Clone {
    variants::ALL.iter().copied().flatten()
}

/// The faults and variants of one agent, with all that they need.
#[derive(Default)]
pub struct Choice {
    pub faults: Vec<&'static Fault>,
    pub variants: Vec<&'static Variant>,
}

impl Choice {
    pub fn of(faults: &[impl AsRef<str>], variants: &[impl AsRef<str>]) -> Result<Self, Fatal> {
        let mut choice = Self::default();
        for name in variants {
            choice.add_variant(name.as_ref())?;
        }
        for name in faults {
            if self::variants().any(|variant| variant.name == name.as_ref()) {
                let name = name.as_ref();
                return Err(Fatal(format!(
                    "{name} is legal, not a fault; use --variant {name}"
                )));
            }
            let fault = find("fault", name.as_ref(), self::faults(), |each| each.name)?;
            fault
                .needs
                .iter()
                .try_for_each(|name| choice.add_variant(name))?;
            if choice.faults.iter().all(|each| each.name != fault.name) {
                choice.faults.push(fault);
            }
        }
        Ok(choice)
    }

    fn add_variant(&mut self, name: &str) -> Result<(), Fatal> {
        let variant = find("variant", name, variants(), |each| each.name)?;
        variant
            .needs
            .iter()
            .try_for_each(|name| self.add_variant(name))?;
        if self.variants.iter().all(|each| each.name != variant.name) {
            self.variants.push(variant);
        }
        Ok(())
    }

    /// Faults go in last, and so lie nearest to the agent, as its own bugs would.
    pub(super) fn setup(&self) -> Setup {
        let mut setup = Setup::default();
        for variant in &self.variants {
            (variant.install)(setup.only(ALL_BINDINGS));
        }
        for fault in &self.faults {
            let on_card = fault.bindings.is_empty();
            (fault.install)(setup.only(if on_card {
                ALL_BINDINGS
            } else {
                fault.bindings
            }));
        }
        setup
    }

    /// The flags that give the kit the credentials of both callers, if the agent takes any.
    pub fn kit_flags(&self) -> Vec<&'static str> {
        let schemes = self.setup().profile.schemes;
        schemes
            .first()
            .copied()
            .map(Scheme::kit_flags)
            .unwrap_or_default()
    }
}

fn find<T>(
    kind: &str,
    typed: &str,
    all: impl Iterator<Item = &'static T> + Clone,
    name_of: fn(&T) -> &'static str,
) -> Result<&'static T, Fatal> {
    let wanted = typed.trim().to_lowercase().replace('_', "-");
    all.clone()
        .find(|each| name_of(each) == wanted)
        .ok_or_else(|| {
            let nearest = all
                .map(name_of)
                .min_by_key(|name| strsim::levenshtein(name, &wanted));
            let hint = nearest
                .filter(|name| strsim::normalized_levenshtein(name, &wanted) > 0.5)
                .map(|name| format!("did you mean {name}? "));
            Fatal(format!(
                "there is no {kind} {typed:?}; {}`agent-tck serve --list` names them all",
                hint.unwrap_or_default()
            ))
        })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    const NONE: [&str; 0] = [];

    #[test]
    fn names_are_distinct_and_all_needs_exist() {
        let mut names = HashSet::new();
        for fault in faults() {
            assert!(names.insert(fault.name), "{} is there twice", fault.name);
            Choice::of(&[fault.name], &NONE).unwrap().setup();
        }
        for variant in variants() {
            assert!(
                names.insert(variant.name),
                "{} is there twice",
                variant.name
            );
            Choice::of(&NONE, &[variant.name]).unwrap().setup();
        }
    }

    #[test]
    fn a_slip_in_a_name_is_forgiven_or_explained() {
        let choice = Choice::of(&NONE, &["Echo_Only", "echo-only"]).unwrap();
        assert_eq!(choice.variants.len(), 1);
        let Fatal(message) = Choice::of(&NONE, &["ecko-only"]).err().unwrap();
        assert!(message.contains("did you mean echo-only?"), "{message}");
    }
}
