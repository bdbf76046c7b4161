//! Decides which trials the user's filters select. Built by the CLI, and asked by each run's plan.

use super::{Level, TrialSpec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// A trial must match one of these, if there are any.
    pub filters: Vec<String>,
    pub skip: Vec<String>,
    /// Filters are whole names, not parts of names.
    pub exact: bool,
    /// Empty for all levels.
    pub levels: Vec<Level>,
}

impl Selection {
    pub fn admits(&self, spec: &TrialSpec) -> bool {
        (self.levels.is_empty() || self.levels.contains(&spec.level))
            && (self.filters.is_empty() || self.matches(&self.filters, spec))
            && !self.skips(spec)
    }

    /// Whether to report a failure that blocked other trials. No filter has to name it.
    pub(crate) fn admits_blocker(&self, spec: &TrialSpec) -> bool {
        !self.skips(spec) && (self.levels.is_empty() || self.levels.contains(&spec.level))
    }

    /// The user ruled this trial out by name, so it may not even run to make traffic.
    pub fn skips(&self, spec: &TrialSpec) -> bool {
        self.matches(&self.skip, spec)
    }

    pub fn has_names(&self) -> bool {
        !(self.filters.is_empty() && self.skip.is_empty())
    }

    pub fn has_all_levels(&self) -> bool {
        self.levels.is_empty() || Level::ALL.iter().all(|level| self.levels.contains(level))
    }

    fn matches(&self, patterns: &[String], spec: &TrialSpec) -> bool {
        spec.names().any(|name| {
            patterns.iter().any(|pattern| {
                if self.exact {
                    name == pattern
                } else {
                    name.contains(pattern)
                }
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(selection: &Selection) -> Vec<String> {
        [
            TrialSpec::new(Level::Must, "grpc", "A-1", "one", ""),
            TrialSpec::new(Level::Must, "jsonrpc", "A-2", "two", ""),
            TrialSpec::new(Level::May, "grpc", "B-1", "three", ""),
        ]
        .into_iter()
        .filter(|spec| selection.admits(spec))
        .map(|spec| spec.requirement)
        .collect()
    }

    #[test]
    fn filters_add_up_and_skips_and_levels_take_away() {
        let mut selection = Selection::default();
        assert_eq!(admitted(&selection), ["A-1", "A-2", "B-1"]);
        selection.filters = vec!["A-2".into(), "B-".into()];
        assert_eq!(admitted(&selection), ["A-2", "B-1"]);
        selection.levels = vec![Level::May];
        assert_eq!(admitted(&selection), ["B-1"]);
        selection.skip = vec!["::grpc::".into()];
        assert!(admitted(&selection).is_empty());
    }

    #[test]
    fn exact_filters_take_whole_names_only() {
        let selection = Selection {
            filters: vec!["A-2".into(), "must::grpc::A-1::one".into()],
            skip: vec!["grpc".into()],
            exact: true,
            levels: Vec::new(),
        };
        assert_eq!(admitted(&selection), ["A-1"]);
    }
}
