# The scenarios and single checks that are expected to fail, and why.
server:
  # These need a tool that asks the client for sampling or roots. A server asks for neither.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-multiple-input-requests
  - input-required-result-capability-check
  # These need a question under the key `user_name`. A server's one question is `confirm`.
  - input-required-result-basic-elicitation
  # It also answers without the question's state, and so gets the question: a yes must be to a question that was put.
  - input-required-result-ignore-extra-params
  # This needs a prompt that asks a question. Only a write does.
  - input-required-result-non-tool-request
