# Redmine 5.0. Model-labelled, from its source and from the state that executions left.
bugs: []
