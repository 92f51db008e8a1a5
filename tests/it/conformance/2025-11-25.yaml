# The scenarios that are expected to fail, and why.
server:
  # A server logs to stderr, and does not declare the logging capability, which 2026-07-28 deprecates.
  - logging-set-level
  - tools-call-with-logging
  # A server never asks the client's model for anything.
  - tools-call-sampling
  # These need forms with fields. A server only asks for a yes.
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # A REST API does not say when a resource changes, so subscriptions are not declared.
  - resources-subscribe
  - resources-unsubscribe
