acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: should-push
    name: Push notifications
    tests:
      - id: outlasts-another
        x-requirement: PUSH-CREATE-005
        level: should
        name: A webhook is still registered after a second one without an ID
        preconditions: {capabilities: {pushNotifications: true}}
        steps:
          - {id: task, x-given: live-task}
          - id: first
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?first"}
            x-setup: true
            capture: {id: id}
          - id: second
            operation: create_push_config
            params: {taskId: "{{task.id}}", url: "{{webhookUrl}}?second"}
            x-setup: true
            capture: {id: id}
          - id: read
            operation: get_push_config
            params: {taskId: "{{task.id}}", id: "{{first.id}}"}
            description: each registration without an ID needs one of its own
            expect: {body: {url: "{{webhookUrl}}?first"}}
