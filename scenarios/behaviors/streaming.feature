Feature: Streaming
  Sequences of updates. A plain send selects these too, and gets their result.

  Scenario: Stream a status message and an artifact
    When a streaming message is received with prefix "tck-stream-basic"
    Then stream a status update to "working"
    And stream a status update to "working" with the message "streaming started"
    And stream an artifact named "streamed" with a text part "streamed content"
    And complete the task with the message "tck-stream-basic ok"

  Scenario: Stream an artifact in three chunks
    When a streaming message is received with prefix "tck-stream-chunked"
    Then stream a status update to "working"
    And stream a status update to "working" with the message "streaming started"
    And stream an artifact chunk named "chunked" with a text part "chunk one "
    And stream an artifact chunk with a text part "chunk two "
    And stream a final artifact chunk with a text part "chunk three"
    And complete the task with the message "tck-stream-chunked ok"

  Scenario: Stream a greeting
    When a streaming message is received with prefix "tck-stream-001"
    Then stream a status update to "working"
    And stream an artifact with a text part "Stream hello from TCK"
    And complete the task

  Scenario: Complete with no update before
    When a streaming message is received with prefix "tck-stream-002"
    Then complete the task

  Scenario: Stream a whole lifecycle
    When a streaming message is received with prefix "tck-stream-003"
    Then stream a status update to "working"
    And stream an artifact with a text part "Stream task lifecycle"
    And complete the task

  Scenario: Stream updates in a known order
    When a streaming message is received with prefix "tck-stream-ordering-001"
    Then stream a status update to "working"
    And stream an artifact with a text part "Ordered output"
    And complete the task

  Scenario: Stream text
    When a streaming message is received with prefix "tck-stream-artifact-text"
    Then stream a status update to "working"
    And stream an artifact with a text part "Streamed text content"
    And complete the task

  Scenario: Stream a file
    When a streaming message is received with prefix "tck-stream-artifact-file"
    Then stream a status update to "working"
    And stream an artifact with a file part named "output.txt" with media type "text/plain"
    And complete the task

  Scenario: Stream an artifact in two chunks
    When a streaming message is received with prefix "tck-stream-artifact-chunked"
    Then stream a status update to "working"
    And stream an artifact chunk with a text part "chunk-1 "
    And stream a final artifact chunk with a text part "chunk-2"
    And complete the task

  Scenario: Work long enough for a second subscriber
    When a streaming message is received with prefix "test-resubscribe-message-id"
    Then stream a status update to "working"
    And wait for 2x streaming timeout
    And complete the task

  Scenario: Stream chunks with a pause after the first
    When a streaming message is received with prefix "tck-slow-chunks"
    Then stream a status update to "working"
    And stream an artifact chunk named "slow" with a text part "one "
    And wait for 1 second
    And stream an artifact chunk with a text part "two "
    And stream a final artifact chunk with a text part "three"
    And complete the task

  Scenario: Stream many chunks with no pause
    When a streaming message is received with prefix "tck-burst"
    Then stream a status update to "working"
    And stream 40 artifact chunks with the text "chunk-"
    And complete the task

  Scenario: Put metadata on an update
    When a streaming message is received with prefix "tck-update-metadata"
    Then report progress with the metadata:
      """
      {"percent": 50, "current_step": {"name": "half"}}
      """
    And complete the task with the message "tck-update-metadata ok"
