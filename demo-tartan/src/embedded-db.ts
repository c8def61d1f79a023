// PostgreSQL in memory, for machines without Docker.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { host, port } from './service';

const empty = new Blob([readFileSync(join(__dirname, 'empty-db.tar.gz'))]);
const db = new PGlite({ loadDataDir: empty });

void new PGLiteSocketServer({ db, host, port, maxConnections: 20 }).start();
