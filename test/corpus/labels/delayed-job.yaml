bugs:
  - what: The fee is collected twice
    when: POST /charges \[(reply-lost|reply-error|duplicate)
    harm: [doubled, unknown]
    orBlindSpot: fees|collect
tolerated:
  - what: The client sends the job again when its reply is lost, so that it is queued twice
    when: queue the job.* \[reply-lost
    harm: [doubled, unknown]
  - what: The job is delivered again, and collects the fee again
    when: \[(duplicate|redeliver|crash|ack-lost)
    harm: [doubled, unknown]
  - what: The customer waits for the queue without end, and the job is queued once the hold is over
    when: ^shop > redis .* \[timeout
    harm: [hang, half-done]
