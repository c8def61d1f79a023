# Directus 11.17. Model-labelled, from its source and from the state that executions left.
bugs: []
