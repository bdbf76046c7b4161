Feature: Artifacts
  One artifact for each kind of part.

  Scenario: Produce text
    When a message is received with prefix "tck-artifact-text"
    Then update the task status to "working"
    And add an artifact named "tck-artifact-text" with a text part "Generated text content"
    And complete the task with the message "tck-artifact-text ok"

  Scenario: Produce a file
    When a message is received with prefix "tck-artifact-file"
    Then update the task status to "working"
    And add an artifact named "tck-artifact-file" with a file part named "output.txt" with media type "text/plain"
    And complete the task with the message "tck-artifact-file ok"

  Scenario: Produce a link to a file
    When a message is received with prefix "tck-artifact-file-url"
    Then update the task status to "working"
    And add an artifact named "tck-artifact-file-url" with a file url "https://example.com/output.txt" named "output.txt" with media type "text/plain"
    And complete the task with the message "tck-artifact-file-url ok"

  Scenario: Produce structured data
    When a message is received with prefix "tck-artifact-data"
    Then update the task status to "working"
    And add an artifact named "tck-artifact-data" with a data part:
      """
      {"key": "value", "count": 42}
      """
    And complete the task with the message "tck-artifact-data ok"

  Scenario: Produce a draft, and ask for input
    When a message is received with prefix "tck-draft"
    Then update the task status to "working"
    And add an artifact named "draft" with a text part "a first draft"
    And update the task status to "input_required" with the message "tck-draft ok"

  Scenario: Replace a draft
    When a message is received with prefix "tck-artifact-replaced"
    Then update the task status to "working"
    And add an artifact named "replaced" with a text part "a draft"
    And replace the artifact with a text part "the result"
    And complete the task
