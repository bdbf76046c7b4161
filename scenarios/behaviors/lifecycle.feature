Feature: Task lifecycle
  Each state that a task can reach, and an answer without a task.

  Scenario: Complete a task
    When a message is received with prefix "tck-complete-task"
    Then update the task status to "working"
    And complete the task with the message "Hello from TCK"

  Scenario: Answer with a message
    When a message is received with prefix "tck-message-response"
    Then return a message with a text part "Direct message response"

  Scenario: Ask for input on every turn
    When a message is received with prefix "tck-input-required"
    Then update the task status to "working"
    And update the task status to "input_required" with the message "tck-input-required ok"

  Scenario: Ask for authorisation
    When a message is received with prefix "tck-auth-required"
    Then update the task status to "working"
    And update the task status to "auth_required" with the message "tck-auth-required ok"

  Scenario: Reject a task
    When a message is received with prefix "tck-reject-task"
    Then update the task status to "working"
    And update the task status to "rejected" with the message "tck-reject-task ok"

  Scenario: Fail a task
    When a message is received with prefix "tck-task-failure"
    Then update the task status to "working"
    And update the task status to "failed" with the message "tck-task-failure ok"

  Scenario: Ask for input until the client is done
    When a message is received with prefix "tck-multi-turn"
    Then update the task status to "working"
    And update the task status to "input_required" with the message "more input please"

  Scenario: End the conversation
    When a later message starting with "done" is received for prefix "tck-multi-turn"
    Then update the task status to "working"
    And complete the task with the message "multi-turn complete"

  Scenario: Work until canceled
    When a message is received with prefix "tck-cancel"
    Then update the task status to "working"
    And wait until the task is canceled

  Scenario: Take a second to finish
    When a message is received with prefix "tck-long-running"
    Then update the task status to "working"
    And wait for 1 second
    And add an artifact named "long-running" with a text part "long running result"
    And complete the task with the message "long running work finished"

  Scenario: Raise an error in the middle of the work
    When a message is received with prefix "tck-executor-raises"
    Then update the task status to "working"
    And reject with error "rejected"

  Scenario: Stop without an update when canceled
    When a message is received with prefix "tck-quiet-cancel"
    Then update the task status to "working"
    And wait until the task is canceled, and send no update
