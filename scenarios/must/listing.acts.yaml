acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: must-listing
    name: Listing tasks
    tests:
      - id: own-task-is-listed
        x-requirement: CORE-LIST-001
        level: must
        name: A new task is in the list with no filter
        tags: [traffic, listing]
        steps:
          - {id: check, x-check: list-has-own-task}

      - id: live-task-is-listed
        x-requirement: CORE-LIST-001
        level: must
        name: A task that has not ended is in the list too
        steps:
          - id: check
            x-check: list-has-own-task
            params: {given: live-task, request: {pageSize: 20, historyLength: 0}}

      - id: defaults-are-no-filter
        x-requirement: CORE-LIST-001
        level: must
        name: Filters written out at their defaults filter nothing
        transport: [jsonrpc]
        steps:
          - id: check
            x-check: list-has-own-task
            params: {request: {contextId: "", status: TASK_STATE_UNSPECIFIED, pageToken: "", pageSize: 20, historyLength: 0}}

      - id: pages-of-1
        x-requirement: CORE-LIST-002
        level: must
        name: Pages of 1 hold every task once
        steps:
          - {id: check, x-check: pages-cover-all, params: {size: 1}}

      - id: pages-of-3
        x-requirement: CORE-LIST-002
        level: must
        name: Pages of 3 hold every task once
        steps:
          - {id: check, x-check: pages-cover-all, params: {size: 3}}

      - id: newest-first
        x-requirement: CORE-LIST-003
        level: must
        name: Tasks come newest first
        steps:
          - {id: check, x-check: list-newest-first}

      - id: update-moves-to-front
        x-requirement: CORE-LIST-003
        level: must
        name: An older task that is updated moves to the front
        steps:
          - {id: check, x-check: list-by-last-update}

      - id: short-last-page
        x-requirement: CORE-LIST-004
        level: must
        name: The token is empty on a last page that is not full
        steps:
          - {id: check, x-check: pages-end, params: {size: 3}}

      - id: full-last-page
        x-requirement: CORE-LIST-004
        level: must
        name: The token is empty on a last page that is full
        steps:
          - {id: check, x-check: pages-end, params: {size: 1}}

      - id: empty-list
        x-requirement: CORE-LIST-004
        level: must
        name: The token is empty when nothing matches
        steps:
          - id: list
            operation: list_tasks
            params: {contextId: "{{$uuid}}"}
            x-excuse:
              - {error_type: any, reason: the list fails; see CORE-LIST-006}
              - {body: {tasks: {count_gte: 1}}, reason: the filter lets tasks through; see CORE-LIST-006}
            expect: {body: {nextPageToken: ""}}

      - id: artifacts-off-by-default
        x-requirement: CORE-LIST-005
        level: must
        name: By default listed tasks have no artifacts
        steps:
          - {id: task, x-given: listed-task}
          - id: list
            description: no such field, not even an empty one
            operation: list_tasks
            params: {contextId: "{{task.contextId}}"}
            expect: {body: {tasks: {items: {artifacts: {absent: true, not: {type: "null"}}}}}}
          - id: had-one
            assertion: {source: "{{task.response.artifacts}}", match: {count_gte: 1}}
            x-otherwise: {not_testable: it needs a task with an artifact; --prompt artifact-text=TEXT can name words that give one}

      - id: artifacts-off
        x-requirement: CORE-LIST-005
        level: must
        name: With includeArtifacts false listed tasks have no artifacts
        steps:
          - {id: task, x-given: listed-task}
          - id: list
            description: no such field, not even an empty one
            operation: list_tasks
            params: {contextId: "{{task.contextId}}", includeArtifacts: false}
            expect: {body: {tasks: {items: {artifacts: {absent: true, not: {type: "null"}}}}}}
          - id: had-one
            assertion: {source: "{{task.response.artifacts}}", match: {count_gte: 1}}
            x-otherwise: {not_testable: it needs a task with an artifact; --prompt artifact-text=TEXT can name words that give one}

      - id: by-context
        x-requirement: CORE-LIST-006
        level: must
        name: The filter gives the tasks of one context
        tags: [slow]
        steps:
          - {id: check, x-check: list-by-context}

      - id: unknown-context
        x-requirement: CORE-LIST-006
        level: must
        name: An unknown context has no tasks
        tags: [late]
        steps:
          - id: any
            operation: list_tasks
            params: {pageSize: 1, historyLength: 0}
            x-setup: true
          - &of-unknown-context
            id: list
            operation: list_tasks
            params: {contextId: "{{$uuid}}"}
            x-excuse: [{error_type: TaskNotFoundError, not_applicable: true, reason: "the agent reports an unknown context as not found, as §3.3.2 allows"}]
            expect: {body: {tasks: {count: 0}}}
          - id: task
            description: an empty page proves nothing while the agent has no task
            x-if: &had-no-task {any.response.tasks: {not: {count_gte: 1}}}
            x-given: shared-task
          - {<<: *of-unknown-context, id: again, x-if: *had-no-task}

      - id: by-status
        x-requirement: CORE-LIST-007
        level: must
        name: Each state gives its own tasks and no other
        steps:
          - {id: check, x-check: list-by-status}

      - id: by-time
        x-requirement: CORE-LIST-008
        level: must
        name: Times before, among and after the tasks give the right ones
        steps:
          - {id: check, x-check: list-by-time}

      - id: time-of-update
        x-requirement: CORE-LIST-008
        level: must
        name: A task made before the time and updated after it is included
        steps:
          - {id: check, x-check: list-by-time-of-update}

      - id: size-1
        x-requirement: CORE-LIST-009
        level: must
        name: No page is larger than a pageSize of 1
        steps:
          - {id: check, x-check: pages-are-bounded, params: {size: 1}}

      - id: size-2
        x-requirement: CORE-LIST-009
        level: must
        name: No page is larger than a pageSize of 2
        steps:
          - {id: check, x-check: pages-are-bounded, params: {size: 2}}

      - id: never-above-100
        x-requirement: CORE-LIST-009
        level: must
        name: A pageSize above 100 gives at most 100 tasks, or an error
        tags: [late]
        steps:
          - id: check
            x-check: page-limit
            params: {most: 100, request: {pageSize: 150, historyLength: 0}}

      - id: total-on-every-page
        x-requirement: CORE-LIST-010
        level: must
        name: totalSize is the same full count on every page
        steps:
          - {id: check, x-check: pages-count-all}

      - id: negative-page-size
        x-requirement: CORE-LIST-012
        level: must
        name: A negative pageSize is refused
        steps:
          - id: list
            operation: list_tasks
            params: {pageSize: -1}
            expect_error: {}

      - id: made-up-token
        x-requirement: CORE-LIST-012
        level: must
        name: A page token that the agent never gave is refused
        steps:
          - id: list
            operation: list_tasks
            params: {pageToken: "!not-a-token!", pageSize: 1}
            expect_error: {}

      - id: malformed-time
        x-requirement: CORE-LIST-012
        level: must
        name: A time that is no time is refused
        transport: [jsonrpc, rest]
        steps:
          - id: call
            operation: list_tasks
            params: {statusTimestampAfter: yesterday, pageSize: 1}
            expect_error: {}

      - id: size-in-words
        x-requirement: CORE-LIST-012
        level: must
        name: A pageSize that is no number is refused
        transport: [jsonrpc, rest]
        steps:
          - id: call
            operation: list_tasks
            params: {pageSize: ten}
            expect_error: {}

      - id: default-size
        x-requirement: CORE-LIST-013
        level: must
        name: Without pageSize a page has at most 50 tasks
        tags: [late]
        steps:
          - {id: check, x-check: page-limit, params: {most: 50, request: {historyLength: 0}}}

      - id: size-is-stated
        x-requirement: CORE-LIST-014
        level: must
        name: The response states the page size that was used
        steps:
          - {id: task, x-given: listed-task}
          - id: list
            description: at least the tasks returned, and at most the size asked for
            operation: list_tasks
            params: {contextId: "{{task.contextId}}", pageSize: 2, historyLength: 0}
            x-excuse: [{body: {tasks: {count_gte: 3}}, reason: the page is larger than asked; see CORE-LIST-009}]
            assertions:
              - {source: "{{list.response}}", match: {pageSize: {lte: 2}}}
              - {source: "{{list.response}}", match: {tasks: {count_lte: "{{list.response.pageSize}}"}}}

      - id: state-is-current
        x-requirement: CORE-LIST-016
        level: must
        name: Listed tasks have the state that GetTask has
        steps:
          - {id: check, x-check: list-shows-current-state}

      - id: new-task-between-pages
        x-requirement: CORE-LIST-017
        level: must
        name: A task made between two pages shifts nothing
        steps:
          - {id: check, x-check: pages-hold-their-place}
