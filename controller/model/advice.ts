export const SUGGEST_RESET =
  'Restore the state before each execution with --reset COMMAND, --recreate SERVICE or --fresh-stack.';
