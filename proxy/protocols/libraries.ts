// The parsers that only some traffic needs. Each is loaded when that traffic first comes, because
// every service has a sidecar, and together they add a tenth to its memory and to its start.
/* eslint-disable @typescript-eslint/no-require-imports */

function onFirstUse<Library>(load: () => Library): () => Library {
  let library: Library | undefined;
  return () => (library ??= load());
}

export const bson = onFirstUse<typeof import('bson')>(() => require('bson'));

export const graphql = onFirstUse<typeof import('graphql/language/parser')>(() =>
  require('graphql/language/parser'),
);

export const messagePack = onFirstUse<typeof import('msgpackr/unpack')>(() =>
  require('msgpackr/unpack'),
);

export const mime = onFirstUse<typeof import('postal-mime').default>(() => require('postal-mime'));

export const protobuf = onFirstUse<typeof import('protobufjs/light')>(() =>
  require('protobufjs/light'),
);
