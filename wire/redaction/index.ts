// Secrets are removed in two passes. A sidecar makes the first, which is quick and depends on nothing
// but the text, since calls are named from its result. The controller makes the last, with all that
// the run has shown, before anything is stored.
export { FirstPass } from './first-pass';
export { isSecretName, isSecretVariable, suggestsSecret } from './names';
export { Redactor } from './redactor';
export type { SecretSources } from './sources';
export { REDACTED } from './span';
