//! What a user reads about a faulty file.

use super::{document, read, with_step};

fn errors(texts: impl IntoIterator<Item = String>) -> String {
    let each = texts.into_iter().map(|text| {
        let errors = read(&text).errors;
        assert_eq!(errors.len(), 1, "{text}\n{errors:?}");
        errors.concat()
    });
    each.collect::<Vec<_>>().join("\n\n")
}

#[test]
fn unknown_words_get_a_caret_and_the_nearest_known_one() {
    let steps = [
        "operation: get_task\nexpcet: {}",
        "operaton: get_task",
        "operation: get_tasks",
        "operation: get_task\nexpect: {body: {id: {start_with: a}}}",
        "operation: get_task\nexpect: {body: {status: {exist: true}}}",
        "operation: get_task\nexpect: {body: {context_id: a}}",
        "operation: get_task\nexpect: {body: {context_id: {absent: true}, histroy: {absent: true}}}",
        "operation: get_task\nexpect: {body: {id: {type: strng}}}",
        "operation: get_task\nexpect: {body: {status: {state: {not: TASK_STATE_CANCELLED}}}}",
        "operation: get_task\nexpect_error: {error_type: TaskNotFondError}",
        "operation: get_task\ncapture: {state: status.stat}",
        "operation: get_task\nparams: {id: \"at {{webhookURL}} é\"}",
        "operation: get_task\nx-identity: nobody",
        "x-given: finishd-task",
        "x-check: list_by_tiem",
        "x-check: pages-end\nparams: {sise: 1}",
        "x-check: pages-end\nparams: {size: many}",
        "x-check: stream-of-task\nparams: {ask: stream-basik}",
        "x-resume: nothing",
    ];
    let tests = [
        "x-requirement: CORE-GET-01\nsteps: [{id: a, operation: get_task}]",
        "transport: [jsonrcp]\nsteps: [{id: a, operation: get_task}]",
        "steps:\n  - {id: a, x-given: task}\n  - {id: b, operation: get_task, params: {id: \"{{a.contextid}}\"}}",
        "preconditions: {capabilities: {streamng: true}}\nsteps: [{id: a, operation: get_task}]",
    ];
    insta::assert_snapshot!(errors(
        steps.map(with_step).into_iter().chain(tests.map(document))
    ));
}

#[test]
fn what_could_never_work_is_refused() {
    let steps = [
        "operation: get_task\nparams: {id: {{a.id}}}",
        "operation: get_task\nexpect_stream: {min_count: 1}",
        "operation: get_task\nexpect: {body: {status.state: a}}",
        "operation: get_task\nexpect: {body: {id: [a, b]}}",
        "operation: get_task\nexpect: {body: {status: {count: 1}}}",
        "operation: get_task\nexpect: {body: {id: {matches: \"(\"}}}",
        "operation: get_task\nexpect: {body: {id: a}}\nexpect_error: {}",
        "operation: get_task\nrepeat: {until: status.state is done}",
        "operation: get_task\ncapture: {text: \"history[*].messageId\"}",
        "operation: get_task\ncapture: {text: history.messageId}",
        "operation: get_task\nassertions: [{source: \"{{one.response}}\"}]",
        "operation: get_task\ndelay_ms: soon",
        "operation: get_task\nx-ask: complete-task",
        "operation: get_task\noperation: list_tasks",
        "operation: get_task\n\tparams: {}",
        "expect_webhook: {}",
        "description: nothing",
    ];
    let tests = [
        "x-requirement: CARD-CACHE-001\nsteps: [{id: a, operation: get_task}]",
        "steps: [{id: a, operation: get_task}, {id: a, operation: list_tasks}]",
        "steps: []",
        "tags: [a]",
    ];
    let files = [
        "",
        "acts_version: 2.0\nnew: true",
        "- a",
        "acts_version: 1.0\nspec_version: 1.0",
        "a: 1\n---\nb: 2",
    ];
    let all = steps
        .map(with_step)
        .into_iter()
        .chain(tests.map(document))
        .chain(files.map(String::from));
    insta::assert_snapshot!(errors(all));
}

#[test]
fn doubtful_lines_load_with_a_warning() {
    let steps = [
        "operation: get_task\nparams: {id: a, historyLenght: 1}",
        "operation: get_task\nexpect: {body: {colour: red}}",
        "operation: get_task\nexpect: {body: {metadata: {start_with: a}}}",
        "raw: {method: GET, path: /tasks}",
        "client_response: {operation: get_task}\nexpect_parsed: {}",
    ];
    let warnings = steps.map(|step| {
        let loaded = read(&with_step(step));
        assert_eq!(
            (loaded.scenarios.len(), loaded.warnings.len()),
            (1, 1),
            "{step}"
        );
        loaded.warnings.concat()
    });
    insta::assert_snapshot!(warnings.join("\n\n"));
}

#[test]
fn a_slip_in_one_test_does_not_hide_the_next() {
    let second = "      - {id: MY-002, name: Another, level: shall, steps: [{id: a, operation: get_task}]}\n";
    assert_eq!(
        read(&(with_step("operation: nothing") + second))
            .errors
            .len(),
        2
    );
}

#[test]
fn a_files_text_cannot_act_on_the_terminal() {
    let errors = read(&with_step("operation: \"\\e[2J\" # \u{202e}"))
        .errors
        .concat();
    assert!(
        errors.contains("unknown operation") && !errors.contains(['\x1b', '\u{202e}']),
        "{errors:?}"
    );
}

#[test]
fn a_param_that_a_check_does_not_take_is_only_a_warning() {
    let loaded = read(&with_step("x-check: pages-end\nparams: {size: 2, note: a}"));
    assert_eq!((loaded.scenarios.len(), loaded.warnings.len()), (1, 1));
}
