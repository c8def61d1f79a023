bugs:
  - what: The parcel is held back, though the customer is told that it was dispatched
    when: GET /clearance
    harm: [silent-loss, wrong-reply]
tolerated:
  - what: The status is stored, but not acknowledged
    when: update parcels.* \[reply-lost
    harm: [half-done]
