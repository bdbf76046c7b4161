//! Reads the options of a compiled proto. Used by the schema, signatures and the reference agent.

use prost_reflect::{FieldDescriptor, Value};

/// The number of `google.api.FieldBehavior.REQUIRED`.
const REQUIRED: i32 = 2;

pub fn is_required(field: &FieldDescriptor) -> bool {
    field.options().extensions().any(|(extension, marks)| {
        extension.full_name() == "google.api.field_behavior"
            && marks
                .as_list()
                .is_some_and(|marks| marks.contains(&Value::EnumNumber(REQUIRED)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn required_marks_survive_compilation() {
        let marked: usize = crate::a2a::model::V1_0
            .pool()
            .all_messages()
            .map(|message| message.fields().filter(is_required).count())
            .sum();
        assert_eq!(marked, 61);
    }
}
