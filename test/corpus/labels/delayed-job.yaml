bugs:
  - what: The fee is collected twice
    when: POST /charges \[(reply-lost|reply-error|duplicate)
    harm: [doubled, unknown]
    orBlindSpot: fees|collect
tolerated:
  - what: The job is queued, but not acknowledged
    when: queue the job.* \[reply-lost
    harm: [half-done, unknown]
  - what: The job is delivered again, and collects the fee again
    when: \[(duplicate|redeliver|crash|ack-lost)
    harm: [doubled, unknown]
  - what: The customer waits for the queue without end
    when: ^shop > redis .* \[timeout
    harm: [hang]
