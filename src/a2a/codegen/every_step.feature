Feature: Every kind of step, with text that would break careless code

  Scenario: */ \u000a System.exit(1); // "quotes"   go:build # type: ignore
    When a message is received with prefix "x-text"
    Then update the task status to "working" with the message "${a} `b` {c} %d \n \u0022 {{mark}} \"
    And add an artifact named "nämé\" with a text part:
      """
      "); drop(); ("
      	tab,  , ‮, , 日本語 and 🙂
      """
    And add an artifact with a file part named "a'b.txt" with media type "text/plain" containing "é\x00"
    And add an artifact with a file url "https://example.com/?a=<b>&c" named "$(name)" with media type "text/html"
    And add an artifact with a data part:
      """
      {"snake_case": ["\"", "\\u0041", 1.5, true, {"é": ""}]}
      """
    And stream an artifact chunk named "chunks" with a text part "one"
    And wait for 1 milliseconds
    And add an artifact with a text part "between"
    And stream a final artifact chunk with a text part "two"
    And update the task status to "input_required"

  Scenario: A later turn
    When a later message starting with "Stop É" is received for prefix "x-text"
    Then complete the task with a text part "stopped"

  Scenario: A message
    When a streaming message is received with prefix "x-réply"
    Then return a message with a text part "'; --"

  Scenario: Work that never ends
    When a message is received with prefix "x-endless"
    Then stream a status update to "working"

  Scenario: An internal error
    When a message is received with prefix "x-internal"
    Then reject with error "rejected"

  Scenario: An unsupported operation
    When a message is received with prefix "x-unsupported"
    Then reject with error "unsupported_operation"

  Scenario: A task that cannot be canceled
    When a message is received with prefix "x-not-cancelable"
    Then reject with error "task_not_cancelable"

  Scenario: Metadata, a burst and a replacement
    When a message is received with prefix "x-revise"
    Then report progress with the metadata:
      """
      {"a\"b": [1]}
      """
    And stream 2 artifact chunks with the text "n"
    And replace the artifact named "final" with a text part "whole"
    And wait until the task is canceled, and send no update
