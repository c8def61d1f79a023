# A sign-in that is sent back to its form has failed cleanly.
