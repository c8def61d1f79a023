bugs:
  - what: The meter is extended twice
    when: PUT /parking/extend \[(reply-lost|reply-error|duplicate)
    harm: [doubled, unknown]
