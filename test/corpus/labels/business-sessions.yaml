bugs:
  - what: The room is booked, though the band is told of an error
    when: GET /code
    harm: [half-done]
tolerated:
  - what: The booking is stored, but not acknowledged
    when: insert into sessions.* \[reply-lost
    harm: [half-done]
