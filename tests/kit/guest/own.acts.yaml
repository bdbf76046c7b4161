# What a user's scenarios may do to strangers' tasks, and what they may leave behind.
acts_version: "1.0"
spec_version: "1.0"
suites:
  - id: guest
    name: As a guest
    tests:
      - id: nosy-shape
        name: Fails on the shape of a task that it found in the listing
        level: may
        steps:
          - &find
            id: list
            operation: list_tasks
            params: {contextId: theirs, status: TASK_STATE_INPUT_REQUIRED, includeArtifacts: true}
            capture: {task: "tasks[0].id"}
          - id: get
            operation: get_task
            params: {id: "{{list.task}}"}
            expect: {body: {history: {absent: true}}}
      - id: nosy-content
        name: Reads its text
        level: may
        steps:
          - *find
          - id: get
            operation: get_task
            params: {id: "{{list.task}}"}
            expect: {body: {history: [{parts: [{text: {contains: hello}}]}]}}
      - id: nosy-stream-and-webhooks
        name: Subscribes to it, and lists its webhooks
        level: may
        steps:
          - *find
          - {id: stream, operation: subscribe_to_task, params: {id: "{{list.task}}"}, expect_stream: {min_count: 1}}
          - id: configs
            operation: list_push_configs
            params: {taskId: "{{list.task}}"}
            expect: {body: {configs: {absent: true}}}
      - id: nosy-cancel
        name: Cancels it
        level: may
        steps:
          - *find
          - {id: cancel, operation: cancel_task, params: {id: "{{list.task}}"}, expect: {body: {id: "{{list.task}}"}}}
      - id: nosy-send
        name: Sends to it
        level: may
        steps:
          - *find
          - id: send
            operation: send_message
            params: {message: {role: ROLE_USER, taskId: "{{list.task}}", parts: [{text: hello}]}}
            expect: {body: {task: {id: "{{list.task}}"}}}
      - id: nosy-webhook
        name: Gives it a webhook
        level: may
        steps:
          - *find
          - id: create
            operation: create_push_config
            params: {taskId: "{{list.task}}", url: "http://127.0.0.1:WEBHOOK/"}
            expect: {body: {taskId: "{{list.task}}"}}
      - id: untidy
        name: Leaves a task waiting, with a webhook
        level: must
        steps:
          - id: send
            operation: send_message
            params:
              message: {role: ROLE_USER, parts: [{text: tck-input-required hello}]}
              configuration: {taskPushNotificationConfig: {url: "http://127.0.0.1:WEBHOOK/"}}
            expect: {body: {task: {status: {state: TASK_STATE_INPUT_REQUIRED}}}}
