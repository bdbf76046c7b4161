acts_version: "1.0"
spec_version: "1.0"
x-spec-versions: ["1.0", "0.3"]
suites:
  - id: security-advice
    name: Refusals, authorisation, signatures and TLS (§7, §8.4, §13.4)
    tests:
      - id: refusal-code
        name: Missing and made-up credentials are refused with the binding's code for that
        level: should
        x-requirement: AUTH-SERVER-003
        steps:
          - {id: check, x-check: refusal-has-usual-code}

      - id: refusal-challenge
        name: A refusal has a WWW-Authenticate header, or names the scheme
        level: should
        x-requirement: AUTH-SERVER-004
        transport: [jsonrpc, rest]
        steps:
          - {id: check, x-check: refusal-has-challenge}

      - id: auth-required-takes-messages
        name: A message to a task that waits for authorisation is taken
        level: should
        x-requirement: AUTH-INTASK-006
        steps:
          - {id: task, x-given: auth-task}
          - id: reply
            operation: send_message
            x-ask: complete-task
            params: {message: {taskId: "{{task.id}}"}}

      - id: typ-is-jose
        name: Each protected header has the type JOSE
        level: should
        x-requirement: CARD-SIGN-005
        x-card: true
        steps:
          - {id: check, x-check: signature-type}

      - id: tls-1-3
        name: An interface that uses TLS offers version 1.3
        level: should
        x-requirement: AUTH-TLS-002
        steps:
          - {id: check, x-check: recent-tls}

      - id: hsts
        name: An HTTPS interface sends Strict-Transport-Security
        level: should
        x-requirement: AUTH-TLS-003
        transport: [jsonrpc, rest]
        steps:
          - {id: check, x-check: strict-transport-security}
