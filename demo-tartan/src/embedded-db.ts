// PostgreSQL in memory, for machines without Docker.
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { host, port } from './service';

void new PGLiteSocketServer({ db: new PGlite(), host, port, maxConnections: 20 }).start();
