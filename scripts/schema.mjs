// Writes heckler.schema.json from the config's own schema.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { build } from 'esbuild';

const outfile = resolve('.cache/json-schema.cjs');
const entryPoints = ['controller/config/json-schema.ts'];
await build({ entryPoints, outfile, bundle: true, platform: 'node', packages: 'external' });
const { jsonSchema } = createRequire(import.meta.url)(outfile);
writeFileSync('heckler.schema.json', `${JSON.stringify(jsonSchema(), null, 2)}\n`);
