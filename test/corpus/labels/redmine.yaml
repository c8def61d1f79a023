# Redmine 5.0. No bug of it is known yet.
bugs: []
